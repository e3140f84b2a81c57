"""Two ways to draw from a categorical distribution that is the product of two vectors."""

from typing import Any

import numpy as np

from cflda.kernels.jit import inlined
from cflda.kernels.lanes import (
    WIDTH,
    count_true,
    fold,
    last,
    load,
    multiply_add,
    running_total,
    spread,
    store,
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
    kept: bool,
    weights: Any,
    expected: np.ndarray,
) -> Any:
    """For each chain, draw c with probability proportional to `rows[row, c] * mass[c, chain]`.

    If `kept`, the row `expected[c]` gains those probabilities times `weights` in all. A running sum
    would wait on its own last addition, so the four quarters of the range advance side by side.
    """
    step = (n_choices + 3) // 4
    first = second = third = fourth = spread(0.0, TEST_CHAINS)
    for c in range(step):
        first = multiply_add(_entry(rows, row, c), _chains(mass, c), first)
        second = multiply_add(_entry(rows, row, c + step), _chains(mass, c + step), second)
        third = multiply_add(_entry(rows, row, c + 2 * step), _chains(mass, c + 2 * step), third)
        fourth = multiply_add(_entry(rows, row, c + 3 * step), _chains(mass, c + 3 * step), fourth)
    half = first + second
    norm = half + (third + fourth)

    # Each quarter starts at its cumulative sum less the target. The draw is the count of negatives.
    start = (0.0 - uniforms) * norm
    first, second, third, fourth = start, start + first, start + half, start + half + third
    drawn, scale = spread(0, TEST_CHAINS), weights / norm
    for c in range(step):
        first = _pass_over(rows, row, c, mass, first, kept, scale, expected)
        second = _pass_over(rows, row, c + step, mass, second, kept, scale, expected)
        third = _pass_over(rows, row, c + 2 * step, mass, third, kept, scale, expected)
        fourth = _pass_over(rows, row, c + 3 * step, mass, fourth, kept, scale, expected)
        drawn = drawn + (first < 0.0) + (second < 0.0) + (third < 0.0) + (fourth < 0.0)
    return drawn


@inlined()
def accumulate_row(
    row: np.ndarray, counts: np.ndarray, prior: float, cumulative: np.ndarray
) -> None:
    """Prepare a draw of t in proportion to `row[t] * (counts[t] + prior)`.

    Each lane sums its own share of the choices: 0, 8, 16, ... in the first.
    """
    sums = spread(0.0, WIDTH)
    for at in range(0, len(row), WIDTH):
        sums = multiply_add(load(row, at, WIDTH), load(counts, at, WIDTH) + prior, sums)
        store(cumulative, at, sums)


@inlined()
def accumulate_rows(
    rows: np.ndarray,
    row_starts: np.ndarray,
    counts: np.ndarray,
    prior: float,
    cumulative: np.ndarray,
) -> None:
    """`accumulate_row` for each row of `counts`, four at a time so that no sum waits on itself."""
    width = counts.shape[1]
    for i in range(0, len(counts), 4):
        a, b, c, d = row_starts[i], row_starts[i + 1], row_starts[i + 2], row_starts[i + 3]
        first = second = third = fourth = spread(0.0, WIDTH)
        for t in range(0, width, WIDTH):
            at = i * width + t
            first = _accumulate(rows, a + t, counts, at, prior, first, cumulative)
            second = _accumulate(rows, b + t, counts, at + width, prior, second, cumulative)
            third = _accumulate(rows, c + t, counts, at + 2 * width, prior, third, cumulative)
            fourth = _accumulate(rows, d + t, counts, at + 3 * width, prior, fourth, cumulative)


@inlined()
def draw_from_rows(
    cumulative: np.ndarray,
    n_choices: int,
    targets: np.ndarray,
    scratch: np.ndarray,
    drawn: np.ndarray,
) -> None:
    """Draw once from each accumulated row: first a lane, then by bisection a choice within it.

    `targets` comes in holding a uniform number for each row. Nothing branches on a draw.
    """
    n_rows, width = cumulative.shape
    for i in range(n_rows):
        sums = load(cumulative, (i + 1) * width - WIDTH, WIDTH)
        through = running_total(sums)
        target = last(through) * targets[i]
        lane = min(count_true(through < target), WIDTH - 1)
        store(scratch, i * WIDTH, target - (through - sums))
        drawn[i] = lane
    for i in range(n_rows):
        targets[i] = scratch[i, drawn[i]]
    n_left = width // WIDTH
    while n_left > 1:
        step = n_left // 2 * WIDTH
        n_left -= n_left // 2
        for i in range(n_rows):
            drawn[i] += step * (cumulative[i, np.uintp(drawn[i] + step - WIDTH)] < targets[i])
    for i in range(n_rows):
        drawn[i] = min(drawn[i], n_choices - 1)  # rounding can step into the padding


@inlined()
def _accumulate(
    rows: np.ndarray,
    row_at: int,
    counts: np.ndarray,
    at: int,
    prior: float,
    sums: Any,
    cumulative: np.ndarray,
) -> Any:
    sums = multiply_add(load(rows, row_at, WIDTH), load(counts, at, WIDTH) + prior, sums)
    store(cumulative, at, sums)
    return sums


@inlined()
def _pass_over(
    rows: np.ndarray,
    row: int,
    c: int,
    mass: np.ndarray,
    running: Any,
    kept: bool,
    scale: Any,
    expected: np.ndarray,
) -> Any:
    entry, masses = _entry(rows, row, c), _chains(mass, c)
    if kept:
        at = c * WIDTH
        store(expected, at, multiply_add(fold(masses * scale), entry, load(expected, at, WIDTH)))
    return multiply_add(entry, masses, running)


@inlined()
def _entry(rows: np.ndarray, row: int, column: int) -> Any:
    return rows[np.uintp(row), np.uintp(column)]


@inlined()
def _chains(array: np.ndarray, c: int) -> Any:
    return load(array, c * TEST_CHAINS, TEST_CHAINS)
