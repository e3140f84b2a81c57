"""A tagger remembers how it was made, and takes new kinds of parts with no edit to the package."""

import json
import pickle
import re

import numpy as np
import pytest
from sklearn.base import clone
from support.command import TICKETS, cflda, read_sample
from support.own_parts import Codes, LikenessLearner, by_position

from cflda import (
    InputError,
    Tagger,
    Tokenizer,
    __version__,
    load_corpus,
)
from cflda.models.likeness.learners import PROPOSED_BY_NAME

TEXTS, TRUE = read_sample()


def code(number):
    """Generated: the same word for every label, but for its capitals."""
    return "".join(c.upper() if number + 1 >> at & 1 else c for at, c in enumerate("abcdefghijkl"))


@pytest.mark.parametrize("n_labels", [12, 1100])
def test_a_dense_signed_view_and_a_proposer(n_labels, tmp_path):
    numbers = np.random.default_rng(0).integers(n_labels - 1, size=600 if n_labels > 99 else 150)
    texts = [f"note {row} is on {code(number)}" for row, number in enumerate(numbers)]
    labels = [[str(numbers[1] + 1)], *([str(number)] for number in numbers[1:])]
    tagger = Tagger(
        descriptions={str(number): code(number) for number in range(n_labels)},
        views={"codes": Codes(size=96)},
        scorers=[LikenessLearner(n_proposed=3)],
        random_state=0,
    )
    tagger.fit(texts, labels).save(tmp_path / "m")
    loaded, last = Tagger.load(tmp_path / "m"), n_labels - 1  # which no document has
    new = [f"note 7 is on {code(number)}" for number in (last, *numbers[:20])]
    assert loaded.tag(new) == tagger.tag(new)
    assert loaded.predict(new) == [[str(number)] for number in (last, *numbers[:20])]
    assert (loaded.scores(new) > 0).sum(axis=1).max() == min(n_labels, 128 + 3 + PROPOSED_BY_NAME)
    [why] = loaded.explain(new[:1])
    assert [why.text[s.start : s.end] for s in why.spans if s.strength == 1] == [code(last)]
    [suspect] = loaded.review(texts, labels, limit=1).suspects
    assert (suspect.id, suspect.suggested) == (1, [str(numbers[0])])


def test_every_option_survives_the_file_and_gives_the_same_model_again(tmp_path):
    options = {
        "ngrams": False,
        "precision": 0.8,
        "one_label": False,
        "descriptions": {"app": "App", "legal": "Lawyer"},
        "views": {"codes": Codes(size=8)},
        "scorers": [LikenessLearner(n_proposed=2)],
        "tokenizer": Tokenizer(stop_words=("the",), lowercase=False),
        "min_count": 3,
        "max_words": 90,
        "cost": 2.0,
        "damping": False,
        "random_state": np.random.RandomState(5),
    }
    first = Tagger(**options).fit(TEXTS, TRUE, min_documents=2)
    first.save(tmp_path / "m")
    loaded = Tagger.load(tmp_path / "m")
    assert loaded.card == first.card
    assert json.loads(json.dumps(loaded.card)) == loaded.card
    others = clone(loaded), Tagger(**loaded.get_params()), pickle.loads(pickle.dumps(loaded))
    for tagger in (*others, loaded):
        assert np.array_equal(tagger.fit(TEXTS, TRUE).scores(TEXTS), first.scores(TEXTS))
        assert (tagger.tag(TEXTS), tagger.held_out) == (first.tag(TEXTS), first.held_out)


@pytest.mark.parametrize("name", ["fused", "l-lda"])
def test_a_weight_that_is_code_tags_but_is_named_before_training_again(name, tmp_path):
    tagger = Tagger(name, weighting=by_position, random_state=0).fit(TEXTS, TRUE)
    tagger.save(tmp_path / "m")
    Tagger.load(tmp_path / "m").save(tmp_path / "m")
    loaded = Tagger.load(tmp_path / "m")
    assert loaded.tag(TEXTS) == tagger.tag(TEXTS)
    for train in (lambda: clone(loaded).fit(TEXTS, TRUE), lambda: loaded.review(TEXTS, TRUE)):
        with pytest.raises(InputError, match="made with the weighting by_position"):
            train()
    assert loaded.set_params(weighting=by_position).fit(TEXTS, TRUE).tag(TEXTS) == tagger.tag(TEXTS)


def test_the_estimator_is_a_copy():
    tagger = Tagger("l-lda", threshold=0.5, random_state=0).fit(TEXTS, TRUE)
    before, estimator = tagger.tag(TEXTS), tagger.estimator
    estimator.threshold_ = estimator.threshold = 0.0
    assert (tagger.tag(TEXTS), tagger.get_params()["threshold"]) == (before, 0.5)


@pytest.mark.parametrize("counting", [{"min_documents": 3}, {"tokenizer": Tokenizer(False)}])
def test_a_corpus_is_counted_as_the_tagger_asks(counting):
    tagger = Tagger("svm", cost=1, **counting).fit(load_corpus(TICKETS))
    assert tagger.vocabulary == load_corpus(TICKETS, **counting).vocabulary
    assert tagger.vocabulary != load_corpus(TICKETS).vocabulary


@pytest.mark.parametrize("name", ["fused", "svm"])
def test_info_says_what_a_model_is(name, tmp_path):
    path = tmp_path / "m"
    [trained] = cflda("train", TICKETS, "-o", path, "-m", name, "--min-count", 2, "--json").records
    [card] = cflda("info", path, "--json").records
    assert card == Tagger.load(path).card
    assert (card["documents"], card["text_columns"]) == (120, ["text"])
    assert (card["specification"]["model"], card["specification"]["min_count"]) == (name, 2)
    assert (card["held_out"], card["cflda_version"]) == (trained["held_out"], __version__)
    assert f"Micro-F1 {card['held_out']['micro_f1']:.3f}" in cflda("info", path).out
    (tmp_path / "new.csv").write_text("id,body\n1,The courier lost my parcel\n")
    assert re.search(
        "'text'.*'body'|'body'.*'text'", cflda("predict", path, tmp_path / "new.csv").err
    )
