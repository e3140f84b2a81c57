from pathlib import Path

import numpy as np
import pytest
from support.command import cflda
from support.corpus_files import assert_refused, rows

from cflda import Tagger


@pytest.mark.parametrize(
    "content",
    [
        "0,2 1:2 3:0.5\n 0:1\n1\n",
        "# made by a script\n2.0,0 qid:7 3:5e-1\t1:2 # first\n\n0:1 2:0\n+1 \n",
        "3 4 3\n0, 2 1:2 3:.5\n 0:1\n1\n",
    ],
)
def test_ways_of_writing_one_file(content):
    assert [(counts, set(labels)) for counts, labels in rows(content)] == [
        ({"1": 2, "3": 0.5}, {"0", "2"}),
        ({"0": 1}, set()),
        ({}, {"1"}),
    ]


def test_labels_may_be_names_or_absent():
    assert rows("news,art 1:1\n") == [({"1": 1}, ("news", "art"))]
    assert rows("1:1 2:1\n") == [({"1": 1, "2": 1}, None)]
    assert_refused("1:1 2:1\n", None, "has a label", labels="required")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 2 3:1", "expected index:count"),
        ("1 -3:1", "expected index:count"),
        ("1 3:", "not a count"),
        ("1 3:-1", "not a count"),
        ("1 3:inf", "not a count"),
        ("1 3:1 3:2", "given twice"),
    ],
)
def test_broken_rows(row, cause):
    assert_refused("0 1:1\n" + row, 2, cause, "data.svm")


def test_a_file_shorter_than_its_first_line_promises():
    assert_refused("3 4 2\n0 1:1\n", 2, "promises 3 documents")


def test_a_column_of_times_is_not_svmlight():
    assert rows("text\nlunch 12:30\n") == [("lunch 12:30", None)]


def test_hashed_features_are_only_those_that_occur():
    indices = np.random.default_rng(0).choice(2**20, (100, 10), replace=False)
    lines = [f"{n % 3} " + " ".join(f"{i}:1" for i in sorted(row)) for n, row in enumerate(indices)]
    Path("d.svm").write_text("\n".join(lines))
    cflda("train", "d.svm", "-o", "m", "-m", "svm", "--set", "cost=8")
    assert sorted(map(int, Tagger.load("m").vocabulary)) == sorted(indices.flat)
    assert cflda("evaluate", "m", "d.svm", "--json").records[0]["micro_f1"] == 1
