"""Real data sets, read as they are published."""

import os
from pathlib import Path

import pytest
from support.command import cflda

from cflda import load_corpus

MIRROR = os.environ.get("CFLDA_DATA_MIRROR")


@pytest.mark.skipif(not MIRROR, reason="CFLDA_DATA_MIRROR is not set")
@pytest.mark.parametrize(
    ("file", "documents", "words", "labels", "cardinality"),
    [
        ("medical.arff", 978, 1449, 45, 1.245),
        ("enron.arff", 1702, 1001, 53, 3.378),
        ("bibtex.arff", 7395, 1836, 159, 2.402),
        ("yahoo_arts.rda", 7484, 23146, 26, 1.654),
        ("yahoo_health.rda", 9205, 30605, 32, 1.644),
        ("rcv1sub1.rda", 6000, 47236, 101, 2.880),
    ],
)
def test_shape_and_cardinality(file, documents, words, labels, cardinality):
    corpus = load_corpus(Path(MIRROR, file))
    assert (corpus.X.shape, corpus.Y.shape) == ((documents, words), (documents, labels))
    assert corpus.cardinality == pytest.approx(cardinality, abs=5e-4)


def test_enron_reads_the_same_from_both_formats():
    if not (folder := os.environ.get("CFLDA_DATA_MIRROR")):
        pytest.skip("CFLDA_DATA_MIRROR is not set")
    rda, arff = (load_corpus(Path(folder, f"enron.{suffix}")) for suffix in ("rda", "arff"))
    assert (rda.labels, rda.vocabulary) == (arff.labels, arff.vocabulary)
    assert (rda.X != arff.X).nnz == (rda.Y != arff.Y).nnz == 0


@pytest.mark.parametrize(
    ("train", "test", "options", "expected"),
    [
        (
            "goemotions/dev.tsv",
            "goemotions/test.tsv",
            "--no-header --label-names goemotions/labels.txt",
            (5427, "joy"),
        ),
        ("banking77/train.csv", "banking77/test.csv", "", (3080, "card_arrival")),
        ("nlupp-banking/fold1?.json", "nlupp-banking/fold[01].json", "", (209, "pin")),
        (
            "archaeology/train.tsv",
            "archaeology/test.tsv",
            "--label-names archaeology/subjects.tsv",
            (1404, "arkeologia"),
        ),
    ],
)
def test_real_corpora_as_they_are_shipped(train, test, options, expected):
    if not (folder := os.environ.get("CFLDA_TEXT_DATA")):
        pytest.skip("CFLDA_TEXT_DATA is not set")
    options = [Path(folder, word) if "/" in word else word for word in options.split()]
    cflda(
        "train",
        *sorted(Path(folder).glob(train)),
        "-o",
        "m",
        "-m",
        "svm",
        "--set",
        "cost=1",
        *options,
    )
    [result] = cflda("evaluate", "m", *sorted(Path(folder).glob(test)), *options, "--json").records
    assert result["documents"] == expected[0]
    assert result["labels"][expected[1]]["f1"] > 0.1
