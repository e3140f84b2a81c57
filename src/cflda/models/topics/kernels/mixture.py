"""The steps that the deterministic kernels share: mixing rows, and sharing amounts out by them.

Each takes the eight rows from `start`, so a matrix has a multiple of eight. Eight sums in flight
keep the CPU from waiting on any one of them.
"""

from typing import Any

import numpy as np

from cflda.native.jit import inlined, keep_loops_rolled
from cflda.native.lanes import WIDTH, four_totals, join, load, maximum, multiply_add, spread, store

# Below any real row's dot product. It gives a row of padding the ratio 0, not 0 / 0.
SMALLEST_DOT = 1e-37


@inlined()
def dot_rows(rows: np.ndarray, start: int, factors: np.ndarray) -> Any:
    """`rows @ factors`, with one row in each lane."""
    keep_loops_rolled()
    width, zeros = rows.shape[1], spread(0.0, WIDTH)
    low = high = (zeros, zeros, zeros, zeros)
    for c in range(0, width, WIDTH):
        factor = load(factors, c, WIDTH)
        low = _dot_four(rows, start * width + c, factor, low)
        high = _dot_four(rows, (start + 4) * width + c, factor, high)
    return join(four_totals(*low), four_totals(*high))


@inlined()
def set_ratios(amounts: np.ndarray, start: int, dots: Any, ratios: np.ndarray) -> None:
    """Each row's amount over its dot product. A row of padding must have the amount 0."""
    store(ratios, start, load(amounts, start, WIDTH) / maximum(dots, SMALLEST_DOT))


@inlined()
def add_rows(rows: np.ndarray, start: int, ratios: np.ndarray, shares: np.ndarray) -> None:
    """`shares += ratios @ rows`. Of the amounts, column c then has `factors[c] * shares[c]`."""
    keep_loops_rolled()
    width, by = rows.shape[1], ratios[start:]
    low, high = (by[0], by[1], by[2], by[3]), (by[4], by[5], by[6], by[7])
    for c in range(0, width, WIDTH):
        share = _add_four(rows, start * width + c, low, load(shares, c, WIDTH))
        store(shares, c, _add_four(rows, (start + 4) * width + c, high, share))


@inlined()
def _dot_four(rows: np.ndarray, at: int, factor: Any, sums: Any) -> Any:
    width = rows.shape[1]
    return (
        multiply_add(load(rows, at, WIDTH), factor, sums[0]),
        multiply_add(load(rows, at + width, WIDTH), factor, sums[1]),
        multiply_add(load(rows, at + 2 * width, WIDTH), factor, sums[2]),
        multiply_add(load(rows, at + 3 * width, WIDTH), factor, sums[3]),
    )


@inlined()
def _add_four(rows: np.ndarray, at: int, ratios: Any, share: Any) -> Any:
    width = rows.shape[1]
    share = multiply_add(load(rows, at, WIDTH), ratios[0], share)
    share = multiply_add(load(rows, at + width, WIDTH), ratios[1], share)
    share = multiply_add(load(rows, at + 2 * width, WIDTH), ratios[2], share)
    return multiply_add(load(rows, at + 3 * width, WIDTH), ratios[3], share)
