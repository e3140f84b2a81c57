"""Moving between the two ways to hold sixteen chains' values.

With a chain in each lane, one instruction advances them all, but they must all look at the same
choice. A *tile* is 16 × 8 lanes: eight neighbouring choices of one chain after another. Each chain
can fetch its own part of a tile from anywhere, and `columns` turns it back to a chain in each lane.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from cflda.native.jit import inlined
from cflda.native.lanes import WIDTH, Call, Lanes, load, operation, sign_bits, spread, where

CHAINS = 16
TILE = CHAINS * WIDTH

# Three rounds of a transposition, each of whose shuffles is one instruction of AVX: the pairs of
# rows, the lanes that the first result takes of each 8 + 8, and how far on the second's are.
_ROUNDS = (
    ([(0, 1), (2, 3), (4, 5), (6, 7)], [0, 16, 1, 17, 4, 20, 5, 21], 2),
    ([(0, 2), (1, 3), (4, 6), (5, 7)], [0, 1, 16, 17, 4, 5, 20, 21], 2),
    ([(0, 4), (1, 5), (2, 6), (3, 7)], [0, 1, 2, 3, 16, 17, 18, 19], 4),
)


def _place(builder: Any, places: Any, index: int) -> Any:
    # Atomic, or LLVM picks it out of the vector that was just stored, which is slower.
    place = builder.load_atomic(builder.gep(places, [ir.IntType(32)(index)]), "monotonic", 4)
    return builder.zext(place, ir.IntType(64))


def _add(call: Call, copy: Any = None, copy_places: Any = None, shift: Any = None) -> None:
    builder = call.builder
    array, places, amount, floor = (_operand(call, position) for position in (0, 1, 3, 4))
    first = [builder.mul(call.cast(2, types.intp), ir.IntType(64)(CHAINS))]
    for chain in range(CHAINS):
        entry = builder.gep(array, [_place(builder, builder.gep(places, first), chain)])
        value = builder.fadd(builder.load(entry), amount)
        if floor is not None:
            value = builder.select(builder.fcmp_ordered(">", value, floor), value, floor)
        builder.store(value, entry)
        if copy is not None:
            twin = builder.gep(copy, [_place(builder, builder.gep(copy_places, first), chain)])
            builder.store(value if shift is None else builder.fadd(value, shift), twin)


def _operand(call: Call, position: int) -> Any:
    kind = call.signature.args[position]
    if isinstance(kind, types.Array):
        return call.data(position)
    return None if isinstance(kind, types.NoneType) else call.cast(position, types.float32)


@operation(lambda *kinds: types.void)
def add_at(call: Call, array: Any, places: Any, n: Any, amount: Any, floor: Any) -> None:
    """Each chain's `array[places[n, chain]]` gains `amount`, down to a `floor` that isn't None."""
    _add(call)


@operation(lambda *kinds: types.void)
def add_twice(
    call: Call,
    array: Any,
    places: Any,
    n: Any,
    amount: Any,
    floor: Any,
    copy: Any,
    copy_places: Any,
    shift: Any,
) -> None:
    """As `add_at`. `copy[copy_places[n, chain]]` becomes the result, plus any `shift`."""
    _add(call, *(_operand(call, position) for position in (5, 6, 7)))


@operation(lambda array, starts, offset: Lanes(types.float32, TILE))
def fetch(call: Call, array: Any, starts: Any, offset: Any) -> Any:
    """Eight floats from `array[offset + starts[chain]]` for each chain, in `columns`' order."""
    builder, data, places = call.builder, call.data(0), call.data(1)
    data = builder.gep(data, [call.cast(2, types.intp)])
    row = ir.VectorType(ir.FloatType(), WIDTH).as_pointer()

    def load_row(chain: int) -> Any:
        start = _place(builder, places, chain)
        return builder.load(builder.bitcast(builder.gep(data, [start]), row), align=1)

    rows = [load_row(chain + half) for chain in range(WIDTH) for half in (0, WIDTH)]
    while len(rows) > 1:
        order = range(2 * rows[0].type.count)
        rows = [call.shuffle(rows[i], rows[i + 1], order) for i in range(0, len(rows), 2)]
    return rows[0]


@operation(lambda tile: types.UniTuple(Lanes(types.float32, CHAINS), WIDTH))
def columns(call: Call, tile: Any) -> Any:
    """A tuple of eight vectors, each with a chain in each lane, from what `fetch` gave."""
    rows = [call.shuffle(tile, tile, range(at, at + CHAINS)) for at in range(0, TILE, CHAINS)]
    for pairs, lanes, distance in _ROUNDS:
        orders = [[i + on + half for half in (0, WIDTH) for i in lanes] for on in (0, distance)]
        rows = [call.shuffle(rows[a], rows[b], order) for a, b in pairs for order in orders]
    return call.context.make_tuple(call.builder, call.signature.return_type, rows[::2] + rows[1::2])


@inlined()
def find_blocks(sums: np.ndarray, n_blocks: int, target: Any) -> tuple[Any, Any]:
    """Each chain's block by running `sums`, and the sum before that block less the `target`."""
    blocks, before = spread(0, CHAINS), spread(0.0, CHAINS)
    for block in range(n_blocks - 1):
        through = load(sums, block * CHAINS, CHAINS)
        blocks, before = blocks + (through < target), where(through < target, through, before)
    return blocks, before - target


@inlined()
def pass_over(odds: Any, running: Any, count: Any) -> tuple[Any, Any]:
    """Add a tuple of `odds` to a running sum one by one, and `count` the sums that are negative."""
    for i in range(WIDTH):
        running += odds[i]
        count += sign_bits(running)
    return running, count
