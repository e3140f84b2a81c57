"""The rough solutions, which n-grams get, against scikit-learn's liblinear."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC
from support.tagged_counts import tagged_counts

from cflda.models.linear.descent import INTERCEPT_VALUE
from cflda.models.linear.solver import Solver

COUNTS, Y = tagged_counts(n_labels=19)
X = csr_matrix(TfidfTransformer().fit_transform(COUNTS))
KEPT, HELD = np.split(np.arange(X.shape[0]), [3 * X.shape[0] // 4])


def solver(rows, labels=Y, n_jobs=1):
    return Solver(X[rows], csr_matrix(labels[rows]), squared=True, seed=0, n_jobs=n_jobs)


def exact_margins(cost):
    machine = LinearSVC(C=cost, intercept_scaling=INTERCEPT_VALUE, tol=1e-6, random_state=0)
    return np.column_stack([machine.fit(X[KEPT], y).decision_function(X[HELD]) for y in Y[KEPT].T])


@pytest.mark.parametrize("passes", [4, 30])
def test_margins_are_near_the_exact_ones(passes):
    solution = solver(KEPT).solve_sparsely(1.0, 0.3, passes, 0.01)
    assert np.abs(solution.weights.data).min() > 0.01
    margins = (X[HELD] @ solution.weights).toarray() + solution.intercepts
    assert np.abs(margins - exact_margins(1.0)).mean() < 0.03


def test_each_cost_has_its_own_margins_and_held_out_labels_are_not_read():
    costs, flipped = (0.25, 2.0), Y.copy()
    flipped[HELD] = Y[HELD][::-1]
    margins = solver(slice(None)).held_out_margins(KEPT, HELD, costs, 8)
    for own, cost in zip(margins, costs, strict=True):
        assert np.abs(own - exact_margins(cost)).mean() < 0.03
    again = solver(slice(None), flipped, n_jobs=2).held_out_margins(KEPT, HELD, costs, 8)
    np.testing.assert_array_equal(again, margins)


def test_a_label_on_no_document_or_on_all_gets_only_an_intercept():
    labels = np.column_stack([np.zeros(len(Y), int), Y[:, 0], np.ones(len(Y), int)])
    solution = solver(KEPT, labels).solve_sparsely(1.0, 0.3, 4, 0.01)
    assert (solution.weights.getnnz(axis=0) > 0).tolist() == [False, True, False]
    assert solution.intercepts[[0, 2]].tolist() == [-1, 1]
