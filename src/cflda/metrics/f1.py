"""Micro- and Macro-F1, Eqs. (21) to (23), of dense or sparse 0/1 matrices (documents × labels)."""

import numpy as np
from numpy.typing import ArrayLike

from cflda.errors import InputError
from cflda.metrics.matrices import label_matrix


def micro_f1(true: ArrayLike, predicted: ArrayLike) -> float:
    """F1 of all decisions together, Eq. (22). It is 0 if nothing is true or predicted.

    >>> micro_f1([[1, 0], [1, 1]], [[1, 0], [1, 0]])
    0.8
    """
    hits, totals = _counts(true, predicted)
    return float(2 * hits.sum() / max(totals.sum(), 1))


def macro_f1(true: ArrayLike, predicted: ArrayLike, empty: float = 0.0) -> float:
    """The mean of `label_f1` over all labels, Eq. (23). Mulan's convention is `empty=1`."""
    scores = label_f1(true, predicted, empty)
    return float(scores.mean()) if scores.size else 0.0


def label_f1(true: ArrayLike, predicted: ArrayLike, empty: float = 0.0) -> np.ndarray:
    """Each label's F1, Eq. (21). A label with no true and no predicted document scores `empty`."""
    hits, totals = _counts(true, predicted)
    return np.divide(2 * hits, totals, out=np.full(len(hits), float(empty)), where=totals > 0)


def _counts(true: ArrayLike, predicted: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """TP and 2·TP + FP + FN, for each label."""
    wanted, given = label_matrix("true", true), label_matrix("predicted", predicted)
    if wanted.shape != given.shape:
        raise InputError(f"true has the shape {wanted.shape}, but predicted has {given.shape}.")
    return wanted.multiply(given).getnnz(axis=0), wanted.getnnz(axis=0) + given.getnnz(axis=0)
