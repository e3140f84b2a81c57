"""A sweep over a test document's labels z in sixteen chains: Eqs. (12) and (17).

A token takes the label at which the running sum of φ_c,w × (SN_d,c + α_d,c) passes a uniform share
of its total. The two sweeps find that same label, and differ in cost alone. The first sweep of a
chain places each token given those before it.
"""

from typing import Any, NamedTuple

import numpy as np

from cflda.native.jit import inlined
from cflda.native.lanes import (
    WIDTH,
    as_bits,
    fold,
    join,
    lane_numbers,
    load,
    maximum,
    minimum,
    multiply_add,
    sign_bits,
    spread,
    store,
    total,
    where,
)
from cflda.native.random import uniform
from cflda.native.tiles import CHAINS, TILE, add_at, columns, fetch, find_blocks, pass_over

# Up to here, two passes over all labels cost less than looking into a block.
FEW_LABELS = 48
# As a share of the total: more than two orders of adding FEW_LABELS odds in float32 can differ by.
ROUNDING = 2.0**-17


class Sweep(NamedTuple):
    """One sweep of one document."""

    n_tokens: int
    placed: bool  # whether an earlier sweep has placed the tokens
    kept: bool  # whether the conditional probabilities count toward θ
    key: int


class LabelLevel(NamedTuple):
    """The chains' state in Eqs. (12) and (17), and working space. All are flat."""

    n_labels: int
    floor: float  # the least α_d,c
    drawn: np.ndarray  # uint32 tokens × chains: z, which is also c′
    alpha: np.ndarray  # in tiles: α_d,c
    tiles: np.ndarray  # in tiles: SN_d,c + α_d,c
    masses: np.ndarray  # labels × chains: the same
    shares: np.ndarray  # by chain: 1 if it was asked for, and else 0
    expected: np.ndarray  # by label: the weighted conditionals of a kept sweep
    sums: np.ndarray  # labels × chains
    starts: np.ndarray  # uint32 2 × chains


@inlined()
def _locate(labels: Any, starts: np.ndarray) -> None:
    """Write where each chain's label is in the tiles, and then where it is in `masses`."""
    chains = lane_numbers(labels)
    store(starts, 0, (labels >> 3) * (TILE - WIDTH) + labels + chains * WIDTH)
    store(starts, CHAINS, labels * CHAINS + chains)


@inlined(always=False)
def recount(level: LabelLevel, weights: np.ndarray, n_tokens: int) -> None:
    """Count afresh before each sweep, so that rounding errors don't build up."""
    for at in range(0, len(level.tiles), TILE):
        store(level.tiles, at, load(level.alpha, at, TILE))
    for n in range(n_tokens):
        _locate(load(level.drawn, n * CHAINS, CHAINS), level.starts)
        add_at(level.tiles, level.starts, weights[n], None, None, None)
    store(level.starts, 0, lane_numbers(spread(0, CHAINS)) * WIDTH)
    for at in range(0, len(level.tiles), TILE):
        vectors = columns(fetch(level.tiles, level.starts, at))
        for i in range(WIDTH):
            store(level.masses, at + i * CHAINS, vectors[i])


@inlined(always=False)
def sweep_few_labels(
    level: LabelLevel, rows: np.ndarray, row_starts: np.ndarray, weights: np.ndarray, sweep: Sweep
) -> None:
    """One pass sums blocks of four labels. In a second, each chain keeps the odds of its block."""
    n_labels, masses, starts = level.n_labels, level.masses, level.starts
    before = level.tiles  # free until the next recount
    zeros = spread(0.0, CHAINS)
    chains = lane_numbers(zeros)
    for c in range(n_labels):
        store(level.sums, c * CHAINS, zeros)
    for n in range(sweep.n_tokens):
        row, weight = row_starts[n], weights[n]
        if sweep.placed:
            store(starts, 0, load(level.drawn, n * CHAINS, CHAINS) * CHAINS + chains)
            add_at(masses, starts, -weight, level.floor, None, None)
        share, norm = uniform(sweep.key, n * CHAINS, zeros), zeros
        for c in range(0, n_labels, 4):
            store(before, c * CHAINS, norm)
            norm += _dot_four(masses, c * CHAINS, rows, row + c)
        target, new = norm * share, spread(0, CHAINS)
        scale = load(level.shares, 0, CHAINS) * weight / norm if sweep.kept else zeros
        start = first = second = third = fourth = zeros
        for c in range(0, n_labels, 4):
            reached = load(before, c * CHAINS, CHAINS) < target
            new = where(reached, spread(c, CHAINS), new)
            start = where(reached, load(before, c * CHAINS, CHAINS), start)
            first = where(reached, _odds(level, rows, row, c, scale, sweep.kept), first)
            second = where(reached, _odds(level, rows, row, c + 1, scale, sweep.kept), second)
            third = where(reached, _odds(level, rows, row, c + 2, scale, sweep.kept), third)
            fourth = where(reached, _odds(level, rows, row, c + 3, scale, sweep.kept), fourth)
        running, margin = start - target, norm * ROUNDING
        unsure = as_bits(0.0 - running < margin)
        for odds in (first, second, third, fourth):
            running += odds
            new += sign_bits(running)
            unsure |= as_bits(maximum(running, 0.0 - running) < margin)
        if unsure:
            new = _count_in_order(masses, rows, row, n_labels, 0.0 - target, sweep.kept)
        new = minimum(new, n_labels - 1)
        store(level.drawn, n * CHAINS, new)
        store(starts, 0, new * CHAINS + chains)
        add_at(masses, starts, weight, None, None, None)
    for c in range(n_labels):
        level.expected[c] += total(load(level.sums, c * CHAINS, CHAINS))


