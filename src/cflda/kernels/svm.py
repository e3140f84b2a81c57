"""Dual coordinate descent for linear SVMs (Hsieh et al., 2008), for 16 labels at once.

Each label minimises ½‖w‖² + ½·ridge·‖α‖² − Σα over 0 ≤ α ≤ limit, where w = Σ α_i·sign_i·x_i.
The hinge loss has limit = cost and no ridge; its square has ridge = 1 / (2·cost) and no limit.
"""

import numpy as np

from cflda.kernels.jit import kernel
from cflda.kernels.svm_rows import LANES, add_to_rows, sum_rows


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
    step: np.ndarray,
    limit: np.float32,
    ridge: np.float32,
    tolerance: float,
    max_passes: int,
    seed: np.uint64,
) -> bool:
    """Improve `alpha` (documents × lanes) and `weights` (words × lanes); say if they converged.

    They have when no projected gradient exceeds `tolerance`. A lane whose signs are 0 is idle.
    `documents` lists those to train on, and is shuffled. `step` is room for one row.
    """
    zero, state = np.float32(0), seed
    n_active, shrink_beyond = len(documents), np.inf
    visits_left = max_passes * len(documents)
    while visits_left > 0:
        visits_left -= n_active
        whole_pass = n_active == len(documents)
        state = _shuffle(documents, n_active, state)
        worst, place = zero, 0
        while place < n_active:
            i = documents[place]
            sum_rows(step, weights, words, values, indptr[i], indptr[i + 1])
            reach = np.float32(1) / (squared_norms[i] + ridge)
            violation, slack = zero, np.float32(np.inf)
            for lane in range(LANES):
                sign, old = signs[i, lane], alpha[i, lane]
                gradient = sign * (step[lane] - sign) + ridge * old
                new = min(max(old - gradient * reach, zero), limit)
                alpha[i, lane] = new
                step[lane] = (new - old) * sign
                violation = max(violation, abs(gradient) if new != old else zero)
                slack = min(slack, abs(gradient) if sign != zero else slack)
            place += 1
            if violation > zero:
                add_to_rows(step, weights, words, values, indptr[i], indptr[i + 1])
                worst = max(worst, violation)
            elif slack > shrink_beyond:
                # Every label holds this document firmly at a bound, so set it aside.
                place -= 1
                n_active -= 1
                documents[place], documents[n_active] = documents[n_active], i
        shrink_beyond = worst
        if worst <= tolerance:
            if whole_pass:
                return True
            n_active = len(documents)
    return False


@kernel(_nrt=False)
def _shuffle(items: np.ndarray, count: int, state: np.uint64) -> np.uint64:
    """Fisher–Yates on the first `count` items, from the high bits of Knuth's 64-bit generator."""
    for last in range(count - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        other = ((state >> np.uint64(32)) * np.uint64(last + 1)) >> np.uint64(32)
        items[last], items[other] = items[other], items[last]
    return state
