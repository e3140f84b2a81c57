"""A linear SVM on weighted TF-IDF, as a part of a stack."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_choice
from cflda.features.tfidf import (
    COUNTINGS,
    inverse_document_frequency,
    recount,
    recounted,
    weigh_words,
)
from cflda.features.weights import MAX_WEIGHT, Weighting, word_weights
from cflda.models.credit import WordCredit
from cflda.models.fitted import FittedEstimator
from cflda.models.linear.margins import dense_margins
from cflda.models.stacking.scorer import CreditingScorer, Learner
from cflda.state import Upgradable, check_array, stored

# Chosen once, for all corpora, on documents held out of training parts. The larger γ keeps the
# words with no evidence of their own, which a linear model can still use together.
WEIGHT_SCALE, WEIGHT_SMOOTHING = 3.0, 2.0
SETTINGS = {"loss": "squared-hinge", "tfidf": False, "tol": 0.1}


@stored("linear-scorer")
@dataclass(frozen=True, eq=False)
class LinearScorer(CreditingScorer, Upgradable):
    """Scores a label by its margin."""

    model: FittedEstimator  # a `LinearSVM`
    counting: str
    column_weights: np.ndarray

    def scores(self, X: csr_matrix) -> np.ndarray:
        counts = recount(X.data, self.counting)
        return dense_margins(X.indptr, X.indices, counts, self.column_weights, *self.tables)

    def credit(self, document: csr_matrix, labels: np.ndarray | slice) -> WordCredit:
        row = weigh_words(recounted(document, self.counting), self.column_weights, unit_length=True)
        return WordCredit(row.indices, row.data[:, None] * self.tables[0][row.indices][:, labels])

    def word_weights(self) -> np.ndarray:
        """Labels × words."""
        return self.tables[0].T

    def check(self, n_columns: int, n_labels: int) -> None:
        check_choice("counting", self.counting, COUNTINGS)
        weights = self.column_weights
        check_array("column_weights", weights, (n_columns,), np.float64, (0, MAX_WEIGHT))
        self.model.check(n_columns, n_labels, "LinearSVM")
        state = self.model.state
        check_array("coef_", state.weights, (n_labels, n_columns), np.float32)
        check_array("intercept_", state.intercepts, (n_labels,), np.float32)

    @cached_property
    def tables(self) -> tuple[np.ndarray, np.ndarray]:
        state = self.model.state
        return np.ascontiguousarray(state.weights.T), state.intercepts


@dataclass(frozen=True, eq=False)
class LinearLearner(Learner):
    """Weighs each count by the root of its word's weight and, with `idf`, by its rarity."""

    weighting: Weighting
    counting: str
    idf: bool
    cost: str | float

    def fit(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> LinearScorer:
        from cflda.models.linear.svm import LinearSVM  # tagging needs no scikit-learn

        X = recounted(X, self.counting)
        weights = np.sqrt(word_weights(self.weighting, X, Y, WEIGHT_SCALE, WEIGHT_SMOOTHING))
        if self.idf:
            weights *= inverse_document_frequency(X)
        model = LinearSVM(cost=self.cost, random_state=seed, n_jobs=n_jobs).set_params(**SETTINGS)
        model.fit(weigh_words(X, weights, unit_length=True), Y)
        return LinearScorer(FittedEstimator.of(model), self.counting, weights)
