"""Rows of a view, such as names or prototypes, and how like them texts are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, issparse, vstack

from cflda.native.jit import kernel
from cflda.state import Uncached, check_array, check_sparse, stored

PAIRS_PER_BLOCK = 2**22


@stored("examples")
@dataclass(frozen=True, eq=False)
class Examples(Uncached):
    """Sentence vectors at half precision, or sparse rows."""

    rows: np.ndarray | csr_matrix

    @classmethod
    def of(cls, *parts: Any) -> Self:
        rows = stacked(parts)
        return cls(rows.astype(np.float32 if issparse(rows) else np.float16))

    def __len__(self) -> int:
        return self.rows.shape[0]

    @cached_property
    def matrix(self) -> Any:
        """The rows, ready to compute with."""
        return self.rows.astype(np.float32)

    @cached_property
    def _by_column(self) -> Any:
        return self.matrix.T.tocsr() if issparse(self.rows) else self.matrix.T

    def likeness(self, X: Any) -> np.ndarray:
        """Texts × examples: the dot products, which are cosines for rows at unit length."""
        if not issparse(X):
            return X.astype(np.float32, copy=False) @ self._by_column
        products, table = np.zeros((X.shape[0], len(self)), np.float32), self._by_column
        rows = X.indptr, X.indices, X.data.astype(np.float32, copy=False)
        _add_products(*rows, table.indptr, table.indices, table.data, products)
        return products

    def in_blocks(self, X: Any) -> Iterator[np.ndarray]:
        """`likeness` for a few texts at a time, so that memory stays small."""
        size = max(PAIRS_PER_BLOCK // max(len(self), 1), 1)
        for start in range(0, max(X.shape[0], 1), size):
            yield self.likeness(X if X.shape[0] <= size else X[start : start + size])

    def nearest(self, X: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each text's k nearest examples, the nearest first, and its likeness to them."""
        places, values = zip(*(highest(block, k) for block in self.in_blocks(X)), strict=True)
        return np.vstack(places), np.vstack(values)

    def check(self, n_columns: int) -> None:
        if issparse(self.rows):
            check_sparse("examples", self.rows, (len(self), n_columns), (-2, 2))
        else:
            check_array("examples", self.rows, (len(self), n_columns), np.float16, (-2, 2))
        if not len(self):
            raise ValueError("it has no examples")


@kernel()
def _add_products(
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    table_ends: np.ndarray,
    examples: np.ndarray,
    table_values: np.ndarray,
    products: np.ndarray,
) -> None:
    """The product of two sparse matrices, which is nearly full, and so is written densely."""
    for row in range(len(ends) - 1):
        for entry in range(ends[row], ends[row + 1]):
            for place in range(table_ends[columns[entry]], table_ends[columns[entry] + 1]):
                products[row, examples[place]] += values[entry] * table_values[place]


def highest(scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The places and the values of each row's k highest scores, the highest first."""
    k, rows = min(k, scores.shape[1]), np.arange(len(scores))[:, None]
    places = np.argpartition(scores, -k, axis=1)[:, -k:]
    places = places[rows, np.argsort(-scores[rows, places], axis=1, kind="stable")]
    return places, scores[rows, places]


def stacked(parts: Sequence[Any]) -> Any:
    """The rows of some matrices, which are all dense or all sparse."""
    return vstack(parts, "csr") if issparse(parts[0]) else np.vstack(parts)


def sample(n: int, most: int, seed: int) -> np.ndarray:
    """At most so many of n rows, in their order."""
    return np.sort(np.random.default_rng(seed).permutation(n)[:most])
