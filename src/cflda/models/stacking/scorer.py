"""What a stack asks of its parts. A new scorer is a `Learner` and the `Scorer` that it gives."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.view import WORDS
from cflda.models.base import WordCredit


class Scorer(ABC):
    """A trained part. To be saved, it is a frozen dataclass under `cflda.state.stored`."""

    @abstractmethod
    def scores(self, X: csr_matrix) -> np.ndarray:
        """Documents × labels, on any scale where larger is likelier."""

    def shortlist_scores(self, X: csr_matrix, labels: np.ndarray) -> np.ndarray:
        """The scores of each document's `labels`. With many labels, a scorer should do better."""
        return np.take_along_axis(self.scores(X), labels, axis=1)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out the tables that scoring has set up."""
        kind = type(self)
        cached = {
            name for name in vars(self) if isinstance(getattr(kind, name, None), cached_property)
        }
        return {name: value for name, value in vars(self).items() if name not in cached}

    @abstractmethod
    def check(self, n_columns: int, n_labels: int) -> None:
        """Raise `ValueError` unless a scorer from a file fits a view and labels of these sizes."""


class CreditingScorer(Scorer):
    """A scorer that can say why."""

    @abstractmethod
    def credit(self, document: csr_matrix, labels: np.ndarray) -> WordCredit:
        """What each column of one row adds to its scores for `labels`, in the scores' units."""


class Learner(ABC):
    """How to train one scorer. A stack calls `fit` once for each fold, on several threads."""

    view: str = WORDS

    def tuned(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> Self:
        """This learner with its settings chosen, once for all folds."""
        return self

    @abstractmethod
    def fit(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> Scorer:
        """Learn from the view's matrix and a 0/1 matrix of labels, and change neither."""
