"""Growing a C4.5 tree (Quinlan, 1993) on sparse, non-negative data.

A word splits off few documents, so trees on text are long chains. The larger child therefore takes
over its parent's `Node`, less the smaller child's entries; only smaller children are loaded anew.
"""

import math

import numpy as np

from cflda.models.trees.kernels.choose import NO_SPLIT, choose_split
from cflda.models.trees.kernels.gain import bound_columns, tabulate_bits
from cflda.models.trees.kernels.layout import (
    LARGEST_MIN_SIDE,
    MIN_LEAF,
    SUBROUTINE,
    TOLERANCE,
    Columns,
    Node,
    Search,
    Tree,
)
from cflda.native.bits import (
    ONE,
    SHIFT,
    WITHIN_WORD,
    contains,
    count_ones,
    lowest_one,
    rank,
    toggle,
)
from cflda.native.jit import inlined, kernel


@kernel(_nrt=False)
def grow(data: Columns, classes: np.ndarray, node: Node, search: Search, tree: Tree) -> int:
    """Split until no split is worth making, and return the number of nodes."""
    tree.last[0] = len(classes)
    for c in classes:
        tree.class_size[0, c] += 1
    n_nodes, top = 1, 0
    while top < n_nodes:
        at, majority, n_columns = top, _majority(tree.class_size[top]), 0
        while True:
            class_size, n = tree.class_size[at], tree.last[at] - tree.first[at]
            if n < 2 * MIN_LEAF or class_size[_majority(class_size)] == n:
                break
            if at == top:
                documents = tree.order[tree.first[at] : tree.last[at]]
                n_columns = _load(data, classes, node, documents, majority)
            tenth = math.ceil(0.1 * n / len(class_size) - TOLERANCE)
            min_side = min(max(tenth, MIN_LEAF), LARGEST_MIN_SIDE)
            _count_members(data.before_gap, node)
            tabulate_bits(data.n_log_n, class_size, search, n, min_side)
            n_columns, n_listed = bound_columns(
                data, node, search, n_columns, majority, n, min_side
            )
            slot = choose_split(data, classes, node.members, search, n_listed, n)
            if slot == NO_SPLIT:
                break
            column = search.column[slot]
            tree.column[at] = column
            values = data.value[data.start[column] : data.start[column + ONE]]
            tree.threshold[at] = _value_below(values, search.midpoint[slot])
            _partition(data, classes, node.members, tree, at, search.cut[slot], n_nodes)
            for document in tree.order[tree.first[n_nodes] : tree.last[n_nodes]]:
                for entry in range(data.row_start[document], data.row_start[document + 1]):
                    toggle(node.members, data.row_positions[entry])
            at = n_nodes + 1
            n_nodes += 2
        top += 2 if top else 1  # Smaller children have the odd numbers.
    return n_nodes


@inlined()
def _majority(class_size: np.ndarray) -> int:
    largest = 0
    for c in range(len(class_size)):
        if class_size[c] > class_size[largest]:
            largest = c
    return largest


@kernel(**SUBROUTINE)
def _load(
    data: Columns, classes: np.ndarray, node: Node, documents: np.ndarray, majority: int
) -> int:
    """Make `node` hold these documents, and return its number of columns.

    An entry's rank in a bit set is its place in sorted order, so nothing is sorted.
    """
    members, minority, before = node.members, node.minority, node.members_before
    once, twice = node.met_once, node.met_twice
    for word in range(len(members)):
        members[word] = minority[word] = 0
    for word in range(len(once)):
        once[word] = twice[word] = 0
    for document in documents:
        bits = members if classes[document] == majority else minority
        for entry in range(data.row_start[document], data.row_start[document + 1]):
            toggle(bits, data.row_positions[entry])
            column = np.uint64(data.row_columns[entry])
            bit = ONE << (column & WITHIN_WORD)
            twice[column >> SHIFT] |= once[column >> SHIFT] & bit
            once[column >> SHIFT] |= bit

    n_minority = np.uint64(0)
    for word in range(len(members)):
        before[word] = n_minority
        n_minority += count_ones(minority[word])
        members[word] |= minority[word]
    for document in documents:
        c = classes[document]
        if c != majority:
            for entry in range(data.row_start[document], data.row_start[document + 1]):
                position = data.row_positions[entry]
                place = rank(minority, before, position)
                node.minority_position[place], node.minority_class[place] = position, c

    n_columns = 0
    for word in range(len(twice)):
        rest = twice[word]
        while rest:
            column = (np.uint64(word) << SHIFT) + lowest_one(rest)
            rest &= rest - ONE
            node.columns[n_columns] = column
            n_columns += 1
            node.minority_start[column] = rank(minority, before, data.start[column])
            node.minority_stop[column] = rank(minority, before, data.start[column + ONE])
    return n_columns


@kernel(**SUBROUTINE)
def _count_members(before_gap: np.ndarray, node: Node) -> None:
    n_members = n_gaps = np.uint64(0)
    for word in range(len(before_gap)):
        members = node.members[word]
        node.members_before[word], node.gaps_before[word] = n_members, n_gaps
        n_members += count_ones(members)
        n_gaps += count_ones(members & before_gap[word])


@inlined()
def _value_below(descending: np.ndarray, midpoint: float) -> float:
    """C4.5's threshold: the highest training value, in any node, that isn't above the midpoint."""
    for value in descending:
        if value - midpoint < TOLERANCE:
            return value
    return 0.0


@kernel(**SUBROUTINE)
def _partition(
    data: Columns,
    classes: np.ndarray,
    members: np.ndarray,
    tree: Tree,
    at: int,
    cut: np.uint32,
    smaller: int,
) -> None:
    """Give node `at` its children, numbered `smaller` and `smaller + 1`."""
    order, place = tree.order, tree.place
    first, middle, last = tree.first[at], tree.last[at], tree.last[at]
    for position in range(data.start[tree.column[at]], cut):
        if contains(members, np.uint32(position)):
            middle -= 1
            going, staying = data.document[position], order[middle]
            order[place[going]], place[staying] = staying, place[going]
            order[middle], place[going] = going, middle
    left = smaller + (middle - first >= last - middle)
    right = 2 * smaller + 1 - left
    tree.left[at], tree.right[at] = left, right
    tree.first[left], tree.last[left] = first, middle
    tree.first[right], tree.last[right] = middle, last
    for document in order[middle:last]:
        tree.class_size[right, classes[document]] += 1
    for c in range(tree.class_size.shape[1]):
        tree.class_size[left, c] = tree.class_size[at, c] - tree.class_size[right, c]
