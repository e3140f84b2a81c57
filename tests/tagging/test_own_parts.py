"""A view, a scorer and a tokenizer of one's own need no edit to the package."""

import pickle

import numpy as np
import pytest
from support.command import read_sample
from support.own_parts import Capitals, CentroidLearner, Stemmer

from cflda import InputError, Tagger, Tokenizer


def test_a_stack_with_a_toy_view_and_scorer(tmp_path):
    texts = [
        f"{pair} day {n // 2 % 7}" for n, pair in enumerate(["Quick zebra", "quick Zebra"] * 40)
    ]
    labels = [["first"], ["second"]] * 40
    parts = {"scorers": [CentroidLearner()], "views": {"capitals": Capitals}}
    tagger = Tagger("tuned-lda", random_state=0, **parts).fit(texts, labels)
    tagger.save(tmp_path / "m")
    loaded = Tagger.load(tmp_path / "m")
    assert loaded.tag(texts, top_k=2) == tagger.tag(texts, top_k=2)
    assert loaded.evaluate(texts, labels).micro_f1 == 1
    assert (
        Tagger("tuned-lda", random_state=0).fit(texts, labels).evaluate(texts, labels).micro_f1
        < 0.7
    )

    with pytest.raises(InputError, match=r"made with CentroidLearner.*set_params\(scorers="):
        loaded.fit(texts, labels)
    with pytest.raises(InputError, match="made with CentroidLearner"):
        loaded.review(texts, labels)
    again = loaded.set_params(scorers=[CentroidLearner()]).fit(texts, labels)
    assert np.array_equal(again.scores(texts), tagger.scores(texts))

    [why] = loaded.explain(["a quick Zebra"])
    assert {label: next(iter(words)) for label, words in why.words.items()} == {"second": "zebra"}
    assert [why.text[s.start : s.end] for s in why.spans if s.strength == 1] == ["Zebra"]


@pytest.mark.parametrize(("model", "views"), [("svm", {"capitals": Capitals}), ("fused", {})])
def test_a_scorer_needs_a_stack_and_its_view(model, views):
    with pytest.raises(InputError, match=r"not a stack|isn't among the views"):
        Tagger(model, scorers=[CentroidLearner()], views=views).fit(*read_sample())


class LimitedStemmer(Tokenizer):
    def tokens(self, text, most=None):
        return [token.removesuffix("s") for token in super().tokens(text, most)]


class Spaces(Tokenizer):
    def tokens(self, text):
        return text.split()


@pytest.mark.parametrize("model", ["svm", "fused"])
@pytest.mark.parametrize("kind", [Stemmer, LimitedStemmer])
def test_a_tokenizer_that_stems(kind, model, tmp_path):
    tagger = Tagger(model, random_state=0).fit(*read_sample(), tokenizer=kind())
    assert "couriers" not in " ".join(read_sample()[0])
    [why] = tagger.explain(["So: Couriers!"], top_k=1)
    assert (list(why.tags), next(iter(why.words["delivery"]))) == (["delivery"], "courier")
    assert [why.text[s.start : s.end] for s in why.spans if s.strength == 1] == ["Couriers"]
    assert pickle.loads(pickle.dumps(tagger)).tag(["couriers"]) == tagger.tag(["couriers"])
    with pytest.raises(InputError, match=f"can't keep how {kind.__name__} splits"):
        tagger.save(tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_a_tokenizer_that_splits_otherwise_still_gets_highlights():
    tagger = Tagger("svm").fit(["my e-mail", "my x-ray"] * 3, ["a", "b"] * 3, tokenizer=Spaces())
    [why] = tagger.explain(["an x-ray"], top_k=1)
    assert [why.text[span.start : span.end] for span in why.spans] == ["x-ray"]


def test_a_subclass_that_changes_no_method_is_saved(tmp_path):
    tokenizer = type("Cased", (Tokenizer,), {})(lowercase=False)
    tagger = Tagger("svm").fit(*read_sample(), tokenizer=tokenizer)
    tagger.save(tmp_path / "m")
    assert Tagger.load(tmp_path / "m").tag(["Parcel"], top_k=6) == tagger.tag(["Parcel"], top_k=6)
