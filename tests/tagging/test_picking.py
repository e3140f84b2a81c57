"""Which texts `pick` chooses."""

import tracemalloc

import numpy as np
import pytest
from support.command import ROOT, read_sample, sample_tagger
from support.encoders import needs_encoder

import cflda
from cflda.tagging import picking
from cflda.tagging.descriptions import read_descriptions

TEXTS, LABELS = read_sample()
DESCRIPTIONS = read_descriptions(ROOT / "examples" / "categories.csv")


def two_labels(model="svm", **options):
    texts = [f"{word} number {n}" for n in range(20) for word in ("parcel", "invoice")]
    return cflda.Tagger(model, random_state=0, **options).fit(texts, ["post", "bill"] * 20)


@pytest.mark.parametrize("model", ["svm", "l-lda", "fused"])
def test_doubtful_texts_come_before_clear_ones(model):
    pool = [f"{word} {word} {word} w{n}" for n in range(40) for word in ("parcel", "invoice")]
    pool[17], pool[60] = "parcel invoice number", "an invoice for a parcel"
    assert two_labels(model).pick(pool, 1)[0] in (17, 60)


def test_the_picks_are_unlike_each_other():
    """Thirty near copies are the most doubtful, and one of them is enough."""
    alike = [f"parcel invoice about the weather in spring {n}" for n in range(30)]
    others = ["parcel parcel invoice zebra quagga", "invoice invoice parcel xylophone music"]
    pool = [*alike, *(f"{text} {n}" for text in others for n in range(5))]
    tagger = two_labels()
    margins = np.abs(tagger.scores(pool)).min(axis=1)
    assert margins[:30].max() < margins[30:].min()
    assert sorted(np.searchsorted([30, 35], tagger.pick(pool, 3), "right")) == [0, 1, 2]


def test_copies_blanks_and_training_texts_are_left_out(caplog):
    pool = [TEXTS[0].upper(), "A new text", "", None, " a  NEW text ", TEXTS[5], "Another one"]
    assert sorted(sample_tagger("fused").pick(pool, 5)) == [1, 6]
    assert "Only 2 texts are distinct and new" in caplog.text
    assert sample_tagger("fused").pick([], 5) == []


@pytest.mark.parametrize("one_label", [True, False])
@pytest.mark.parametrize("encoder", [None, pytest.param("minilm", marks=needs_encoder)])
def test_a_model_of_names_alone_picks_and_then_moves_on(encoder, one_label):
    tagger = cflda.Tagger(descriptions=DESCRIPTIONS, encoder=encoder, one_label=one_label)
    first = tagger.fit([], []).pick(TEXTS, 12)
    assert tagger.pick(iter(TEXTS), 12) == first
    assert len({label for row in first for label in LABELS[row]}) >= 4
    tagger.fit([TEXTS[row] for row in first], [LABELS[row] for row in first])
    assert len({*first, *tagger.pick(TEXTS, 12)}) == 24


def test_texts_that_share_nothing_still_give_as_many_as_were_asked_for():
    assert len(set(two_labels().pick([*"abcdefgh"], 3))) == 3


def test_only_the_most_doubtful_are_held():
    doubts = np.random.default_rng(0).random(500).tolist() * 2  # each with a later copy
    picks = (picking.Pick(d, -at, at % 500, None, {}, None) for at, d in enumerate(doubts))
    kept = picking._most_doubtful(picks, 30)
    assert [each.position for each in kept] == np.argsort(doubts[:500])[::-1][:30].tolist()


def test_memory_does_not_grow_with_the_pool():
    def peak(size):
        tracemalloc.start()
        tagger.pick((f"parcel {n} invoice" for n in range(size)), 2)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    tagger = two_labels()
    peak(100)
    assert peak(15_000) < 1.2 * peak(3000)


def test_what_cannot_be_picked():
    corpus = cflda.load_corpus(ROOT / "examples" / "tickets.csv")
    counts = cflda.Corpus(corpus.X, corpus.Y, corpus.vocabulary, corpus.labels)
    with pytest.raises(cflda.InputError, match="word counts"):
        sample_tagger("l-lda").pick(counts, 3)
    with pytest.raises(cflda.InputError, match="n must"):
        sample_tagger("l-lda").pick(TEXTS, 0)
