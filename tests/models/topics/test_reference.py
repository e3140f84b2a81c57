"""Dependency-LDA against the scores of its authors' program, on their split of Yahoo Health."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.sparse import csr_matrix
from sklearn.metrics import label_ranking_average_precision_score

import cflda

N_WORDS, N_LABELS = 18_430, 14


def read(part):
    def matrix(rows, columns, width):
        cells = (rows.astype(int) - 1, columns.astype(int) - 1)
        return csr_matrix((np.ones(len(rows)), cells), shape=(int(part.wdidx.max()), width))

    return matrix(part.wdidx, part.widx, N_WORDS), matrix(part.cdidx, part.cidx, N_LABELS)


@pytest.mark.parametrize("params", [{}, {"inference": "expected"}], ids=["defaults", "expected"])
def test_dependency_lda_agrees_with_its_authors(params):
    if "CFLDA_REFERENCE_DATA" not in os.environ:
        pytest.skip("set CFLDA_REFERENCE_DATA to a folder with Rubin et al.'s files")
    folder = Path(os.environ["CFLDA_REFERENCE_DATA"])
    split = loadmat(folder / "Yahoo_Health_Split01.mat", squeeze_me=True, struct_as_record=False)
    theirs = loadmat(folder / "scores_dependency_lda.mat")["total_doc_preds"].T
    X_test, Y_test = read(split["testdata"])

    model = cflda.make_model("dep-lda", random_state=0, **params).fit(*read(split["traindata"]))
    theta = model.transform(X_test)
    precision = label_ranking_average_precision_score(Y_test.toarray(), theta)
    correlation = np.corrcoef(theta.ravel(), theirs.ravel())[0, 1]
    print(f"average precision {precision:.4f}, correlation {correlation:.4f}")
    assert precision == pytest.approx(0.803, abs=0.01)
    assert correlation >= 0.97
