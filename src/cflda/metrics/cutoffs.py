"""From scores (documents × labels) to label sets (a boolean array of the same shape).

A tie goes to the earlier document or label, so one set of scores has one result on any machine.
"""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix

from cflda.errors import InputError
from cflda.metrics.matrices import label_matrix, score_matrix


def proportional(scores: ArrayLike, train_Y: ArrayLike) -> np.ndarray:
    """Give each label to its ⌈documents × training frequency⌉ best documents (Rubin et al.).

    >>> proportional([[0.9], [0.2], [0.5]], train_Y=[[1], [0]]).ravel().tolist()
    [True, False, True]
    """
    values, train = _with_training(scores, train_Y)
    # In whole numbers: the ceiling of a float product can be one too high.
    quotas = -(-train.getnnz(axis=0).astype(np.int64) * values.shape[0] // train.shape[0])
    return np.ascontiguousarray(_best_in_rows(values.T, quotas).T)


def global_cut(scores: ArrayLike, train_Y: ArrayLike) -> np.ndarray:
    """Give the best documents × training cardinality of all pairs, to the nearest whole number.

    >>> global_cut([[0.9, 0.8], [0.2, 0.5]], train_Y=[[1, 0]]).tolist()
    [[True, True], [False, False]]
    """
    values, train = _with_training(scores, train_Y)
    quota = (2 * train.nnz * values.shape[0] + train.shape[0]) // (2 * train.shape[0])
    return _best_in_rows(values.reshape(1, values.size), np.array([quota])).reshape(values.shape)


def top_k(scores: ArrayLike, k: int) -> np.ndarray:
    """Give each document its `k` best labels, or all of them if there are fewer."""
    if not isinstance(k, Integral) or isinstance(k, bool) or k < 0:
        raise InputError(f"k must be a whole number of at least 0, not {k!r}.")
    values = score_matrix(scores)
    return _best_in_rows(values, np.full(len(values), k))


def true_count(scores: ArrayLike, true_Y: ArrayLike) -> np.ndarray:
    """Give each document as many labels as it really has. This reads the true labels."""
    values, true = score_matrix(scores), label_matrix("true_Y", true_Y)
    if true.shape != values.shape:
        raise InputError(f"scores has the shape {values.shape}, but true_Y has {true.shape}.")
    return _best_in_rows(values, true.getnnz(axis=1))


def _with_training(scores: ArrayLike, train_Y: ArrayLike) -> tuple[np.ndarray, csr_matrix]:
    values, train = score_matrix(scores), label_matrix("train_Y", train_Y)
    if train.shape[1] != values.shape[1]:
        raise InputError(f"scores has {values.shape[1]} labels, but train_Y has {train.shape[1]}.")
    if train.shape[0] == 0:
        raise InputError("train_Y has no documents.")
    return values, train


def _best_in_rows(values: np.ndarray, quotas: np.ndarray) -> np.ndarray:
    """All that is above a row's lowest chosen value, and the earliest of those that equal it."""
    if not values.size:
        return np.zeros(values.shape, dtype=bool)
    values = np.ascontiguousarray(values)
    places = (values.shape[1] - quotas[:, None]).clip(0, values.shape[1] - 1)
    lowest = np.take_along_axis(np.sort(values, axis=1), places, axis=1)
    above, equal = values > lowest, values == lowest
    n_left = quotas - np.count_nonzero(above, axis=1)
    crowded = np.count_nonzero(equal, axis=1) > n_left
    equal[crowded] &= equal[crowded].cumsum(axis=1) <= n_left[crowded, None]
    return above | equal


def best_cut(scores: np.ndarray, truth: np.ndarray, n_true: int | None = None) -> float:
    """The cut on non-negative scores with the highest Micro-F1, midway between two of them.

    `n_true` counts the true pairs, if some have no score.
    """
    order = np.argsort(-scores, axis=None)
    ranked = scores.ravel()[order]
    below = np.append(ranked[1:], 0.0)
    hits = np.cumsum(truth.ravel()[order])
    f1 = 2 * hits / (np.arange(1, len(hits) + 1) + (n_true or hits[-1]))
    best = np.where(ranked > below, f1, -1).argmax()  # a cut can't part equal scores
    return float(ranked[best] + below[best]) / 2


def squeezed(margin: float) -> float:
    """Any number on a scale from 0 to 1, on which 0 becomes 0.5."""
    return (1 + margin / (1 + abs(margin))) / 2