@inlined()
def _odds(level: LabelLevel, rows: np.ndarray, row: int, c: int, scale: Any, kept: bool) -> Any:
    """Label c's odds in each chain. In a kept sweep they also go toward θ."""
    at = c * CHAINS
    odds = load(level.masses, at, CHAINS) * rows[np.uintp(row + c)]
    if kept:
        store(level.sums, at, multiply_add(odds, scale, load(level.sums, at, CHAINS)))
    return odds


@inlined(always=False)
def _count_in_order(
    masses: np.ndarray, rows: np.ndarray, row: int, n_labels: int, running: Any, kept: bool
) -> Any:
    """The draw by one running sum, which is slow. It settles those that rounding could change.

    A stored model's scores rest on this very order of operations.
    """
    count = spread(0, CHAINS)
    for c in range(n_labels):
        mass, phi = load(masses, c * CHAINS, CHAINS), rows[np.uintp(row + c)]
        running = running + mass * phi if kept else multiply_add(mass, phi, running)
        count += sign_bits(running)
    return count


@inlined(always=False)
def sweep_many_labels(
    level: LabelLevel, rows: np.ndarray, row_starts: np.ndarray, weights: np.ndarray, sweep: Sweep
) -> None:
    """One pass sums blocks of eight labels. Each chain then looks into its own block."""
    masses, tiles, sums, starts = level.masses, level.tiles, level.sums, level.starts
    n_blocks = len(tiles) // TILE
    for n in range(sweep.n_tokens):
        row, weight = row_starts[n], weights[n]
        if sweep.placed:
            _locate(load(level.drawn, n * CHAINS, CHAINS), starts)
            add_at(tiles, starts, -weight, level.floor, masses, None)
        norm = spread(0.0, CHAINS)
        for block in range(n_blocks):
            at, c = block * TILE, row + block * WIDTH
            norm += _dot_four(masses, at, rows, c) + _dot_four(masses, at + TILE // 2, rows, c + 4)
            store(sums, block * CHAINS, norm)

        blocks, running = find_blocks(sums, n_blocks, norm * uniform(sweep.key, n * CHAINS, norm))
        store(starts, 0, blocks * WIDTH)
        store(starts, CHAINS, blocks * TILE + lane_numbers(blocks) * WIDTH)
        odds = columns(fetch(rows, starts, row) * fetch(tiles, starts[CHAINS:], 0))
        steps = minimum(pass_over(odds, running, spread(0, CHAINS))[1], WIDTH - 1)
        # Rounding can step past the end of a block, or into the padding.
        new = minimum(blocks * WIDTH + steps, level.n_labels - 1)
        store(level.drawn, n * CHAINS, new)

        if sweep.kept:
            store(sums, 0, load(level.shares, 0, CHAINS) * weight / norm)
            add_mixture(tiles, sums, rows, row, level.expected)
        _locate(new, starts)
        add_at(tiles, starts, weight, None, masses, None)


@inlined()
def add_mixture(
    tiles: np.ndarray, scales: np.ndarray, factors: np.ndarray, start: int, result: np.ndarray
) -> None:
    """`result[c] += factors[start + c] × Σ scales[chain] × tiles[chain, c]`."""
    a, b, c, d = _four(scales, 0), _four(scales, 4), _four(scales, 8), _four(scales, 12)
    # Each vector is a quarter of a tile: four chains.
    for block in range(len(tiles) // TILE):
        at, first = block * TILE, block * WIDTH
        mixture = multiply_add(load(tiles, at + 32, 32), b, load(tiles, at, 32) * a)
        mixture = multiply_add(load(tiles, at + 64, 32), c, mixture)
        mixture = fold(fold(multiply_add(load(tiles, at + 96, 32), d, mixture)))
        factor = load(factors, start + first, WIDTH)
        store(result, first, multiply_add(mixture, factor, load(result, first, WIDTH)))


@inlined()
def _four(scales: np.ndarray, at: int) -> Any:
    low = join(spread(scales[at], WIDTH), spread(scales[at + 1], WIDTH))
    return join(low, join(spread(scales[at + 2], WIDTH), spread(scales[at + 3], WIDTH)))


@inlined()
def _dot_four(masses: np.ndarray, at: int, rows: np.ndarray, c: int) -> Any:
    dot = load(masses, at, CHAINS) * rows[np.uintp(c)]
    dot = multiply_add(load(masses, at + CHAINS, CHAINS), rows[np.uintp(c + 1)], dot)
    dot = multiply_add(load(masses, at + 2 * CHAINS, CHAINS), rows[np.uintp(c + 2)], dot)
    return multiply_add(load(masses, at + 3 * CHAINS, CHAINS), rows[np.uintp(c + 3)], dot)
