"""Margins straight from counts: weighing, scaling to unit length and the product, in one pass."""

import numpy as np

from cflda.native.jit import inlined, kernel
from cflda.native.lanes import prefetch

# A column's weights are asked for this many columns before its turn.
LOOK_AHEAD = 8


@kernel()
def dense_margins(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    column_weights: np.ndarray,
    weights: np.ndarray,
    intercepts: np.ndarray,
) -> np.ndarray:
    """Documents × labels, from `weights` of columns × labels."""
    margins = np.zeros((len(starts) - 1, len(intercepts)))
    for d in range(len(margins)):
        largest, length = _scale(starts, columns, counts, column_weights, d)
        margin = margins[d]
        for entry in range(starts[d], starts[d + 1]):
            if column_weights[columns[entry]]:
                value = counts[entry] / largest * column_weights[columns[entry]] / length
                row = weights[columns[entry]]
                for label in range(len(margin)):
                    margin[label] += value * row[label]
        margin += intercepts
    return margins


@kernel()
def sparse_margins(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    column_weights: np.ndarray,
    table: tuple[np.ndarray, np.ndarray, np.ndarray],
    intercepts: np.ndarray,
) -> np.ndarray:
    """The same from the `indptr`, `indices` and `data` of sparse weights."""
    rows, labels, weights = table
    margins = np.zeros((len(starts) - 1, len(intercepts)))
    for d in range(len(margins)):
        for entry in range(starts[d], starts[d + 1]):
            prefetch(rows, columns[entry])
            prefetch(column_weights, columns[entry])
        largest, length = _scale(starts, columns, counts, column_weights, d)
        margin = margins[d]
        for entry in range(starts[d], starts[d + 1]):
            column, coming = columns[entry], columns[min(entry + LOOK_AHEAD, len(columns) - 1)]
            for cell in range(rows[coming], rows[coming + 1] + 15, 16):  # each of its cache lines
                prefetch(labels, cell)
                prefetch(weights, cell)
            if column_weights[column]:
                value = counts[entry] / largest * column_weights[column] / length
                for cell in range(np.uintp(rows[column]), np.uintp(rows[column + 1])):
                    margin[np.uintp(labels[cell])] += value * weights[cell]
        margin += intercepts
    return margins


@inlined()
def _scale(
    starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, column_weights: np.ndarray, d: int
) -> tuple[float, float]:
    """As in `weigh_words`: the largest count, and the length once that is 1."""
    largest = squares = 0.0
    for entry in range(starts[d], starts[d + 1]):
        if column_weights[columns[entry]]:
            largest = max(largest, counts[entry])
    for entry in range(starts[d], starts[d + 1]):
        if column_weights[columns[entry]]:
            squares += (counts[entry] / largest * column_weights[columns[entry]]) ** 2
    return largest, np.sqrt(squares)
