"""The paper's data sets against their published descriptions."""

import os
from pathlib import Path

import pytest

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
