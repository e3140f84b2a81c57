"""Scorers that compare a text with examples: the labels' names, or prototypes of texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

from cflda.checks import check_number
from cflda.models.credit import Credit, SpanCredit, WordCredit
from cflda.models.likeness.examples import Examples, highest
from cflda.models.stacking.scorer import CreditingScorer, ProposingScorer
from cflda.state import check_array, stored


def gaussian(cosines: np.ndarray, sharpness: float) -> np.ndarray:
    """The Gaussian kernel of unit vectors. With no sharpness it is the linear one."""
    return np.exp(sharpness * (cosines - 1)) if sharpness else cosines


class _LikenessScorer(CreditingScorer):
    """Near any text, its scores are linear in that text's row."""

    def slopes(self, row: Any, labels: np.ndarray) -> np.ndarray:
        """Columns × labels, for a dense row. For a sparse one, only the columns that it has."""
        raise NotImplementedError

    def credit(self, document: Any, labels: np.ndarray) -> WordCredit:
        return WordCredit(document.indices, document.data[:, None] * self.slopes(document, labels))

    def explain(self, text: str, row: Any, view: Any, labels: np.ndarray) -> Credit:
        if issparse(row):
            return super().explain(text, row, view, labels)
        spans, parts = view.word_parts(text)
        return SpanCredit(spans[:, 0], spans[:, 1], parts @ self.slopes(row, labels))


@stored("kernel-scorer")
@dataclass(frozen=True, eq=False)
class KernelScorer(_LikenessScorer):
    """Adds up the examples' weights, each times the kernel of that example and the text."""

    examples: Examples
    weights: np.ndarray  # examples × labels
    sharpness: float
    linear: np.ndarray | None = None  # columns × labels: further weights, on the row itself

    def scores(self, X: Any) -> np.ndarray:
        blocks = self.examples.in_blocks(X)
        scores = np.vstack([gaussian(block, self.sharpness) @ self.weights for block in blocks])
        return scores if self.linear is None else scores + X @ self.linear

    def slopes(self, row: Any, labels: np.ndarray) -> np.ndarray:
        # Each kernel's secant from the zero vector, so the parts add up to the score's rise.
        [cosines] = self.examples.likeness(row).astype(np.float64)
        cosines[np.abs(cosines) < 1e-6] = 1e-6
        rise = gaussian(cosines, self.sharpness) - gaussian(np.zeros(1), self.sharpness)
        columns = row.indices if issparse(row) else slice(None)
        matrix = self.examples.matrix[:, columns]
        slopes = matrix.T @ ((rise / cosines)[:, None] * self.weights[:, labels])
        return slopes if self.linear is None else slopes + self.linear[columns][:, labels]

    def check(self, n_columns: int, n_labels: int) -> None:
        self.examples.check(n_columns)
        shape = (len(self.examples), n_labels)
        check_array("weights", self.weights, shape, np.float32, (-1e9, 1e9))
        check_number("sharpness", self.sharpness, least=0, most=10)
        if self.linear is not None:
            check_array("linear", self.linear, (n_columns, n_labels), np.float32, (-1e9, 1e9))


@stored("prototype-scorer")
@dataclass(frozen=True, eq=False)
class PrototypeScorer(_LikenessScorer):
    """Scores a label by the text's likeness to one row, which is its name's or its weights."""

    prototypes: Examples  # one for each label

    def scores(self, X: Any) -> np.ndarray:
        return self.prototypes.likeness(X)

    def shortlist_scores(self, X: Any, labels: np.ndarray) -> np.ndarray:
        if issparse(X):
            return super().shortlist_scores(X, labels)
        matrix = self.prototypes.matrix
        return np.array([matrix[own] @ row for row, own in zip(X, labels, strict=True)])

    def slopes(self, row: Any, labels: np.ndarray) -> np.ndarray:
        rows = self.prototypes.matrix[labels]
        return rows[:, row.indices].T.toarray() if issparse(row) else rows.T

    def check(self, n_columns: int, n_labels: int) -> None:
        self.prototypes.check(n_columns)
        if len(self.prototypes) != n_labels:
            raise ValueError("its prototypes don't fit its labels")


@stored("proposing-prototype-scorer")
@dataclass(frozen=True, eq=False)
class PrototypeProposer(PrototypeScorer, ProposingScorer):
    """Also proposes the nearest labels."""

    bonus: np.ndarray  # by label: added to its likeness
    size: int

    def propose(self, X: Any) -> np.ndarray:
        blocks = self.prototypes.in_blocks(X)
        return np.vstack([highest(block + self.bonus, self.size)[0] for block in blocks])

    def check(self, n_columns: int, n_labels: int) -> None:
        super().check(n_columns, n_labels)
        check_array("bonus", self.bonus, (n_labels,), np.float32)
        check_number("size", self.size, whole=True, least=1, most=1024)
