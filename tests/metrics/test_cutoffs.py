import os
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.sparse import csr_matrix

from cflda.errors import InputError
from cflda.metrics.cutoffs import proportional, top_k, true_count
from cflda.metrics.f1 import macro_f1, micro_f1

SCORES = np.array([[0.5, 0.5, 0.0], [0.7, 0.1, 0.2], [0.5, 0.3, 0.2]])


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_worked_examples_with_ties(form):
    train = form([[1, 0, 0], [1, 1, 0], [0, 0, 0], [0, 0, 0]])
    assert proportional(form(SCORES), train).tolist() == [[1, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert top_k(form(SCORES), 1).tolist() == [[1, 0, 0]] * 3
    assert top_k(form(SCORES), 9).all()
    true = form([[0, 0, 0], [1, 1, 0], [0, 0, 1]])
    assert true_count(form(SCORES), true).tolist() == [[0, 0, 0], [1, 0, 1], [1, 0, 0]]


def test_a_whole_quota_is_not_rounded_up():
    assert 100 * (7 / 100) > 7
    assert proportional(np.ones((100, 1)), np.arange(100)[:, None] < 7).sum() == 7


@pytest.mark.parametrize(
    ("cutoff", "scores", "argument", "message"),
    [
        (proportional, SCORES, [[1, 0]], "train_Y has 2"),
        (proportional, SCORES, np.zeros((0, 3)), "no documents"),
        (true_count, SCORES, [[1, 0, 0]], "has the shape"),
        (top_k, SCORES, 1.5, "whole number"),
        (top_k, SCORES, -1, "whole number"),
        (top_k, [[np.nan]], 1, "NaN"),
    ],
)
def test_bad_input_is_refused(cutoff, scores, argument, message):
    with pytest.raises(InputError, match=message):
        cutoff(scores, argument)


@pytest.mark.parametrize(
    ("model", "figures"),
    [
        ("flat", (0.595, 0.505, 0.592)),
        ("prior", (0.609, 0.516, 0.623)),
        ("dependency", (0.645, 0.553, 0.669)),
    ],
)
def test_the_scores_of_rubin_et_al_give_the_figures_that_they_stored(model, figures):
    if not (folder := os.environ.get("CFLDA_REFERENCE_DATA")):
        pytest.skip("CFLDA_REFERENCE_DATA is not set")
    split = loadmat(Path(folder, "Yahoo_Health_Split01.mat"), simplify_cells=True)
    train, test = (
        csr_matrix((np.ones(len(part["cidx"])), (part["cdidx"] - 1, part["cidx"] - 1)))
        for part in (split["traindata"], split["testdata"])
    )
    scores = loadmat(Path(folder, f"scores_{model}_lda.mat"))["total_doc_preds"].T
    predicted = proportional(scores, train)
    ours = (
        micro_f1(test, predicted),
        macro_f1(test, predicted),
        micro_f1(test, true_count(scores, test)),
    )
    assert ours == pytest.approx(figures, abs=0.0005)
