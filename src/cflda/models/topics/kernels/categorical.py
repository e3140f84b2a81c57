"""One draw from a categorical distribution that is the product of two vectors."""

from typing import Any

import numpy as np

from cflda.native.bits import count_ones
from cflda.native.jit import inlined
from cflda.native.lanes import (
    WIDTH,
    as_bits,
    last,
    load,
    multiply_add,
    running_total,
    spread,
    store,
)


@inlined()
def draw_from_row(
    row: np.ndarray, counts: np.ndarray, prior: float, uniform: float, sums: np.ndarray
) -> int:
    """Draw t in proportion to `row[t] * (counts[t] + prior)`. Rounding can give one of the padding.

    Each lane sums its own share of the choices: 0, 8, 16, ... in the first. The draw takes a lane,
    and then by bisection a choice within it. `sums` is working space, a vector longer than `row`.
    """
    width, running = len(row), spread(0.0, WIDTH)
    for at in range(0, width, WIDTH):
        running = multiply_add(load(row, at, WIDTH), load(counts, at, WIDTH) + prior, running)
        store(sums, at, running)
    through = running_total(running)
    target = last(through) * uniform
    drawn: Any = min(np.int64(count_ones(as_bits(through < target))), WIDTH - 1)
    store(sums, width, target - (through - running))
    target, n_left = sums[np.uintp(width + drawn)], width // WIDTH
    while n_left > 1:
        step = n_left // 2 * WIDTH
        n_left -= n_left // 2
        drawn += step * (sums[np.uintp(drawn + step - WIDTH)] < target)
    return drawn
