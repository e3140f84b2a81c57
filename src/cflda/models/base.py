"""What all estimators share: input checks, the form of the labels, and decisions from margins."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from cflda.models.validation import check_counts, check_labels, check_number


class WordCredit(NamedTuple):
    """How much each distinct word of one document speaks for each label."""

    words: np.ndarray  # columns of X
    credit: np.ndarray  # len(words) × labels; larger is stronger, and negative speaks against


class MultiLabelClassifier(ClassifierMixin, BaseEstimator):
    """Base of the estimators.

    A subclass sees counts as a canonical float64 CSR matrix, which it must not change, and labels
    as a 0/1 CSR matrix. It keeps all that it learns in attributes that end in an underscore.
    """

    random_state: int | np.random.RandomState | None
    n_jobs: int | None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from word counts (documents × words) and a 0/1 matrix (documents × labels).

        A one-dimensional `y` gives each document one label.
        """
        if self.n_jobs is not None:
            check_number("n_jobs", self.n_jobs, whole=True, nonzero=True)
        counts = check_counts(self, X, reset=True)
        labels = check_labels(y, n_documents=counts.shape[0])
        self.classes_ = labels.classes
        self.multilabel_ = labels.multilabel
        self.label_dtype_ = labels.dtype
        self.seed_ = int(check_random_state(self.random_state).randint(2**31 - 1))
        self._fit(counts, labels.matrix)
        return self

    def label_scores(self, X: ArrayLike) -> np.ndarray:
        """Score every label before any threshold: documents × labels, larger is likelier."""
        return self._scores(self._checked(X))

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Shift the result of `label_scores` so that a label is given where it is positive."""
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Documents × labels, positive where the label is given.

        After a one-dimensional `y` the largest wins, and two classes share one column.
        """
        margins = self.margins(self.label_scores(X))
        if not self.multilabel_ and len(self.classes_) == 2:
            return margins[:, 1] - margins[:, 0]
        return margins

    def predict(self, X: ArrayLike) -> np.ndarray:
        """A dense 0/1 label matrix, or one class a document after a one-dimensional `y`."""
        margins = self.margins(self.label_scores(X))
        if self.multilabel_:
            return (margins > 0).astype(self.label_dtype_)
        return self.classes_[margins.argmax(axis=1)]

    def word_credit(self, X: ArrayLike) -> Iterator[WordCredit]:
        """Yield, for each document, what each of its words adds to each label."""
        return self._word_credit(self._checked(X))

    def label_word_scores(self) -> np.ndarray:
        """Labels × words: how strongly each word stands for each label."""
        raise NotImplementedError

    def check_state(self) -> None:
        """Raise `ValueError` unless the fitted attributes agree with each other.

        Kernels don't check their indices, so a model from a file passes here before it runs.
        """
        raise NotImplementedError

    def _fit(self, X: csr_matrix, Y: csr_matrix) -> None:
        raise NotImplementedError

    def _scores(self, X: csr_matrix) -> np.ndarray:
        raise NotImplementedError

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        raise NotImplementedError

    def _checked(self, X: Any) -> csr_matrix:
        check_is_fitted(self)
        return check_counts(self, X, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.classifier_tags.multi_label = True
        return tags
