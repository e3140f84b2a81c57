"""Which trainer makes a model, and what becomes of a parameter that it would ignore."""

import pytest
from support.command import TICKETS, cflda, read_sample
from support.own_parts import Codes

from cflda import Corpus, FusedLDA, InputError, Tagger, load_corpus

TEXTS, TRUE = read_sample()
FEW = TEXTS[::8], TRUE[::8]


@pytest.mark.parametrize(
    ("params", "data", "trainer", "reason"),
    [
        ({"model": "svm"}, FEW, "estimator", "svm is a single estimator"),
        ({"model": "tuned-lda"}, FEW, "stack", "tuned-lda is a stack"),
        ({}, FEW, "few-examples", "there are 15 documents"),
        ({"shortlist": None, "optimize": "macro"}, FEW, "few-examples", "there are 15 documents"),
        ({"descriptions": {"app": "phone", "post": "mail"}}, ([], []), "few-examples", "no lab"),
        ({}, (TEXTS, TRUE), "stack", "there are 120 documents"),
        ({"cost": 2}, FEW, "stack", "only a stack heeds cost"),
        ({"weighting": None, "ngrams": False}, FEW, "stack", "heeds ngrams and weighting"),
        ({"trainer": "stack"}, FEW, "stack", "it was asked for"),
        ({"trainer": "few-examples"}, (TEXTS, TRUE), "few-examples", "it was asked for"),
    ],
)
def test_the_card_says_which_trainer_and_why(params, data, trainer, reason, tmp_path):
    Tagger(**params).fit(*data).save(tmp_path / "m")
    card = Tagger.load(tmp_path / "m").card
    assert card["trainer"] == trainer
    assert reason in card["trainer_reason"]
    assert f"{trainer}, as " in cflda("info", tmp_path / "m").out


@pytest.mark.parametrize(
    ("train", "words"),
    [
        (lambda: Tagger("svm", descriptions={"a": "b"}), "would ignore descriptions"),
        (lambda: Tagger("svm", one_label=True), "would ignore one_label"),
        (lambda: Tagger("svm", trainer="stack"), "svm is not a stack"),
        (lambda: Tagger("svm", trainer="few-examples"), "would ignore model"),
        (lambda: Tagger(trainer="forest"), "trainer must be one of 'estimator'"),
        (lambda: Tagger(trainer="few-examples", cost=2), "would ignore cost"),
        (lambda: Tagger("svm").fit(*FEW, unlabelled=TEXTS), "nothing from unlabelled"),
        (lambda: Tagger(views={"codes": Codes(8)}).fit(*FEW), "No scorer reads the view 'codes'"),
        (lambda: Tagger(descriptions={"a": "b"}, cost=2).fit([], []), "only a stack heeds cost"),
    ],
)
def test_what_would_be_ignored_is_refused(train, words):
    with pytest.raises(InputError, match=words):
        train()


def test_the_model_for_few_examples_has_no_hidden_one(monkeypatch):
    monkeypatch.setattr(FusedLDA, "start", None)
    tagger, corpus = Tagger().fit(*FEW), load_corpus(TICKETS)
    assert not hasattr(tagger, "estimator")
    with pytest.raises(InputError, match="reads texts"):
        tagger.tag(Corpus(corpus.X, corpus.Y, corpus.vocabulary, corpus.labels))
    for label, words in tagger.top_words(3).items():
        assert [list(tags) for tags in tagger.tag(list(words), top_k=1)] == [[label]] * len(words)
        assert words
