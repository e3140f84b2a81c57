"""Checks on the label and score matrices that the cutoffs and F1 take."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from cflda.errors import InputError


def label_matrix(name: str, labels: Any) -> csr_matrix:
    """Return a dense or sparse 0/1 matrix as a new CSR matrix that stores only its ones."""
    if isinstance(labels, np.ndarray) and labels.dtype == bool and labels.ndim == 2:
        # What a cutoff gives. It needs no check, and the study has many thousands of them.
        ones, width = np.flatnonzero(labels), labels.shape[1]
        starts = ones.searchsorted(np.arange(len(labels) + 1) * width)
        return csr_matrix((np.ones(len(ones)), ones % max(width, 1), starts), labels.shape)
    matrix = csr_matrix(_two_dimensional(name, labels), copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    others = matrix.data[matrix.data != 1]
    if others.size:
        raise InputError(f"{name} must hold only 0 and 1, but it holds {others[0]:g}.")
    return matrix


def score_matrix(scores: Any) -> np.ndarray:
    """Return dense or sparse scores as a dense matrix. Infinite scores can be ranked; NaN can't."""
    matrix = _two_dimensional("scores", scores)
    dense = matrix.toarray() if issparse(matrix) else matrix
    if np.isnan(dense).any():
        raise InputError("scores holds NaN.")
    return dense


def _two_dimensional(name: str, values: Any) -> Any:
    matrix = values if issparse(values) else np.asarray(values)
    if matrix.ndim != 2:
        raise InputError(f"{name} must be documents × labels, but its shape is {matrix.shape}.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers, not {matrix.dtype}.")
    return matrix.astype(np.float64, copy=False)
