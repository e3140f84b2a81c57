"""An empty cell means "none applies" or "not labelled yet", as the texts show."""

import numpy as np
import pytest
from support.command import cflda, read_sample

from cflda import Tagger

TEXTS, TRUE = read_sample()
SINGLE = [(text, own[0]) for text, own in zip(TEXTS, TRUE, strict=True) if len(own) == 1]


def test_blanks_among_like_texts_are_unlabelled_texts(caplog):
    labels = [own if row % 4 == 0 else None for row, own in enumerate(TRUE)]
    with caplog.at_level("INFO", "cflda"):
        guessed = Tagger(random_state=0).fit(TEXTS, labels)
    assert "as in 90 documents, is taken to mean not labelled yet" in caplog.text
    rest = [text for row, text in enumerate(TEXTS) if row % 4]
    apart = Tagger(random_state=0).fit(TEXTS[::4], TRUE[::4], unlabelled=rest)
    assert guessed.scores(TEXTS) == pytest.approx(apart.scores(TEXTS), abs=1e-6)
    told = Tagger(blank_labels="none", random_state=0).fit(TEXTS, labels)
    assert (guessed.card["documents"], told.card["documents"]) == (30, 120)
    assert guessed.score(TEXTS, TRUE) > told.score(TEXTS, TRUE) + 0.2


def test_blanks_on_another_subject_have_no_label(tmp_path):
    labels = ["" if {"delivery", "app"} & set(own) else ";".join(own) for own in TRUE]
    rows = "".join(f"{text}\t{own}\n" for text, own in zip(TEXTS, labels, strict=True))
    (tmp_path / "d.tsv").write_text(f"text\tlabels\n{rows}")
    outcome = cflda("train", tmp_path / "d.tsv", "-o", tmp_path / "m", "-m", "svm", "--json")
    assert "is taken to mean that no label applies" in outcome.err
    assert outcome.records[0]["documents"] == 120


@pytest.mark.parametrize("said", [None, "unknown"])
def test_an_empty_list_always_means_none(said):
    labels = [own if row % 4 == 0 else [] for row, own in enumerate(TRUE)]
    assert Tagger("svm", cost=1, blank_labels=said).fit(TEXTS, labels).card["documents"] == 120


def test_blanks_beside_a_single_label_are_its_counter_examples():
    tagger = Tagger("svm", cost=1).fit(TEXTS[:6], ["spam", None] * 3)
    assert tagger.card["documents"] == 6


@pytest.mark.parametrize("nothing", [None, []])
def test_one_row_without_a_label_leaves_one_label_each(nothing):
    texts, labels = zip(*((text, [label]) for text, label in SINGLE), strict=True)
    tagger = Tagger(random_state=0).fit([*texts, "Good morning"], [*labels, nothing])
    assert np.max([len(tags) for tags in tagger.tag(TEXTS)]) == 1
