"""Information gain at one node: a quick upper bound for every column, and one column's own."""

import numpy as np

from cflda.models.trees.kernels.layout import (
    MIN_GAP,
    MIN_LEAF,
    SUBROUTINE,
    TOLERANCE,
    Columns,
    Node,
    Search,
)
from cflda.native.bits import (
    ONE,
    SHIFT,
    WITHIN_WORD,
    contains,
    count_ones,
    lowest_one,
    rank,
)
from cflda.native.jit import inlined, kernel

ZERO = np.uint64(0)


@kernel(**SUBROUTINE)
def tabulate_bits(
    n_log_n: np.ndarray, class_size: np.ndarray, search: Search, n: int, min_side: int
) -> None:
    """Fill the node's tables of split information."""
    split_bits, class_bits = search.split_bits, search.class_bits
    _fill_bits(split_bits, n_log_n, n)
    for r in range(n + 2):
        search.per_split_bit[r] = 1 / max(split_bits[r], 1.0)
    for r in range(min_side):
        split_bits[r] = split_bits[n - r] = -np.inf
    offset = 0
    for c in range(len(class_size)):
        search.class_offset[c] = offset
        _fill_bits(class_bits[offset:], n_log_n, class_size[c])
        offset += class_size[c] + 2


@inlined()
def _fill_bits(bits: np.ndarray, n_log_n: np.ndarray, n: int) -> None:
    whole = n_log_n[n]
    for r in range(n + 1):
        bits[r] = whole - n_log_n[r] - n_log_n[np.uint64(n - r)]
    bits[n + 1] = 0


@kernel(**SUBROUTINE)
def bound_columns(
    data: Columns, node: Node, search: Search, n_columns: int, majority: int, n: int, min_side: int
) -> tuple[int, int]:
    """List the columns whose gain may be positive, with upper bounds on gain and gain ratio.

    While a threshold moves past documents of one class, gain is convex and split information is
    concave, so both figures peak at an end of the run (Fayyad and Irani, 1992). The bounds look
    only there, on either side of each minority entry, and let a threshold part equal values.

    Also drops the columns and minority entries that have left the node. Returns how many columns
    remain, and how many were listed.
    """
    members, before, running, cursor = (
        node.members,
        node.members_before,
        search.running,
        search.cursor,
    )
    positions, classes = node.minority_position, node.minority_class
    split_bits, per_bit, class_bits = search.split_bits, search.per_split_bit, search.class_bits
    majority_bits = class_bits[search.class_offset[majority] :]
    least, most = np.uint64(min_side), np.uint64(n - min_side)
    n_kept = n_listed = 0
    for index in range(n_columns):
        column = node.columns[index]
        start, stop = data.start[column], data.start[column + ONE]
        if n_kept == index and stop - start < least:
            return n_columns, n_listed  # The rest are shorter still.
        base = rank(members, before, start)
        size = rank(members, before, stop) - base
        node.columns[n_kept] = column
        n_kept += int(size >= MIN_LEAF)
        if size < least:
            continue

        # The correction for choosing among thresholds (Quinlan, 1996) is at least this.
        widest = size if size < most else most
        n_gaps = _gaps_before(data.before_gap, members, node.gaps_before, stop)
        n_gaps -= _gaps_before(data.before_gap, members, node.gaps_before, start)
        n_thresholds = max(int(n_gaps - (min_side - 1) - np.int64(size - widest)), 1)
        penalty = data.n_log_n[n_thresholds] / n_thresholds

        for c in range(len(cursor)):
            cursor[c] = search.class_offset[c]
        first = np.uint64(node.minority_start[column])
        seen = within_least = within_widest = ZERO
        gain = ratio = -np.inf
        minority_bits = running[0] = 0.0
        for entry in range(first, np.uint64(node.minority_stop[column])):
            position, c = positions[entry], classes[entry]
            if not contains(members, position):
                continue
            positions[first + seen], classes[first + seen] = position, c
            r = rank(members, before, position) - base
            others = majority_bits[r - seen]
            without = split_bits[r] - others - minority_bits
            at = cursor[c]
            cursor[c] = at + ONE
            minority_bits += class_bits[at + ONE] - class_bits[at]
            including = split_bits[r + ONE] - others - minority_bits
            seen += ONE
            running[seen] = minority_bits
            within_least += np.uint64(r < least)
            within_widest += np.uint64(r < widest)
            gain = _larger(gain, _larger(without, including))
            ratio = _larger(
                ratio,
                _larger((without - penalty) * per_bit[r], (including - penalty) * per_bit[r + ONE]),
            )
        node.minority_stop[column] = first + seen
        for r, within in ((least, within_least), (widest, within_widest)):
            at_end = split_bits[r] - majority_bits[r - within] - running[within]
            gain, ratio = _larger(gain, at_end), _larger(ratio, (at_end - penalty) * per_bit[r])

        slot = np.uint64(n_listed)
        search.column[slot], search.exact[slot] = column, False
        search.gain[slot], search.ratio[slot] = gain - penalty, ratio
        n_listed += gain > penalty
    return n_kept, n_listed


