"""A label is its value, wherever it is spelled."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.command import LABELS, NEW_TICKETS, cflda, read_sample
from support.corpus_files import as_parquet

from cflda import DataFile, Tagger, compare, load_corpus

pytestmark = pytest.mark.filterwarnings("ignore:.* was trained on")

TEXTS = ["late parcel", "lost parcel", "slow parcel", "wrong invoice", "unpaid invoice", "invoice"]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(*cells, name="data.csv"):
    rows = "".join(f"text {number},{cell}\n" for number, cell in enumerate(cells))
    Path(name).write_text(f"text,labels\n{rows}")
    return name


def label_lists(corpus):
    return ["|".join(corpus.labels[column] for column in row) for row in corpus.Y.tolil().rows]


def fitted(first, second, **params):
    return Tagger(**{"model": "l-lda", "random_state": 0} | params).fit(
        TEXTS, [first] * 3 + [second] * 3
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("Billing billing Billing x", "Billing Billing Billing x"),
        ("Billing billing", "billing billing"),
        ("1.0 1 2.0 -3.0 -3", "1 1 2.0 -3 -3"),
        ("ÄRGER ärger|x ärger", "ärger x|ärger ärger"),
        ("US|us us US Billing billing", "US|us us US billing billing"),
    ],
)
def test_the_commonest_spelling_wins_unless_a_document_has_both(cells, expected):
    assert label_lists(load_corpus(table(*cells.split()))) == expected.split()


@pytest.mark.parametrize(
    "cells",
    [
        "1.10 1.1",
        "007 7 7.00",
        "1e3 1000",
        "9007199254740993 9007199254740992.0",
        "http://a.org/aB http://a.org/Ab",
    ],
)
def test_codes_that_only_look_equal_stay_apart(cells):
    assert label_lists(load_corpus(table(*cells.split()))) == cells.split()


def test_files_of_two_kinds_share_their_labels():
    Path("b.parquet").write_bytes(as_parquet({"text": ["u", "v"], "label": [True, False]}))
    corpus = load_corpus([table("True", "False", "True", "False"), "b.parquet"])
    assert label_lists(corpus) == ["True", "False"] * 3


def test_a_header_or_a_list_of_names_keeps_spellings_apart():
    Path("marks.csv").write_text("text,US,us\nu,1,0\nv,0,1\n")
    assert load_corpus("marks.csv").labels == ["US", "us"]
    corpus = load_corpus(table("0", "1.0", "2", "C"), label_names=["US", "us", "c"])
    assert label_lists(corpus) == ["US", "us", "c", "c"]


def test_descriptions_describe_the_documents_labels():
    tagger = fitted(
        "delivery", "billing", model="fused", descriptions={"Billing": "invoices", "New": "other"}
    )
    assert tagger.labels == ["billing", "delivery", "New"]
    assert tagger.card["specification"]["descriptions"] == {"billing": "invoices", "New": "other"}


def test_descriptions_or_a_model_with_both_spellings_keep_them_apart():
    frame = {"text": TEXTS, "labels": ["US"] * 3 + ["us"] * 3}
    corpus = load_corpus(frame)
    assert corpus.labels == ["us"]
    for data in (frame, corpus):
        tagger = Tagger(descriptions={"US": "a land", "us": "we"}).fit(data)
        scores = tagger.evaluate(data, top_k=1)
        assert (tagger.labels, scores.micro_f1) == (["US", "us"], 1)
    renamed = replace(corpus, labels=["other"])
    assert tagger.evaluate(renamed).unseen_labels == ["other"]


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (("post", "bill"), ("Post", "BILL")),
        ((1, 2), ("1.0", "2.0")),
        (("true", "no"), (True, "No")),
    ],
)
def test_a_stored_model_is_judged_on_other_spellings(trained, given):
    fitted(*trained).save("model")
    tagger, labels = Tagger.load("model"), [given[0]] * 3 + [given[1]] * 3
    frame = {"text": TEXTS, "labels": list(map(str, labels))}
    for data in [(TEXTS, labels), (frame,), (load_corpus(frame),)]:
        scores = tagger.evaluate(*data, top_k=1)
        assert (scores.micro_f1, list(scores.labels)) == (1, sorted(map(str, trained)))
    [why] = tagger.explain(["parcel"], top_k=1, why_not=[given[1]])
    assert str(trained[1]) in why.withheld
    comparison = compare([tagger, fitted(*given)], TEXTS, labels)
    first, second = comparison.models.values()
    assert first == second
    assert first.micro_f1 > 0.9


def test_a_label_that_the_model_lacks_is_missed_once():
    scores = fitted("a", "b").evaluate(["parcel", "invoice"], ["New", "new"])
    assert (scores.unseen_labels, scores.labels["New"].support) == (["New"], 2)


def test_a_review_finds_no_mistake_in_a_spelling():
    tagger = fitted("post", "bill")
    assert tagger.review(TEXTS, ["Post"] * 3 + ["Bill"] * 3, training=False).mistakes == []


def test_predict_answers_with_the_values_that_were_given():
    tagger = Tagger("l-lda").fit(TEXTS, ["Post", "Post", "post", "bill", "BILL", "bill"])
    assert tagger.classes_.tolist() == ["Post", "bill"]
    assert tagger.predict(["parcel", "invoice"]).tolist() == ["Post", "bill"]
    answers = fitted(1.0, 2.0).predict(["parcel", "invoice"])
    assert (answers.dtype, answers.tolist()) == (np.float64, [1, 2])


@pytest.mark.parametrize(
    ("cells", "relabel", "expected"),
    [
        ("Bill bill 1.0 x", {"BILL": "money", 1: None}, ["money", "money", "", "x"]),
        ("bill bill", {"bill": "Bill"}, ["Bill", "Bill"]),
        ("fee|bill bill fee", {"fee": "Bill"}, ["bill", "bill", "bill"]),
        ("US us US|us", {"us": "we"}, ["US", "we", "US|we"]),
        ("US us", {"us": "we", "US": "land"}, ["land", "we"]),
    ],
)
def test_new_names_reach_every_spelling(cells, relabel, expected):
    assert label_lists(load_corpus(DataFile(table(*cells.split()), relabel=relabel))) == expected


def test_the_command_trains_and_renames_by_value():
    texts, labels = read_sample()
    rows = [
        f'"{text}",{"|".join(own).title() if number % 3 == 0 else "|".join(own)}\n'
        for number, (text, own) in enumerate(zip(texts, labels, strict=True))
        if '"' not in text
    ]
    Path("data.csv").write_text("text,labels\n" + "".join(rows))
    cflda("train", "data.csv", "-o", "model", "-m", "l-lda")
    assert sorted(name.lower() for name in Tagger.load("model").labels) == LABELS
    Path("map").write_text("BILLING,money\n")
    outcome = cflda("predict", "model", NEW_TICKETS, "--top-k", 6, "--relabel", "map")
    assert "money" in outcome.records[0]["labels"]
    assert "don't occur" not in outcome.err
