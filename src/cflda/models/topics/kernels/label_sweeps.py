"""The steps of a sweep over a test document's labels z, in sixteen chains: Eqs. (12) and (17).

A token takes the label at which the running sum of φ_c,w × (SN_d,c + α_d,c) passes a uniform share
of its total. The ways for few and for many labels find that same label, and differ in cost alone.
The first sweep of a chain places each token given those before it.
"""

from typing import Any, NamedTuple

import numpy as np

from cflda.native.jit import inlined
from cflda.native.lanes import (
    WIDTH,
    as_bits,
    float_bits,
    fold,
    join,
    lane_numbers,
    load,
    minimum,
    multiply_add,
    sign_bits,
    spread,
    store,
    total,
)
from cflda.native.random import uniform
from cflda.native.tiles import (
    CHAINS,
    TILE,
    add_at,
    add_twice,
    columns,
    fetch,
    find_blocks,
    pass_over,
)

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
    in_masses: np.ndarray  # uint32 tokens × chains: where z, which is also c′, is in `masses`
    in_tiles: np.ndarray  # and in `tiles`
    alpha: np.ndarray  # in tiles: α_d,c
    tiles: np.ndarray  # in tiles: SN_d,c + α_d,c
    masses: np.ndarray  # labels × chains: the same
    shares: np.ndarray  # by chain: 1 if it was asked for, and else 0
    expected: np.ndarray  # by label: the weighted conditionals of a kept sweep
    sums: np.ndarray  # labels × chains
    starts: np.ndarray  # uint32 2 × chains


@inlined(always=False)
def recount(level: LabelLevel, weights: np.ndarray, n_tokens: int) -> None:
    """Count afresh before each sweep, so that rounding errors don't build up."""
    for at in range(0, len(level.tiles), TILE):
        store(level.tiles, at, load(level.alpha, at, TILE))
    for n in range(n_tokens):
        add_at(level.tiles, level.in_tiles, n, weights[n], None)
    store(level.starts, 0, lane_numbers(spread(0, CHAINS)) * WIDTH)
    for at in range(0, len(level.tiles), TILE):
        vectors = columns(fetch(level.tiles, level.starts, at))
        for i in range(WIDTH):
            store(level.masses, at + i * CHAINS, vectors[i])


@inlined()
def move_labels(level: LabelLevel, weights: np.ndarray, n: int, sweep: Sweep) -> None:
    """Count token n − 1 under its new label, and take token n from its old one."""
    if n > 0:
        _count(level, n - 1, weights[n - 1], None)
    if sweep.placed:
        _count(level, n, -weights[n], level.floor)


@inlined()
def _count(level: LabelLevel, n: int, amount: float, floor: Any) -> None:
    if level.n_labels <= FEW_LABELS:
        add_at(level.masses, level.in_masses, n, amount, floor)
    else:
        add_twice(
            level.masses, level.in_masses, n, amount, floor, level.tiles, level.in_tiles, None
        )


@inlined()
def weigh_labels(level: LabelLevel, rows: np.ndarray, row: int) -> Any:
    """Sum a token's odds by blocks of labels, four if they are few and else eight."""
    masses, norm = level.masses, spread(0.0, CHAINS)
    if level.n_labels <= FEW_LABELS:
        for c in range(0, level.n_labels, 4):
            store(level.tiles, c * CHAINS, norm)  # they are free until the next recount
            norm += _dot_four(masses, c * CHAINS, rows, row + c)
    else:
        for block in range(len(level.tiles) // TILE):
            at, c = block * TILE, row + block * WIDTH
            norm += _dot_four(masses, at, rows, c) + _dot_four(masses, at + TILE // 2, rows, c + 4)
            store(level.sums, block * CHAINS, norm)
    return norm


@inlined()
def draw_label(
    level: LabelLevel, rows: np.ndarray, row: int, weight: float, n: int, norm: Any, sweep: Sweep
) -> None:
    """Draw z of token n. In a kept sweep its conditional probabilities go toward θ."""
    target = norm * uniform(sweep.key, n * CHAINS, norm)
    scale = load(level.shares, 0, CHAINS) * weight / norm if sweep.kept else norm
    if level.n_labels <= FEW_LABELS:
        if sweep.kept:  # a constant gives each of the two its own loop
            new = _draw_among_few(level, rows, row, norm, target, scale, True)
        else:
            new = _draw_among_few(level, rows, row, norm, target, scale, False)
    else:
        new = _draw_among_many(level, rows, row, target)
        if sweep.kept:
            store(level.sums, 0, scale)
            add_mixture(level.tiles, level.sums, rows, row, level.expected)
    # Rounding can step into the padding.
    new, chains = minimum(new, level.n_labels - 1), lane_numbers(new)
    store(level.in_masses, n * CHAINS, new * CHAINS + chains)
    store(level.in_tiles, n * CHAINS, (new >> 3) * (TILE - WIDTH) + new + chains * WIDTH)


@inlined()
def begin_labels(level: LabelLevel) -> None:
    """With few labels, each chain sums its own conditionals until `end_labels`."""
    for c in range(level.n_labels if level.n_labels <= FEW_LABELS else 0):
        store(level.sums, c * CHAINS, spread(0.0, CHAINS))


@inlined()
def end_labels(level: LabelLevel) -> None:
    for c in range(level.n_labels if level.n_labels <= FEW_LABELS else 0):
        level.expected[c] += total(load(level.sums, c * CHAINS, CHAINS))


@inlined()
def _draw_among_few(
    level: LabelLevel, rows: np.ndarray, row: int, norm: Any, target: Any, scale: Any, kept: bool
) -> Any:
    """A second pass over all labels. Each block starts from its own sum, and waits for no other.

    The sums run a margin high. If none then lies within two margins above the target, no order of
    adding could have given another draw.
    """
    margin, count = norm * ROUNDING, spread(0, CHAINS)
    shift, nearest = margin - target, float_bits(norm)
    for first in range(0, level.n_labels, 4):
        running = load(level.tiles, first * CHAINS, CHAINS) + shift
        for i in range(4):
            at, phi = (first + i) * CHAINS, rows[np.uintp(row + first + i)]
            if kept:
                odds = load(level.masses, at, CHAINS) * phi
                store(level.sums, at, multiply_add(odds, scale, load(level.sums, at, CHAINS)))
                running += odds
            else:
                running = multiply_add(load(level.masses, at, CHAINS), phi, running)
            count += sign_bits(running)
            nearest = minimum(nearest, float_bits(running))
    if as_bits(nearest < float_bits(margin + margin)):
        return _count_in_order(level.masses, rows, row, level.n_labels, 0.0 - target, kept)
    return count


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


@inlined()
def _draw_among_many(level: LabelLevel, rows: np.ndarray, row: int, target: Any) -> Any:
    """Each chain looks into its own block. Rounding can step past the block's end."""
    tiles, starts = level.tiles, level.starts
    blocks, running = find_blocks(level.sums, len(tiles) // TILE, target)
    store(starts, 0, blocks * WIDTH)
    store(starts, CHAINS, blocks * TILE + lane_numbers(blocks) * WIDTH)
    odds = columns(fetch(rows, starts, row) * fetch(tiles, starts[CHAINS:], 0))
    return blocks * WIDTH + minimum(pass_over(odds, running, spread(0, CHAINS))[1], WIDTH - 1)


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