@inlined()
def _larger(a: float, b: float) -> float:
    """One instruction, where `max` would look for NaN."""
    return a if a > b else b


@inlined()
def _gaps_before(
    before_gap: np.ndarray, members: np.ndarray, gaps_before: np.ndarray, position: np.uint32
) -> np.int64:
    word = np.uint64(position) >> SHIFT
    below = before_gap[word] & members[word] & ((ONE << (position & WITHIN_WORD)) - ONE)
    return np.int64(gaps_before[word] + count_ones(below))


@kernel(**SUBROUTINE)
def score_column(
    data: Columns, classes: np.ndarray, members: np.ndarray, search: Search, slot: int, n: int
) -> None:
    """Replace a listed column's bounds by C4.5's gain and gain ratio, both 0 if it can't split."""
    if search.exact[slot]:
        return
    cursor, class_bits, value = search.cursor, search.class_bits, data.value
    positions, running = search.positions, search.running
    for c in range(len(cursor)):
        cursor[c] = search.class_offset[c]
    column = search.column[slot]
    start, stop = np.uint64(data.start[column]), np.uint64(data.start[column + ONE])
    size, bits = ZERO, 0.0
    mask = ~((ONE << (start & WITHIN_WORD)) - ONE)
    for word in range(start >> SHIFT, (stop >> SHIFT) + ONE):
        if word == stop >> SHIFT:
            mask &= (ONE << (stop & WITHIN_WORD)) - ONE
        rest, mask = members[word] & mask, ~ZERO
        while rest:
            position = (word << SHIFT) + lowest_one(rest)
            rest &= rest - ONE
            c = classes[data.document[position]]
            at = cursor[c]
            cursor[c] = at + ONE
            bits += class_bits[at + ONE] - class_bits[at]
            positions[size], running[size] = position, bits
            size += ONE

    # From the lowest threshold up, since the first of equal gains wins.
    gain, best, n_thresholds, below = 0.0, ZERO, 0, 0.0
    for back in range(size):
        last = size - ONE - back
        above = value[positions[last]]
        candidate = search.split_bits[last + ONE] - running[last]
        allowed = (below + MIN_GAP < above) & (candidate > -np.inf)
        n_thresholds += allowed
        if (candidate > gain + TOLERANCE * n) and allowed:
            gain, best = candidate, last
            search.midpoint[slot] = below / 2 + above / 2
            if search.midpoint[slot] >= above:
                search.midpoint[slot] = below
        below = above

    gain -= data.n_log_n[n_thresholds] / max(n_thresholds, 1)
    valid = gain >= TOLERANCE * n
    search.exact[slot] = True
    search.gain[slot] = gain if valid else 0.0
    search.ratio[slot] = gain * search.per_split_bit[best + ONE] if valid else 0.0
    search.cut[slot] = positions[best] + ONE
