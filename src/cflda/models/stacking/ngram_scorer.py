"""A linear SVM on n-grams, as a part of a stack. It keeps only the weights that matter."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.ngrams import NGRAMS
from cflda.features.tfidf import weigh_words
from cflda.features.weights import MAX_WEIGHT, word_weights
from cflda.metrics.cutoffs import best_cut
from cflda.metrics.f1 import micro_f1
from cflda.models.credit import WordCredit
from cflda.models.linear.descent import LANES
from cflda.models.linear.margins import filled_rows, sparse_margins
from cflda.models.linear.solver import Solver
from cflda.models.splitter import Splitter
from cflda.models.stacking.logits import lead_over_others
from cflda.models.stacking.scorer import CreditingScorer, Learner
from cflda.state import check_array, check_sparse, stored

# Chosen once, for all corpora, on documents held out of training parts.
COSTS = (0.25, 0.5, 1.0, 2.0)
ENOUGH_HELD_OUT = 1500
TOLERANCE = 0.3
# Passes stop early on a large corpus: at this many visits to a value, for sixteen labels at a time.
MOST_WORK, FEWEST_PASSES, MOST_PASSES = 1e8, 5, 30
WEIGHT_POWER, WEIGHT_SMOOTHING = 0.4, 2.0
LEAST_WEIGHT = 0.01


@stored("sparse-linear-scorer")
@dataclass(frozen=True, eq=False)
class SparseLinearScorer(CreditingScorer):
    """Scores a label by its margin, on weighted columns at unit length."""

    column_weights: np.ndarray
    weights: csr_matrix  # columns × labels
    intercepts: np.ndarray

    def scores(self, X: csr_matrix) -> np.ndarray:
        return sparse_margins(X.indptr, X.indices, X.data, *self.tables)

    @cached_property
    def tables(self) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
        """For `sparse_margins`."""
        weights = self.weights
        table = filled_rows(weights.indptr, weights.indices, weights.data, weights.shape[1])
        return self.column_weights, table, self.intercepts

    def credit(self, document: csr_matrix, labels: np.ndarray) -> WordCredit:
        row = weigh_words(document, self.column_weights, unit_length=True)
        weights = self.weights[row.indices][:, labels].toarray()
        return WordCredit(row.indices, row.data[:, None] * weights)

    def check(self, n_columns: int, n_labels: int) -> None:
        weights = self.column_weights
        check_array("column_weights", weights, (n_columns,), np.float64, (0, MAX_WEIGHT))
        check_sparse("weights", self.weights, (n_columns, n_labels))
        check_array("intercepts", self.intercepts, (n_labels,), np.float32)


@dataclass(frozen=True)
class NgramLearner(Learner):
    """Weighs each n-gram by the evidence for it, as the SVM on words does."""

    cost: float = 1.0
    view = NGRAMS

    def _tuned_on_folds(
        self, X: csr_matrix, Y: csr_matrix, splitter: Splitter, seed: int, n_jobs: int | None
    ) -> Self:
        """Clean labels want a high cost and noisy ones a low one, so held-out documents choose."""
        margins, truth = [], []
        if not (folds := splitter.folds(ENOUGH_HELD_OUT, seed)):
            return self
        for kept, held in folds:
            features = weigh_words(X, _column_weights(X[kept], Y[kept]), unit_length=True)
            solver = Solver(features, Y, squared=True, seed=seed, n_jobs=n_jobs)
            margins.append(solver.held_out_margins(kept, held, COSTS, (_passes(X, Y) + 1) // 2))
            truth.append(Y[held].toarray() > 0)
        merits = [_best_f1(each, np.vstack(truth)) for each in np.concatenate(margins, axis=1)]
        return replace(self, cost=COSTS[int(np.argmax(merits))])

    def fit(
        self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None
    ) -> SparseLinearScorer:
        weights = _column_weights(X, Y)
        features = weigh_words(X, weights, unit_length=True)
        solver = Solver(features, Y, squared=True, seed=seed, n_jobs=n_jobs)
        solution = solver.solve_sparsely(self.cost, TOLERANCE, _passes(X, Y), LEAST_WEIGHT)
        return SparseLinearScorer(weights, solution.weights, solution.intercepts)


def _passes(X: csr_matrix, Y: csr_matrix) -> int:
    work = max(X.nnz, 1) * -(-Y.shape[1] // LANES)
    return int(np.clip(MOST_WORK / work, FEWEST_PASSES, MOST_PASSES))


def _column_weights(X: csr_matrix, Y: csr_matrix) -> np.ndarray:
    if not X.nnz:
        return np.zeros(X.shape[1])
    return word_weights("chi-square", X, Y, 0, WEIGHT_SMOOTHING) ** WEIGHT_POWER


def _best_f1(margins: np.ndarray, truth: np.ndarray) -> float:
    """Of each margin with its lead, since the decision stage will see both."""
    scores = np.exp(2 * margins + lead_over_others(margins.astype(np.float64)))
    return micro_f1(truth, scores > best_cut(scores, truth))
