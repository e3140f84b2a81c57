"""The training set, the splitter, and what a pickle holds."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command import TICKETS, read_sample, sample_tagger
from support.own_parts import Capitals, CentroidLearner, Stemmer

from cflda import InputError, LinearSVM, Tagger, load_corpus
from cflda.models.splitter import Splitter

TEXTS, TRUE = read_sample()


class Listening(CentroidLearner):
    def told(self, task):
        self.unlabelled = task.unlabelled
        return self


class OwnSVM(LinearSVM):
    def margins(self, scores):
        return super().margins(scores) + 100


def test_a_users_part_gets_the_unlabelled_texts():
    learner = Listening()
    tagger = Tagger(scorers=[learner], views={"capitals": Capitals}, blank_labels="unknown")
    tagger.fit([*TEXTS[:60], "Blank"], [*TRUE[:60], None], unlabelled=[*TEXTS[50:], TEXTS[-1], " "])
    assert learner.unlabelled == ["Blank", *TEXTS[60:]]


def test_a_corpus_keeps_its_texts_while_its_counts_have_the_same_values():
    corpus, rows = load_corpus(TICKETS), np.arange(120)[::-1]
    assert replace(corpus, X=corpus.X.copy()).texts == TEXTS
    assert replace(corpus, X=corpus.X[rows], Y=corpus.Y[rows]).texts is None
    assert corpus.take(rows).texts == TEXTS[::-1]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.integers(0, 12), min_size=2).filter(lambda groups: len(set(groups)) > 1))
def test_no_group_is_on_both_sides(groups):
    groups = np.array(groups)
    splitter = Splitter(groups)
    folds = splitter.folds(len(groups), seed=0)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(groups)))
    for kept, held in [*folds, splitter.random_split(1, np.random.RandomState(0))]:
        assert len(kept) + len(held) == len(groups)
        assert len(kept) > 0
        assert not set(groups[kept]) & set(groups[held])


def test_a_pickle_holds_the_model_file(tmp_path):
    tagger = sample_tagger("fused")
    packed = tagger.__getstate__()["_packed"]
    (tmp_path / "m").write_bytes(packed["file"])
    assert packed["code"] == []
    assert Tagger.load(tmp_path / "m").tag(TEXTS) == tagger.tag(TEXTS)
    assert len(pickle.dumps(tagger)) < len(packed["file"]) + 300


def test_a_pickle_keeps_code_threads_and_the_next_fits_parameters():
    tagger = Tagger("svm", tokenizer=Stemmer(), n_jobs=2).fit(TEXTS, TRUE).set_params(cost=3)
    assert {type(code) for code in tagger.__getstate__()["_packed"]["code"]} == {Stemmer}
    again = pickle.loads(pickle.dumps(tagger))
    assert (again.get_params(), again.card) == (tagger.get_params(), tagger.card)
    assert again.card["specification"]["cost"] == "auto"


def test_an_estimator_of_a_users_class_is_pickled_and_not_saved(tmp_path):
    tagger = pickle.loads(pickle.dumps(Tagger(OwnSVM(cost=1)).fit(TEXTS, TRUE)))
    assert len(tagger.tag(["parcel"])[0]) == len(tagger.fit(TEXTS, TRUE).tag(["parcel"])[0]) == 6
    with pytest.raises(InputError, match="can't hold"):
        tagger.save(tmp_path / "m")
