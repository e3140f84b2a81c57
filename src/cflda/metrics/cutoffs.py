"""From scores (documents × labels) to label sets (a boolean array of the same shape).

A tie goes to the earlier document or label, so one set of scores has one result on any machine.
"""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from cflda.errors import InputError
from cflda.metrics.matrices import label_matrix, score_matrix


def proportional(scores: ArrayLike, train_Y: ArrayLike) -> np.ndarray:
    """Give each label to its ⌈documents × training frequency⌉ best documents (Rubin et al.).

    >>> proportional([[0.9], [0.2], [0.5]], train_Y=[[1], [0]]).ravel().tolist()
    [True, False, True]
    """
    values, train = score_matrix(scores), label_matrix("train_Y", train_Y)
    if train.shape[1] != values.shape[1]:
        raise InputError(f"scores has {values.shape[1]} labels, but train_Y has {train.shape[1]}.")
    if train.shape[0] == 0:
        raise InputError("train_Y has no documents.")
    # In whole numbers: the ceiling of a float product can be one too high.
    quotas = -(-train.getnnz(axis=0).astype(np.int64) * values.shape[0] // train.shape[0])
    return np.ascontiguousarray(_best_in_rows(values.T, quotas).T)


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


def _best_in_rows(values: np.ndarray, quotas: np.ndarray) -> np.ndarray:
    order = np.argsort(-values, axis=1, kind="stable")
    chosen = np.zeros(values.shape, dtype=bool)
    np.put_along_axis(chosen, order, np.arange(values.shape[1]) < quotas[:, None], axis=1)
    return chosen
