"""The one-vs-rest linear SVM."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from cflda.checks import check_choice, check_number
from cflda.metrics.cutoffs import squeezed
from cflda.models.base import WordCredit
from cflda.models.discriminative import TfidfClassifier, TfidfState
from cflda.models.linear.solver import Solver
from cflda.state import check_array

# The most weights that scoring copies at once.
WEIGHTS_PER_BLOCK = 2**22


@dataclass(frozen=True)
class SvmState(TfidfState):
    weights: Annotated[np.ndarray, "coef_"]
    intercepts: Annotated[np.ndarray, "intercept_"]
    cost: Annotated[float, "cost_"]
    n_passes: Annotated[int, "n_iter_"]


@dataclass(kw_only=True, eq=False, repr=False)
class LinearSVM(TfidfClassifier):
    """One linear support vector machine for each label, on TF-IDF of unit length.

    Parameters
    ----------
    cost : "auto" or float
        The cost C of a margin error, shared by all labels. "auto" takes the power of two from
        2⁻⁵ to 2⁵ with the best Micro-F1 on held-out training documents.
    loss : "hinge" or "squared-hinge"
        The first is LIBSVM's, which the paper uses; the second is scikit-learn's default.
    tfidf : bool
        False takes the values of X as they are.
    selector : None, "information-gain" or "chi-square"
        Keep only the words that score best for some label.
    selected_share : float
        The share of the training vocabulary that a selector keeps.
    tol : float
        Training stops when no projected gradient of the dual problem is larger.
    max_iter : int
        The most passes over the documents.
    random_state, n_jobs
        As in scikit-learn. The result is the same for any `n_jobs`.

    Attributes
    ----------
    coef_ : float32 array, labels × words
        Weights of the TF-IDF values.
    intercept_ : float32 array, one a label
    cost_ : float
        The cost that was used.
    n_iter_ : int
        Passes over the documents, for the slowest labels.

    Examples
    --------
    >>> X, Y = [[3, 0, 1], [0, 2, 1], [2, 2, 0]], [[1, 0], [0, 1], [1, 1]]
    >>> LinearSVM(cost=8, random_state=0).fit(X, Y).predict([[5, 0, 1]])
    array([[1, 0]])
    """

    State = SvmState

    cost: float | str = "auto"
    loss: str = "hinge"
    tol: float = 0.05
    max_iter: int = 1000

    def bounded(self, score: float) -> float:
        return squeezed(score)

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """An SVM's scores are its margins already."""
        return scores

    def label_word_scores(self) -> np.ndarray:
        """Labels × words: the weights."""
        check_is_fitted(self)
        return self.coef_

    def check_state(self) -> None:
        self._check_feature_state()
        n_labels = len(self.classes_)
        check_array("coef_", self.coef_, (n_labels, self.n_features_in_), np.float32)
        check_array("intercept_", self.intercept_, (n_labels,), np.float32)

    def _memory_needed(self, X: csr_matrix, Y: csr_matrix) -> float:
        return 24.0 * X.nnz + 4.0 * X.shape[1] * Y.shape[1]

    def _fit(self, X: csr_matrix, Y: csr_matrix) -> None:
        if isinstance(self.cost, str):
            check_choice("cost, unless it is a number,", self.cost, ["auto"])
        else:
            check_number("cost", self.cost, above=0)
        check_choice("loss", self.loss, ["hinge", "squared-hinge"])
        check_number("tol", self.tol, above=0)
        check_number("max_iter", self.max_iter, whole=True, least=1)

        features, squared = self._fit_features(X, Y), self.loss == "squared-hinge"
        solver = Solver(features, Y, squared=squared, seed=self.seed_, n_jobs=self.n_jobs)
        self.cost_ = solver.best_cost() if self.cost == "auto" else float(self.cost)
        solution = solver.solve(self.cost_, self.tol, self.max_iter)
        self.coef_, self.intercept_ = solution.weights.T, solution.intercepts
        self.n_iter_ = solution.passes
        if not solution.converged:
            warnings.warn(
                f"The SVM had not converged after {self.max_iter} passes. "
                "Raise max_iter or lower the cost.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _scores(self, X: csr_matrix) -> np.ndarray:
        # Only the words that occur are widened to double precision, a few labels at a time.
        words = np.flatnonzero(X.getnnz(axis=0))
        features = self._features(X)[:, words]
        scores = np.empty((X.shape[0], len(self.classes_)))
        width = max(WEIGHTS_PER_BLOCK // max(len(words), 1), 1)
        for start in range(0, scores.shape[1], width):
            labels = slice(start, start + width)
            scores[:, labels] = features @ self.coef_.T[words, labels] + self.intercept_[labels]
        return scores

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        """A document's credits and the intercept add up to its margin."""
        features = self._features(X)
        for start, stop in pairwise(features.indptr):
            words = features.indices[start:stop]
            yield WordCredit(words, features.data[start:stop, None] * self.coef_.T[words])
