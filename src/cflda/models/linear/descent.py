"""Dual coordinate descent for linear SVMs (Hsieh et al., 2008), for 16 labels at once.

Each label minimises ½‖w‖² + ½·ridge·‖α‖² − Σα over 0 ≤ α ≤ limit, where w = Σ α_i·sign_i·x_i.
The hinge loss has limit = cost and no ridge; its square has ridge = 1 / (2·cost) and no limit.

`descend` runs to convergence. `sweep` is one rough pass, for a caller that can't afford that.
"""

from typing import Any

import numpy as np

from cflda.native.jit import inlined, kernel
from cflda.native.lanes import load, maximum, multiply_add, prefetch, spread, store, total, where
from cflda.native.random import derive_key

# A word's weights for this many labels fill one cache line.
LANES = 16
# A rough pass makes no step that would change every margin by less than this.
LEAST_CHANGE = 0.05
# To a rough pass the intercept's word is this small. At 1 it is as long as a whole document, so
# half of each step goes to the intercept, and the next documents have to take it back.
INTERCEPT_VALUE = 0.4

# A CSR matrix's `indptr`, `indices` and `data`. Each row ends with a 1, for the intercept.
Rows = tuple[np.ndarray, np.ndarray, np.ndarray]


@kernel(_nrt=False)
def descend(
    rows: Rows,
    squared_norms: np.ndarray,
    signs: np.ndarray,
    documents: np.ndarray,
    alpha: np.ndarray,
    weights: np.ndarray,
    limit: np.float32,
    ridge: np.float32,
    tolerance: float,
    max_passes: int,
    seed: int,
) -> tuple[int, bool]:
    """Improve `alpha` (documents × lanes) and `weights` (words × lanes).

    Returns the work done, in whole passes, and whether every projected gradient fell below
    `tolerance`. A lane whose signs are 0 is idle.
    `documents` lists those to train on, and is shuffled.
    """
    zero, one = spread(0.0, LANES), spread(1.0, LANES)
    n_active, shrink_beyond = len(documents), spread(np.inf, LANES)
    visits_left = max_passes * len(documents)
    while visits_left > 0:
        visits_left -= max(n_active, 1)
        whole_pass = n_active == len(documents)
        _shuffle(documents, n_active, derive_key(seed, visits_left))
        worst, place = zero, 0
        while place < n_active:
            i = documents[place]
            coming = _look_ahead(rows, signs, alpha, documents, place, n_active)
            sign, old = load(signs, i * LANES, LANES), load(alpha, i * LANES, LANES)
            gradient = sign * (_margin(rows, weights, i) - sign) + old * ridge
            new = maximum(old - gradient / (squared_norms[i] + ridge), zero)
            new = where(new < limit, new, limit)
            slope = maximum(gradient, zero - gradient)
            place += 1
            if total(where(new == old, zero, one)) > 0:
                store(alpha, i * LANES, new)
                worst = maximum(worst, where(new == old, zero, slope))
                _add(rows, weights, i, (new - old) * sign, coming)
            elif total(where(slope < shrink_beyond, one, zero)) == 0:
                # Every label holds this document firmly at a bound, so set it aside.
                place -= 1
                n_active -= 1
                documents[place], documents[n_active] = documents[n_active], i
        shrink_beyond = worst
        if total(where(worst < tolerance, zero, one)) == 0:
            if whole_pass:
                return max_passes - max(visits_left, 0) // len(documents), True
            n_active = len(documents)
    return max_passes, False


@kernel(_nrt=False)
def sweep(
    rows: Rows,
    squared_norms: np.ndarray,
    signs: np.ndarray,
    documents: np.ndarray,
    alpha: np.ndarray,
    weights: np.ndarray,
    ridge: np.float32,
    tolerance: float,
    key: int,
) -> tuple[int, bool]:
    """Visit each of `documents` once, for the squared hinge loss.

    Those that made a step are put first. Returns their number, and whether each step changed its
    document's margins by less than `tolerance`.
    """
    zero, one = spread(0.0, LANES), spread(1.0, LANES)
    shrinkage, intercepts = np.float32(1 - INTERCEPT_VALUE**2), (len(weights) - 1) * LANES
    _shuffle(documents, len(documents), key)
    worst, n_moved = zero, 0
    for place in range(len(documents)):
        i = documents[place]
        coming = _look_ahead(rows, signs, alpha, documents, place, len(documents))
        sign, old = load(signs, i * LANES, LANES), load(alpha, i * LANES, LANES)
        gradient = sign * (_margin(rows, weights, i) - sign) + old * ridge
        curvature = squared_norms[i] - shrinkage + ridge
        new = maximum(old - gradient / curvature, zero)
        change = maximum(new - old, old - new) * curvature
        if total(where(change < LEAST_CHANGE, zero, one)) > 0:
            store(alpha, i * LANES, new)
            worst, step = maximum(worst, change), (new - old) * sign
            _add(rows, weights, i, step, coming)
            store(weights, intercepts, load(weights, intercepts, LANES) - step * shrinkage)
            documents[place], documents[n_moved] = documents[n_moved], i
            n_moved += 1
    return n_moved, total(where(worst < tolerance, zero, one)) == 0


@kernel()
def margins_of(rows: Rows, weights: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """Documents × lanes."""
    margins = np.empty((len(documents), LANES), np.float32)
    for place, i in enumerate(documents):
        store(margins, place * LANES, _margin(rows, weights, i))
    return margins


@inlined()
def _look_ahead(
    rows: Rows, signs: np.ndarray, alpha: np.ndarray, documents: np.ndarray, place: int, count: int
) -> int:
    """The next document. The one after it is fetched, or most time would go in waiting for it."""
    indptr, words, values = rows
    later = documents[min(place + 2, count - 1)]
    prefetch(signs, later * LANES)
    prefetch(alpha, later * LANES)
    for entry in range(indptr[later], indptr[later + 1], np.uint64(LANES)):
        prefetch(words, entry)
        prefetch(values, entry)
    return documents[min(place + 1, count - 1)]


@inlined()
def _margin(rows: Rows, weights: np.ndarray, i: int) -> Any:
    """w·x_i. Two sums take turns, so that an addition doesn't wait for the one before it."""
    indptr, words, values = rows
    this = other = spread(0.0, LANES)
    for entry in range(indptr[i], indptr[i + 1]):
        row = load(weights, words[entry] * LANES, LANES)
        this, other = other, multiply_add(row, values[entry], this)
    return this + other


@inlined()
def _add(rows: Rows, weights: np.ndarray, i: int, step: Any, coming: int) -> None:
    """w += step·x_i. These weights are in the cache, so the `coming` document's are fetched."""
    indptr, words, values = rows
    distance, last = indptr[coming] - indptr[i], indptr[coming + 1] - np.uint64(1)
    for entry in range(indptr[i], indptr[i + 1]):
        prefetch(weights, words[min(entry + distance, last)] * LANES)
        at = words[entry] * LANES
        store(weights, at, multiply_add(step, values[entry], load(weights, at, LANES)))


@kernel(_nrt=False)
def _shuffle(items: np.ndarray, count: int, key: int) -> None:
    """Fisher–Yates on the first `count` items."""
    for last in range(count - 1, 0, -1):
        other = (derive_key(key, last) >> 32) * (last + 1) >> 31
        items[last], items[other] = items[other], items[last]
