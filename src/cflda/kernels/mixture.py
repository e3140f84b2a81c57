"""The step that the deterministic kernels share."""

import numpy as np

from cflda.kernels.jit import inlined
from cflda.kernels.lanes import WIDTH, four_totals, load, multiply_add, spread, store

# Rows that are used twice while they are in the cache.
TILE = 32


@inlined()
def share_out(
    rows: np.ndarray,
    n_rows: int,
    amounts: np.ndarray,
    factors: np.ndarray,
    ratios: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Split each row's amount over the columns in proportion to `row * factors`.

    Column c receives `factors[c] * shares[c]` in all. `ratios` is room for one tile. `amounts` is
    read in whole vectors.
    """
    for c in range(0, rows.shape[1], WIDTH):
        store(shares, c, spread(0.0, WIDTH))
    for start in range(0, n_rows, TILE):
        size = min(TILE, n_rows - start)
        _dot_rows(rows, start, size, factors, ratios)
        for i in range(0, size, WIDTH):
            store(ratios, i, load(amounts, start + i, WIDTH) / load(ratios, i, WIDTH))
        _add_rows(rows, start, size, ratios, shares)


@inlined()
def _dot_rows(
    rows: np.ndarray, start: int, size: int, factors: np.ndarray, dots: np.ndarray
) -> None:
    """Four rows at a time share each load of the factors. Past the end, the last row repeats."""
    width = rows.shape[1]
    last = (start + size - 1) * width
    for i in range(0, size, 4):
        a = (start + i) * width
        b, c, d = min(a + width, last), min(a + 2 * width, last), min(a + 3 * width, last)
        first = second = third = fourth = spread(0.0, WIDTH)
        for at in range(0, width, WIDTH):
            factor = load(factors, at, WIDTH)
            first = multiply_add(load(rows, a + at, WIDTH), factor, first)
            second = multiply_add(load(rows, b + at, WIDTH), factor, second)
            third = multiply_add(load(rows, c + at, WIDTH), factor, third)
            fourth = multiply_add(load(rows, d + at, WIDTH), factor, fourth)
        store(dots, i, four_totals(first, second, third, fourth))


@inlined()
def _add_rows(
    rows: np.ndarray, start: int, size: int, ratios: np.ndarray, sums: np.ndarray
) -> None:
    """Four vectors of columns at a time stay in registers. Past the end, the last one repeats."""
    width = rows.shape[1]
    last = width - WIDTH
    for a in range(0, width, 4 * WIDTH):
        b, c, d = min(a + WIDTH, last), min(a + 2 * WIDTH, last), min(a + 3 * WIDTH, last)
        first, second = load(sums, a, WIDTH), load(sums, b, WIDTH)
        third, fourth = load(sums, c, WIDTH), load(sums, d, WIDTH)
        for i in range(size):
            row, ratio = (start + i) * width, ratios[i]
            first = multiply_add(load(rows, row + a, WIDTH), ratio, first)
            second = multiply_add(load(rows, row + b, WIDTH), ratio, second)
            third = multiply_add(load(rows, row + c, WIDTH), ratio, third)
            fourth = multiply_add(load(rows, row + d, WIDTH), ratio, fourth)
        store(sums, a, first)
        store(sums, b, second)
        store(sums, c, third)
        store(sums, d, fourth)
