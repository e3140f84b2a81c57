"""Two ways to draw from a categorical distribution that is the product of two vectors."""

from typing import Any

import numpy as np

from cflda.kernels.jit import inlined
from cflda.kernels.lanes import (
    WIDTH,
    last,
    load,
    multiply_add,
    running_total,
    spread,
    store,
    total,
)

# Test chains that advance together, one in each lane.
TEST_CHAINS = 16


@inlined()
def draw_in_chains(
    rows: np.ndarray,
    row: int,
    mass: np.ndarray,
    n_choices: int,
    uniforms: Any,
    weight: float,
    expected: np.ndarray,
) -> Any:
    """For each chain, draw c with probability proportional to `rows[row, c] * mass[c, chain]`.

    Unless `weight` is 0, `expected[c, chain]` gains `weight` times that probability. A running sum
    would wait on its own last addition, so the four quarters of the range advance side by side.
    """
    step = (n_choices + 3) // 4
    stride = step * TEST_CHAINS
    first = second = third = fourth = spread(0.0, TEST_CHAINS)
    for c in range(step):
        at = c * TEST_CHAINS
        first = multiply_add(_entry(rows, row, c), _chains(mass, at), first)
        second = multiply_add(_entry(rows, row, c + step), _chains(mass, at + stride), second)
        third = multiply_add(_entry(rows, row, c + 2 * step), _chains(mass, at + 2 * stride), third)
        fourth = multiply_add(
            _entry(rows, row, c + 3 * step), _chains(mass, at + 3 * stride), fourth
        )
    half = first + second
    norm = half + (third + fourth)

    # Each quarter starts at its cumulative sum less the target. The draw is the count of negatives.
    start = (0.0 - uniforms) * norm
    first, second, third, fourth = start, start + first, start + half, start + half + third
    drawn = spread(0, TEST_CHAINS)
    for c in range(step):
        at = c * TEST_CHAINS
        first = multiply_add(_entry(rows, row, c), _chains(mass, at), first)
        second = multiply_add(_entry(rows, row, c + step), _chains(mass, at + stride), second)
        third = multiply_add(_entry(rows, row, c + 2 * step), _chains(mass, at + 2 * stride), third)
        fourth = multiply_add(
            _entry(rows, row, c + 3 * step), _chains(mass, at + 3 * stride), fourth
        )
        drawn = drawn + (first < 0.0) + (second < 0.0) + (third < 0.0) + (fourth < 0.0)

    if weight > 0:
        scale = weight / norm
        for c in range(n_choices):
            at = c * TEST_CHAINS
            product = _entry(rows, row, c) * _chains(mass, at)
            store(expected, at, multiply_add(product, scale, _chains(expected, at)))
    return drawn


@inlined()
def draw_along_row(
    rows: np.ndarray,
    row_start: int,
    counts: np.ndarray,
    counts_start: int,
    prior: float,
    n_choices: int,
    uniform: float,
    cumulative: np.ndarray,
) -> int:
    """Draw one t with probability proportional to `row[t] * (counts[t] + prior)`.

    Each lane sums its own share of the choices, so their order is 0, 8, 16, ..., 1, 9, 17, ...
    """
    n_vectors = (n_choices + WIDTH - 1) // WIDTH
    sums = spread(0.0, WIDTH)
    for vector in range(n_vectors):
        at = vector * WIDTH
        mass = load(counts, counts_start + at, WIDTH) + prior
        sums += load(rows, row_start + at, WIDTH) * mass
        store(cumulative, at, sums)
    through = running_total(sums)
    target = last(through) * uniform - (through - sums)
    passed = spread(0, WIDTH)
    for vector in range(n_vectors):
        passed += load(cumulative, vector * WIDTH, WIDTH) < target
    rank = total(passed)
    lane = np.int64(np.uint32(rank) // np.uint32(n_vectors))
    # Rounding can step past the last choice, into the padding.
    return min((np.int64(rank) - lane * n_vectors) * WIDTH + lane, n_choices - 1)


@inlined()
def _entry(rows: np.ndarray, row: int, column: int) -> Any:
    return rows[np.uintp(row), np.uintp(column)]


@inlined()
def _chains(array: np.ndarray, at: int) -> Any:
    return load(array, at, TEST_CHAINS)
