"""The step that the deterministic kernels share."""

import numpy as np

from cflda.kernels.jit import inlined
from cflda.kernels.lanes import WIDTH, load, multiply_add, spread, store, total

# Rows that go through `share_out` together. `norms` needs this many spare places.
ROW_BLOCK = 4


@inlined()
def share_out(
    rows: np.ndarray,
    n_rows: int,
    amounts: np.ndarray,
    factors: np.ndarray,
    norms: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Split each row's amount over the columns in proportion to `row * factors`.

    Column c receives `factors[c] * shares[c]` in all. `norms[i]` becomes `row · factors`. A block
    of rows is used twice while it is in the cache, and shares its loads and stores.
    """
    width = rows.shape[1]
    for c in range(0, width, WIDTH):
        store(shares, c, spread(0.0, WIDTH))
    for i in range(0, n_rows, ROW_BLOCK):
        # Past the end, repeat the last row with an amount of 0.
        j, k, m = min(i + 1, n_rows - 1), min(i + 2, n_rows - 1), min(i + 3, n_rows - 1)
        dot_i = dot_j = dot_k = dot_m = spread(0.0, WIDTH)
        for c in range(0, width, WIDTH):
            factor = load(factors, c, WIDTH)
            dot_i = multiply_add(load(rows, i * width + c, WIDTH), factor, dot_i)
            dot_j = multiply_add(load(rows, j * width + c, WIDTH), factor, dot_j)
            dot_k = multiply_add(load(rows, k * width + c, WIDTH), factor, dot_k)
            dot_m = multiply_add(load(rows, m * width + c, WIDTH), factor, dot_m)
        norm_i, norm_j, norm_k, norm_m = total(dot_i), total(dot_j), total(dot_k), total(dot_m)
        norms[i], norms[i + 1], norms[i + 2], norms[i + 3] = norm_i, norm_j, norm_k, norm_m
        ratio_i = amounts[i] / norm_i
        ratio_j = amounts[j] / norm_j if j > i else np.float32(0)
        ratio_k = amounts[k] / norm_k if k > j else np.float32(0)
        ratio_m = amounts[m] / norm_m if m > k else np.float32(0)
        for c in range(0, width, WIDTH):
            share = multiply_add(load(rows, i * width + c, WIDTH), ratio_i, load(shares, c, WIDTH))
            share = multiply_add(load(rows, j * width + c, WIDTH), ratio_j, share)
            share = multiply_add(load(rows, k * width + c, WIDTH), ratio_k, share)
            store(shares, c, multiply_add(load(rows, m * width + c, WIDTH), ratio_m, share))
