"""Margins straight from counts: weighing, scaling to unit length and the product, in one pass."""

import numpy as np

from cflda.native.jit import inlined, kernel
from cflda.native.lanes import prefetch

# A column's weights are asked for this many columns before its turn.
LOOK_AHEAD = 8
FILLED_FROM = 0.2  # of the labels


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
    """The same from sparse weights, as `filled_rows` gives them."""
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
            if rows[coming + 1] - rows[coming] == len(margin):
                for cell in range(rows[coming], rows[coming + 1] + 15, 16):  # each cache line
                    prefetch(weights, cell)
            else:
                prefetch(labels, rows[coming])
                prefetch(weights, rows[coming])
            start, stop = np.uintp(rows[column]), np.uintp(rows[column + 1])
            if start == stop or not column_weights[column]:
                continue
            value = counts[entry] / largest * column_weights[column] / length
            if stop - start == len(margin):
                for label in range(np.uintp(len(margin))):
                    margin[label] += value * weights[start + label]
            else:
                for cell in range(start, stop):
                    margin[np.uintp(labels[cell])] += value * weights[cell]
        margin += intercepts
    return margins


@kernel()
def filled_rows(
    rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, n_labels: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """CSR arrays in which the fuller rows have every label in order, and so add up as vectors."""
    ends = np.zeros(len(rows), np.int32)
    for row in range(len(rows) - 1):
        size = rows[row + 1] - rows[row]
        ends[row + 1] = ends[row] + (n_labels if size >= FILLED_FROM * n_labels else size)
    new_labels, new_weights = np.zeros(ends[-1], np.int32), np.zeros(ends[-1], np.float32)
    for row in range(len(rows) - 1):
        is_filled = ends[row + 1] - ends[row] == n_labels
        for cell in range(rows[row], rows[row + 1]):
            place = ends[row] + (labels[cell] if is_filled else cell - rows[row])
            new_labels[place] = labels[cell]
            new_weights[place] += weights[cell]
    return ends, new_labels, new_weights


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
