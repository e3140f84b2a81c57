"""Sparse matrices, built a document at a time."""

from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix

from cflda.formats import limits
from cflda.formats.documents import RowError, check_label_count

UNKNOWN = -1  # a column whose values are left out
FEW_ROWS = 32


def from_arrays(
    values: np.ndarray, columns: np.ndarray, ends: np.ndarray, width: int
) -> csr_matrix:
    """A matrix of arrays that are known to be sound. SciPy's checks cost more than a few rows."""
    shape = len(ends) - 1, width
    if shape[0] > FEW_ROWS:
        return csr_matrix((values, columns, ends), shape)
    rows = object.__new__(csr_matrix)
    arrays = {"data": values, "indices": np.asarray(columns, np.int32)}
    vars(rows).update(vars(_empty(shape)), indptr=np.asarray(ends, np.int32), **arrays)
    return rows


@lru_cache(512)
def _empty(shape: tuple[int, int]) -> csr_matrix:
    return csr_matrix(shape)


class CountRows:
    """Rows of counts, at 12 bytes a value."""

    def __init__(self) -> None:
        self._columns, self._values, self._ends = array("i"), array("d"), array("q", [0])

    def add(self, columns: Iterable[int], values: Iterable[float]) -> None:
        self._columns.fromlist(list(columns))  # faster than extend
        self._values.fromlist(list(values))
        self._ends.append(len(self._columns))
        if len(self._ends) > limits.MAX_DOCUMENTS + 1 or len(self._columns) > limits.MAX_ENTRIES:
            raise RowError(
                f"a corpus in memory may have at most {limits.MAX_DOCUMENTS:,} documents "
                f"and {limits.MAX_ENTRIES:,} non-zero counts"
            )

    def matrix(self, width: int) -> csr_matrix:
        values, columns, ends = map(np.asarray, (self._values, self._columns, self._ends))
        known = columns != UNKNOWN
        if len(unknown := (~known).nonzero()[0]):
            values, columns = values[known], columns[known]
            ends = ends - unknown.searchsorted(ends)
        matrix = from_arrays(values, columns, ends, width)
        matrix.sum_duplicates()
        return matrix


class LabelRows:
    """Rows of label sets. Declared labels keep their order; otherwise labels are sorted."""

    def __init__(self, declared: Sequence[str] = ()) -> None:
        self._index = {name: column for column, name in enumerate(declared)}
        self._is_declared = bool(declared)
        self._rows = CountRows()

    def add(self, labels: Iterable[str] | None) -> None:
        columns = {self._index.setdefault(name, len(self._index)) for name in labels or ()}
        check_label_count(len(self._index))
        self._rows.add(columns, [1.0] * len(columns))

    def finish(self) -> tuple[csr_matrix, list[str]]:
        names = list(self._index) if self._is_declared else sorted(self._index, key=_numbers_first)
        matrix = self._rows.matrix(len(names))[:, [self._index[name] for name in names]]
        return matrix.astype(np.int32).sorted_indices(), names


def _numbers_first(name: str) -> tuple[int, int, str]:
    """Sort 2 before 10, so that SVMlight's labels come in the order of their numbers."""
    return (0, len(name), name) if name.isdecimal() else (1, 0, name)
