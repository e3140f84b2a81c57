"""Each document's candidate labels. A stack's matrices have a value for each such pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.models.stacking.scorer import Scorer


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every label, in its own column."""

    n_labels: int

    def scores(self, scorer: Scorer, X: Any) -> np.ndarray:
        return scorer.scores(X)

    def by_label(self, values: np.ndarray) -> np.ndarray:
        """One value a label, in a form that lines up with the pairs."""
        return values

    def truth(self, Y: csr_matrix) -> np.ndarray:
        """Whether each pair is true."""
        return Y.toarray() > 0

    def labels_at(self, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
        return places

    def places(self, row: int, labels: list[int]) -> list[int]:
        """Where a document has these sorted labels. Those that it lacks are left out."""
        return labels

    def sparse(self, values: np.ndarray) -> csr_matrix:
        """Documents × labels, with 0 for a label that isn't a candidate."""
        return csr_matrix(values)

    def dense(self, values: np.ndarray) -> np.ndarray:
        return values

    def followed_by(self, others: Sequence[Any]) -> "Candidates":
        """These documents, and then those of the others."""
        return self


@dataclass(frozen=True, eq=False)
class Listed(Candidates):
    """A list for each document."""

    labels: np.ndarray  # documents × places, each row sorted

    def scores(self, scorer: Scorer, X: Any) -> np.ndarray:
        return scorer.shortlist_scores(X, self.labels)

    def by_label(self, values: np.ndarray) -> np.ndarray:
        return values[self.labels]

    def truth(self, Y: csr_matrix) -> np.ndarray:
        true = np.repeat(np.arange(Y.shape[0]), np.diff(Y.indptr)) * Y.shape[1] + Y.indices
        return np.isin(np.arange(len(self.labels))[:, None] * Y.shape[1] + self.labels, true)

    def labels_at(self, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
        return self.labels[rows, places]

    def places(self, row: int, labels: list[int]) -> list[int]:
        return np.flatnonzero(np.isin(self.labels[row], labels)).tolist()

    def sparse(self, values: np.ndarray) -> csr_matrix:
        ends = np.arange(len(values) + 1) * values.shape[1]
        arrays = values.flatten(), self.labels.flatten(), ends
        matrix = csr_matrix(arrays, (len(values), self.n_labels))
        matrix.eliminate_zeros()
        return matrix

    def dense(self, values: np.ndarray) -> np.ndarray:
        return self.sparse(values).toarray()

    def followed_by(self, others: Sequence[Any]) -> Candidates:
        return Listed(self.n_labels, np.vstack([each.labels for each in (self, *others)]))
