"""Copies count once, stay in one fold, and are known again in new data."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from support.command import cflda, read_sample, write_jsonl

from cflda import Tagger, compare, load_corpus
from cflda.core.grouping import group_documents
from cflda.features import near_copies
from cflda.features.counting import Counting
from cflda.models.splitter import Splitter
from cflda.tagging.trials import random_splits

TEXTS, TRUE = read_sample()
FOOTER = "\n--\nThis message is meant only for the person to whom it is addressed. " * 2
REPLIES = ["Any news?", "Hello, I am still waiting for somebody to look into this matter", "Well?"]
COPIES = {
    "trailing space": lambda row, text: f"{text} ",
    "no case or punctuation": lambda row, text: re.sub(r"[^\w\s]", "", text.lower()),
    "reference number": lambda row, text: f"{text} Ref. {48213 + 97 * row}",
    "short number": lambda row, text: f"[Ticket {row}] {text}",
    "quoted": lambda row, text: f"{REPLIES[row % 3]}\n\n> {text}",
}


def copied(kind, texts=TEXTS):
    return [COPIES[kind](row, text) for row, text in enumerate(texts)]


def generated(n_texts, length, seed=0):
    random = np.random.default_rng(seed)
    letters = random.choice(list("abcdefghij"), (n_texts, length, 4))
    return [" ".join(map("".join, text)) for text in letters]


def grouping(texts, labels=None):
    labels = np.zeros(len(texts), int) if labels is None else np.array(labels)
    return group_documents(texts, csr_matrix(np.eye(labels.max() + 1)[labels]), None)


@pytest.mark.parametrize("step", [1, 3], ids=["stack", "few-examples"])
@pytest.mark.parametrize("kind", COPIES)
def test_copies_change_neither_the_model_nor_its_estimate(kind, step):
    texts, labels = TEXTS[::step], TRUE[::step]
    plain = Tagger(random_state=0).fit(texts, labels)
    doubled = Tagger(random_state=0).fit(texts + copied(kind, texts), labels * 2)
    assert doubled.held_out == replace(plain.held_out, near_copies=len(texts))
    assert np.array_equal(doubled.scores(TEXTS), plain.scores(TEXTS))
    assert doubled.card["documents"] == 2 * len(texts)


@pytest.mark.parametrize("kind", COPIES)
def test_evaluate_and_compare_count_near_copies(kind):
    tagger = Tagger("svm", cost=1).fit(TEXTS[:60], TRUE[:60])
    with pytest.warns(UserWarning, match="trained on (near-copies of )?"):
        result = tagger.evaluate(copied(kind), TRUE)
    assert result.training_documents + result.near_copies == 60
    with pytest.warns(UserWarning, match="too high"):
        scores = compare({"old": tagger, "new": tagger}, copied(kind), TRUE).models["new"]
    assert scores.near_copies == result.near_copies
    assert tagger.evaluate(TEXTS[60:], TRUE[60:]).near_copies == 0


def test_a_long_text_is_known_again_by_a_part_of_it():
    texts = generated(40, 200)
    sketch = grouping(texts[:20]).sketch
    quoting = [f"{new} {old[100:]}" for new, old in zip(generated(40, 50, 1), texts, strict=True)]
    assert near_copies.resembles(sketch, quoting).tolist() == [True] * 20 + [False] * 20


@pytest.mark.parametrize("n_texts", [8, 120])
def test_a_footer_joins_nothing_and_hides_no_copy(n_texts):
    texts = [text + FOOTER for text in TEXTS[:n_texts]]
    assert grouping(texts).n_near_copies == 0
    found = grouping([*texts, f"{TEXTS[5]} Ref. 48213{FOOTER}"])
    assert (found.n_near_copies, found.stand_ins[-1]) == (1, 5)


def test_texts_that_quote_each_other_both_stay_and_are_held_out_together():
    texts, more = generated(30, 80), generated(2, 60, 1)
    texts[7] = f"Late parcel\n{texts[7]}"
    found = grouping([*texts, f"{more[0]}\n> {texts[3][100:250]}", f"RE: late parcel\n{more[1]}"])
    assert found.stand_ins.tolist() == list(range(32))
    assert (found.groups[30], found.groups[31]) == (found.groups[3], found.groups[7])
    assert len(set(found.groups)) == 30


def test_a_sample_of_the_runs_in_several_blocks_finds_the_same(monkeypatch):
    texts = generated(50, 300)
    texts += [f"{new} {old[:700]}" for new, old in zip(generated(10, 90, 1), texts, strict=False)]
    texts += [*TEXTS[:9], *copied("quoted", TEXTS[:9])]
    whole = grouping(texts)
    monkeypatch.setattr(near_copies, "_TEXTS_AT_ONCE", 7)
    monkeypatch.setattr(near_copies, "_WORDS_IN_FULL", 5000)
    assert (whole.n_near_copies, grouping(texts).groups.tolist()) == (19, whole.groups.tolist())


def test_a_chain_of_weak_links_leaves_folds():
    parts = generated(101, 40)
    texts = [f"{parts[n]} {parts[n + 1][:70]}" for n in range(100)]
    assert np.bincount(grouping(texts).groups).max() <= 20


def test_a_short_text_within_another_by_chance_is_no_copy():
    assert (
        grouping(["my card", "my card was stolen from my bag", "", "", "😀", "😡"]).n_near_copies
        == 0
    )


def test_copies_with_other_labels_stay_but_for_a_stray():
    assert grouping(["a b c", "a b c"], [0, 1]).stand_ins.tolist() == [0, 1]
    assert grouping(["a b c"] * 4, [1, 0, 0, 0]).stand_ins.tolist() == [1, 1, 1, 1]


def test_review_judges_a_copy_without_its_original():
    labels = [["billing"] if row == 1 else own for row, own in enumerate(TRUE)]
    texts = TEXTS + copied("quoted")
    review = Tagger(random_state=0).fit(texts, labels * 2).review(texts, labels * 2, limit=6)
    assert {2, 122} <= {suspect.id for suspect in review.suspects}


def test_compare_splits_no_near_copies(tmp_path):
    rows = [
        {"text": t, "labels": own}
        for t, own in zip(TEXTS + copied("quoted"), TRUE * 2, strict=True)
    ]
    corpus = load_corpus(write_jsonl(tmp_path / "d.jsonl", rows))
    for train, test in random_splits(corpus, 2, 0.66, 0, Counting()):
        assert not [
            text for text in test.texts for other in train.texts if text in other or other in text
        ]
    said = cflda("train", tmp_path / "d.jsonl", "-o", tmp_path / "m", "-m", "svm").err
    assert "stayed with their originals: 120." in said


def test_groups_are_held_out_whole():
    """Each generated customer has a word of their own, and one label."""
    random = np.random.default_rng(0)
    customers, names = np.arange(240) % 40, generated(40, 1, 1)
    texts = [f"{names[c]} {text}" for c, text in zip(customers, generated(240, 3), strict=True)]
    labels = random.choice(["a", "b", "c"], 40)[customers].tolist()
    corpus = load_corpus({"text": texts, "label": labels})
    by_document = Tagger(random_state=0).fit(corpus).held_out
    by_group = (
        Tagger(random_state=0).fit(replace(corpus, groups=list(map(str, customers)))).held_out
    )
    assert (by_document.held_out_by, by_group.held_out_by) == ("documents", "groups")
    assert by_group.micro_f1 < 0.6 < 0.9 < by_document.micro_f1


def test_dated_folds_learn_only_from_the_past():
    random = np.random.default_rng(0)
    dates, groups = random.integers(30, size=200).astype(float), random.integers(150, size=200)
    dates[:10] = np.nan
    folds = Splitter(groups, dates).folds(200, seed=0)
    assert 50 <= sum(len(held) for _, held in folds) <= 80
    for kept, held in folds:
        latest = [np.nanmax(dates[groups == groups[row]]) for row in held]
        assert np.nanmax(dates[kept]) < min(latest)
        assert not set(groups[kept]) & set(groups[held])


def test_dates_show_a_drift():
    """The latest generated fifth has its labels the other way round."""
    texts = [f"{'spam' if row % 2 else 'ham'} {text}" for row, text in enumerate(generated(200, 3))]
    labels = ["ab"[(row + (row >= 160)) % 2] for row in range(200)]
    corpus = load_corpus({"text": texts, "label": labels})
    dated = Tagger("svm").cross_validate(replace(corpus, dates=np.arange(200.0)))
    assert (dated.held_out_by, dated.documents) == ("dates", 60)
    assert dated.micro_f1 < 0.45 < 0.7 < Tagger("svm").cross_validate(corpus).micro_f1
