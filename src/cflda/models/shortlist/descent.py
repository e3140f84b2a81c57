"""One sparse SVM for each label, on its own documents and those that shortlisted it.

This is the dual coordinate descent of `linear.descent`, for the squared hinge loss.
"""

import numpy as np

from cflda.models.shortlist.proposal import Table
from cflda.native.jit import kernel
from cflda.native.lanes import prefetch
from cflda.native.random import derive_key

# A document is asked for this many before its turn.
LOOK_AHEAD = 8


@kernel()
def train_labels(
    documents: Table,
    n_columns: int,
    pairs: Table,
    start: int,
    stop: int,
    settings: tuple[float, float, int, float],
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For labels `start` to `stop`: each one's number of weights, their columns and values, and
    the intercepts.

    `pairs` is labels × documents, with 1 for a true pair and −1 for another. `settings` are the
    cost, the tolerance, the most passes, and the least weight that is kept.
    """
    starts, words, values = documents
    cost, tolerance, most_passes, least = settings
    ridge = np.float32(0.5 / cost)
    sizes, intercepts = np.zeros(stop - start, np.int64), np.zeros(stop - start, np.float32)
    columns, weights, n_kept = np.empty(0, np.int32), np.empty(0, np.float32), 0
    local = np.full(n_columns, -1, np.int32)
    for label in range(start, stop):
        rows = pairs[1][pairs[0][label] : pairs[0][label + 1]]
        signs = pairs[2][pairs[0][label] : pairs[0][label + 1]]
        # A copy with the label's own column numbers stays in the cache through the passes.
        ends = np.zeros(len(rows) + 1, np.uint32)
        for i, row in enumerate(rows):
            ends[i + 1] = ends[i] + starts[row + 1] - starts[row]
        own_words, own_values = np.empty(ends[-1], np.uint32), np.empty(ends[-1], np.float32)
        used, n_used, at = np.empty(ends[-1], np.int32), 0, 0
        steps = np.empty(len(rows), np.float32)
        for i, row in enumerate(rows):
            coming = starts[rows[min(i + LOOK_AHEAD, len(rows) - 1)]]
            prefetch(words, coming)
            prefetch(values, coming)
            squares = np.float32(1) + ridge
            for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
                word = np.uintp(words[entry])
                if local[word] < 0:
                    local[word], used[n_used] = n_used, word
                    n_used += 1
                own_words[at], own_values[at] = local[word], values[entry]
                squares += values[entry] * values[entry]
                at += 1
            steps[i] = 1 / squares
        own = np.zeros(n_used, np.float32)
        problem = (ends, own_words, own_values)
        key = derive_key(seed, label)
        intercept = _descend(problem, signs, steps, ridge, tolerance, most_passes, key, own)
        intercepts[label - start] = intercept
        if n_kept + n_used > len(columns):
            columns = np.concatenate((columns, np.empty(len(columns) + n_used, np.int32)))
            weights = np.concatenate((weights, np.empty(len(weights) + n_used, np.float32)))
        for i in range(n_used):
            local[used[i]] = -1
            if abs(own[i]) > least:
                columns[n_kept], weights[n_kept] = used[i], own[i]
                n_kept += 1
                sizes[label - start] += 1
    return sizes, columns[:n_kept].copy(), weights[:n_kept].copy(), intercepts


@kernel()
def _descend(
    problem: Table,
    signs: np.ndarray,
    steps: np.ndarray,
    ridge: np.float32,
    tolerance: float,
    most_passes: int,
    key: int,
    weights: np.ndarray,
) -> np.float32:
    """Fill `weights` and return the intercept."""
    ends, words, values = problem
    alpha, order = np.zeros(len(signs), np.float32), np.arange(len(signs)).astype(np.uint32)
    intercept = np.float32(0)
    for number in range(most_passes):
        pass_key = derive_key(key, number)
        for last in range(len(order) - 1, 0, -1):
            other = (derive_key(pass_key, last) >> 32) * (last + 1) >> 31
            order[last], order[other] = order[other], order[last]
        worst = np.float32(0)
        for i in order:
            margin, sign = intercept, np.float32(signs[i])
            for entry in range(ends[i], ends[i + np.uint32(1)]):
                margin += weights[words[entry]] * values[entry]
            gradient = sign * margin - np.float32(1) + alpha[i] * ridge
            new = max(alpha[i] - gradient * steps[i], np.float32(0))
            if new != alpha[i]:
                change, alpha[i], worst = (new - alpha[i]) * sign, new, max(worst, abs(gradient))
                intercept += change
                for entry in range(ends[i], ends[i + np.uint32(1)]):
                    weights[words[entry]] += change * values[entry]
        if worst < tolerance:
            break
    return intercept


@kernel()
def shortlist_margins(
    documents: Table, weights: Table, intercepts: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """The margins of each document's sorted `labels`, from weights of columns × labels."""
    starts, words, values = documents
    rows, row_labels, row_weights = weights
    margins, place = np.zeros(labels.shape), np.full(len(intercepts), -1, np.int32)
    size = labels.shape[1]
    for d in range(len(labels)):
        for k in range(size):
            place[labels[d, k]], margins[d, k] = k, intercepts[labels[d, k]]
        for entry in range(starts[d], starts[d + 1]):
            first, stop = np.intp(rows[words[entry]]), np.intp(rows[words[entry] + 1])
            if stop - first < 16 * size:
                for cell in range(np.uintp(first), np.uintp(stop)):
                    found = place[np.uintp(row_labels[cell])]
                    if found >= 0:
                        margins[d, found] += values[entry] * row_weights[cell]
                continue
            for k in range(size):  # a common word's row is long, so it is searched
                first += np.searchsorted(row_labels[first:stop], labels[d, k])
                if first < stop and row_labels[first] == labels[d, k]:
                    margins[d, k] += values[entry] * row_weights[first]
        for k in range(size):
            place[labels[d, k]] = -1
    return margins
