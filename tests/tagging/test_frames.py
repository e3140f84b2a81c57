"""Texts and labels in every container that a program may hold them in."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import csr_matrix
from support.command import LABELS, TICKETS, read_sample, sample_tagger

from cflda import CfldaError, DataWarning, Tagger, load_corpus

pytestmark = pytest.mark.filterwarnings("error::cflda.DataWarning")

FRAME = pd.read_csv(TICKETS)
TEXTS, TRUE = read_sample()
MARKS = {name: [int(name in own) for own in TRUE] for name in LABELS}
COLUMNS = {
    "tuple": tuple,
    "generator": iter,
    "array": lambda values: pd.Series(values).to_numpy(),
    "series": lambda values: pd.Series(values, index=np.random.default_rng(0).permutation(120)),
    "polars": pl.Series,
    "arrow": pa.array,
    "chunked": lambda values: pa.chunked_array([values]),
    "pandas frame": lambda values: pd.DataFrame({"any": values}),
    "polars frame": lambda values: pl.DataFrame({"any": values}),
    "arrow table": lambda values: pa.table({"any": values}),
}


def fitted(*arguments, **options):
    return Tagger("svm", random_state=0).fit(*arguments, **options)


@pytest.mark.parametrize("labels", [TRUE, list(FRAME.labels)], ids=["lists", "strings"])
@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_every_kind_of_column_in_every_method(column, labels):
    tagger, expected = fitted(column(TEXTS), column(labels)), sample_tagger("svm")
    assert tagger.labels == LABELS
    assert tagger.tag(column(TEXTS)) == expected.tag(TEXTS)
    assert [why.text for why in tagger.explain(column(TEXTS))] == TEXTS
    assert tagger.evaluate(column(TEXTS), column(labels)) == expected.evaluate(TEXTS, TRUE)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, dict])
def test_whole_frames(frame):
    whole, expected = frame(FRAME.to_dict("list")), sample_tagger("svm").tag(TEXTS)
    for tagger in (fitted(whole), fitted(whole, frame(MARKS)), fitted(load_corpus(whole))):
        assert tagger.tag(whole) == expected
    assert tagger.evaluate(whole) == tagger.evaluate(TEXTS, frame(MARKS))


def test_arrays_of_strings():
    assert sample_tagger("svm").tag(np.array(TEXTS)[:, None]) == sample_tagger("svm").tag(TEXTS)


def test_a_missing_text_is_an_empty_document(caplog):
    tagger = sample_tagger("svm")
    assert tagger.tag([None, np.nan, pd.NA], top_k=6) == tagger.tag([""] * 3, top_k=6)
    assert "Missing texts, read as empty documents: 3." in caplog.text
    assert load_corpus(pd.DataFrame({"text": ["a", None], "labels": [1, None]})).labels == ["1"]


def labels_of(cells, **options):
    return fitted(["word"] * len(cells), cells, **options).labels


def test_a_string_is_split_only_where_its_parts_occur_alone():
    assert labels_of(["Food, Drink", "Art"]) == ["Art", "Food, Drink"]
    assert labels_of(["a; b", "a", ["b"], None, "['a', 'c']"]) == ["a", "b", "c"]
    assert labels_of([["a;b"], "a", "b"]) == ["a", "a;b", "b"]
    assert labels_of(["a;b", "c"], label_separator=";") == ["a", "b", "c"]
    assert labels_of(["a;b", "a", "b"], label_separator="") == ["a", "a;b", "b"]
    assert labels_of([{"a": True, "b": False}, {"c": 0.9}]) == ["a", "c"]
    with pytest.raises(ValueError, match="'a;b' could be one label or several; give label_sep"):
        labels_of(["a;b", "a"])
    with pytest.warns(DataWarning, match="'TCP/IP' look like several"):
        assert labels_of(["TCP/IP", "IP"]) == ["IP", "TCP/IP"]


def test_evaluate_keeps_the_models_labels_whole_and_splits_by_them():
    tagger = fitted(["u", "v", "w"], [["a, b"], ["a"], ["b"]])
    scores = tagger.evaluate(["u", "v"], ["a, b", "a;b"]).labels
    assert {name: score.support for name, score in scores.items()} == {"a": 1, "a, b": 1, "b": 1}


def test_series_in_different_orders_are_refused():
    with pytest.raises(ValueError, match=r"give labels.loc\[texts.index\]"):
        fitted(FRAME.text.sample(frac=1, random_state=0), FRAME.labels)


@pytest.mark.parametrize(
    ("texts", "labels", "words"),
    [
        (dict(enumerate(TEXTS)), TRUE, r"list\(texts.values"),
        (TEXTS, dict(enumerate(FRAME.labels)), r"list\(labels.values"),
        (TEXTS, dict(enumerate(TRUE)), r"list\(labels.values"),
        ("one text", ["a"], "a list of one"),
        (["a", "b"], "xy", "not one str"),
        ({"a", "b"}, ["x", "y"], "no order"),
        (["a", "b", "c"], np.eye(2), "as many sets of labels"),
        (["a", "b"], csr_matrix(2 * np.eye(2)), "only 0 and 1"),
        (TEXTS, FRAME, "other values under 'id', 'text', 'labels'"),
        (pd.DataFrame({"q": ["aa"], "r": ["bb"]}), ["x"], r"text_columns='q' \('aa'\)"),
        (FRAME[["id", "text"]], None, "found no labels"),
    ],
    ids=range(11),
)
def test_what_could_be_misread_is_refused(texts, labels, words):
    with pytest.raises(CfldaError, match=words):
        fitted(texts, labels)
