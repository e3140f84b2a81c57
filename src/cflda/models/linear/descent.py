"""Dual coordinate descent for linear SVMs (Hsieh et al., 2008), for 16 labels at once.

Each label minimises ½‖w‖² + ½·ridge·‖α‖² − Σα over 0 ≤ α ≤ limit, where w = Σ α_i·sign_i·x_i.
The hinge loss has limit = cost and no ridge; its square has ridge = 1 / (2·cost) and no limit.
"""

import numpy as np

from cflda.native.jit import kernel
from cflda.native.lanes import load, maximum, multiply_add, prefetch, spread, store, total, where
from cflda.native.random import derive_key

# A word's weights for this many labels fill one cache line.
LANES = 16
# The weights of so many words fill a core's own cache, of about 1 MB.
CACHED_WORDS = 2**14


@kernel(_nrt=False)
def descend(
    indptr: np.ndarray,
    words: np.ndarray,
    values: np.ndarray,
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
            start, stop = indptr[i], indptr[i + 1]
            # In a shuffled order, nearly all the time would go in waiting for memory.
            coming = documents[min(place + 1, n_active - 1)]
            later = documents[min(place + 2, n_active - 1)]
            prefetch(signs, later * LANES)
            prefetch(alpha, later * LANES)
            for entry in range(indptr[later], indptr[later + 1], np.uint64(LANES)):
                prefetch(words, entry)
                prefetch(values, entry)
            if len(weights) > CACHED_WORDS:
                for entry in range(indptr[coming], indptr[coming + 1]):
                    prefetch(weights, words[entry] * LANES)
            # Two sums take turns, so that an addition doesn't wait for the one before it.
            this = other = zero
            for entry in range(start, stop):
                row = load(weights, words[entry] * LANES, LANES)
                this, other = other, multiply_add(row, values[entry], this)
            sign, old = load(signs, i * LANES, LANES), load(alpha, i * LANES, LANES)
            gradient = sign * (this + other - sign) + old * ridge
            new = maximum(old - gradient / (squared_norms[i] + ridge), zero)
            new = where(new < limit, new, limit)
            slope = maximum(gradient, zero - gradient)
            place += 1
            if total(where(new == old, zero, one)) > 0:
                store(alpha, i * LANES, new)
                worst = maximum(worst, where(new == old, zero, slope))
                step = (new - old) * sign
                for entry in range(start, stop):
                    at = words[entry] * LANES
                    store(weights, at, multiply_add(step, values[entry], load(weights, at, LANES)))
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
def _shuffle(items: np.ndarray, count: int, key: int) -> None:
    """Fisher–Yates on the first `count` items."""
    for last in range(count - 1, 0, -1):
        other = (derive_key(key, last) >> 32) * (last + 1) >> 31
        items[last], items[other] = items[other], items[last]
