"""C4.5's pruning: collapse, then pessimistic pruning with subtree raising, as J48 does them."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cflda.models.trees.kernels.layout import LEAF, SUBROUTINE, TOLERANCE, Columns, Tree
from cflda.native.jit import inlined, kernel

CONFIDENCE = 0.25
DEVIATIONS = NormalDist().inv_cdf(1 - CONFIDENCE)
# The smaller tree is preferred unless it is worse by more than this many errors.
ALLOWANCE = 0.1 + TOLERANCE
END = -1


class Pruning(NamedTuple):
    """Room for pruning one tree."""

    errors: np.ndarray  # by node: estimated for its subtree, or negative until it is pruned
    head: np.ndarray  # by leaf: the first of its documents, or END
    link: np.ndarray  # by document: the next in its leaf, or END
    path: np.ndarray  # the nodes that wait for their children
    stack: np.ndarray
    gathered: np.ndarray  # documents
    reached: np.ndarray  # the leaf for each gathered document
    row: np.ndarray  # one document's values, by column; otherwise 0


def make_pruning_room(data: Columns) -> Pruning:
    n_documents = len(data.row_start) - 1
    indices = (np.full(n_documents, END) for _ in range(6))
    return Pruning._make([np.zeros(n_documents), *indices, np.zeros(len(data.word))])


@kernel(_nrt=False)
def prune(data: Columns, classes: np.ndarray, tree: Tree, n_nodes: int, room: Pruning) -> None:
    """Prune in place. Nodes that are cut off stay in the arrays."""
    _collapse(tree, n_nodes, room)
    errors, path = room.errors, room.path
    path[0], depth = 0, 0
    while depth >= 0:
        at = path[depth]
        left, right = tree.left[at], tree.right[at]
        if tree.column[at] == LEAF:
            errors[at] = _estimated_errors(tree.class_size[at])
            depth -= 1
            continue
        if errors[left] < 0 or errors[right] < 0:
            depth += 1
            path[depth] = left if errors[left] < 0 else right
            continue

        left_is_larger = _total(tree.class_size[left]) > _total(tree.class_size[right])
        larger, smaller = (left, right) if left_is_larger else (right, left)
        n_moved = _gather(tree, smaller, room)
        as_leaf = _estimated_errors(tree.class_size[at])
        as_tree = errors[left] + errors[right]
        as_branch = errors[larger] + _try_moving(data, classes, tree, larger, n_moved, room)
        if as_leaf < as_tree + ALLOWANCE and as_leaf < as_branch + ALLOWANCE:
            for document in room.gathered[: _gather(tree, at, room)]:
                room.link[document], room.head[at] = room.head[at], document
            tree.column[at] = LEAF
        elif as_branch < as_tree + ALLOWANCE:
            _raise_branch(data, classes, tree, at, larger, n_moved, room)
        else:
            errors[at] = as_tree
            depth -= 1


@kernel(_nrt=False)
def list_preorder(tree: Tree, room: Pruning) -> int:
    """Put the nodes that remain in `room.gathered`, left before right, and count them."""
    stack = room.stack
    stack[0], height, count = 0, 1, 0
    while height:
        height -= 1
        at = room.gathered[count] = stack[height]
        count += 1
        if tree.column[at] != LEAF:
            stack[height], stack[height + 1] = tree.right[at], tree.left[at]
            height += 2
    return count


@kernel(**SUBROUTINE)
def _collapse(tree: Tree, n_nodes: int, room: Pruning) -> None:
    """Cut the subtrees that save no training error, and list each leaf's documents."""
    errors = room.errors
    for at in range(n_nodes - 1, -1, -1):
        errors[at] = _total(tree.class_size[at]) - _largest(tree.class_size[at])
        if tree.column[at] != LEAF:
            below = errors[tree.left[at]] + errors[tree.right[at]]
            if below >= errors[at]:
                tree.column[at] = LEAF
            errors[at] = below
    # Children go first, so a leaf's links replace those of any leaves cut off below it.
    for at in range(n_nodes - 1, -1, -1):
        errors[at] = -1
        if tree.column[at] == LEAF:
            for document in tree.order[tree.first[at] : tree.last[at]]:
                room.link[document], room.head[at] = room.head[at], document


@kernel(**SUBROUTINE)
def _gather(tree: Tree, top: int, room: Pruning) -> int:
    """Put a subtree's documents in `room.gathered`, and count them."""
    stack = room.stack
    stack[0], height, count = top, 1, 0
    while height:
        height -= 1
        at = stack[height]
        if tree.column[at] != LEAF:
            stack[height], stack[height + 1] = tree.left[at], tree.right[at]
            height += 2
            continue
        document = room.head[at]
        while document != END:
            room.gathered[count] = document
            count += 1
            document = room.link[document]
    return count


@kernel(**SUBROUTINE)
def _try_moving(
    data: Columns, classes: np.ndarray, tree: Tree, top: int, n_moved: int, room: Pruning
) -> float:
    """The change in a subtree's estimated errors if it took the gathered documents too."""
    change = 0.0
    for index in range(n_moved):
        document = room.gathered[index]
        _spread_row(data, document, room.row, 1.0)
        at = top
        while tree.column[at] != LEAF:
            right = room.row[tree.column[at]] - tree.threshold[at] >= TOLERANCE
            at = tree.right[at] if right else tree.left[at]
        _spread_row(data, document, room.row, 0.0)
        room.reached[index] = at
        change -= _estimated_errors(tree.class_size[at])
        tree.class_size[at, classes[document]] += 1
        change += _estimated_errors(tree.class_size[at])
    for index in range(n_moved):
        tree.class_size[room.reached[index], classes[room.gathered[index]]] -= 1
    return change


@kernel(**SUBROUTINE)
def _raise_branch(
    data: Columns, classes: np.ndarray, tree: Tree, at: int, top: int, n_moved: int, room: Pruning
) -> None:
    """Put the branch `top` in its parent's place. Nodes that gain documents are pruned again."""
    for document in room.gathered[:n_moved]:
        _spread_row(data, document, room.row, 1.0)
        below = top
        while True:
            tree.class_size[below, classes[document]] += 1
            room.errors[below] = -1
            if tree.column[below] == LEAF:
                break
            right = room.row[tree.column[below]] - tree.threshold[below] >= TOLERANCE
            below = tree.right[below] if right else tree.left[below]
        _spread_row(data, document, room.row, 0.0)
        room.link[document], room.head[below] = room.head[below], document
    tree.column[at], tree.threshold[at] = tree.column[top], tree.threshold[top]
    tree.left[at], tree.right[at], room.head[at] = tree.left[top], tree.right[top], room.head[top]


@inlined()
def _spread_row(data: Columns, document: int, row: np.ndarray, scale: float) -> None:
    for entry in range(data.row_start[document], data.row_start[document + 1]):
        row[data.row_columns[entry]] = scale * data.row_values[entry]


@kernel(**SUBROUTINE)
def _estimated_errors(class_size: np.ndarray) -> float:
    """The upper confidence limit of a leaf's errors: exact for none, else Wilson's, corrected."""
    n = _total(class_size)
    wrong = n - _largest(class_size)
    if wrong == 0:
        return n * (1 - CONFIDENCE ** (1 / n))
    share, z = (wrong + 0.5) / n, DEVIATIONS
    spread = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    return n * (share + z * z / (2 * n) + spread) / (1 + z * z / n)


@inlined()
def _total(class_size: np.ndarray) -> int:
    total = 0
    for size in class_size:
        total += size
    return total


@inlined()
def _largest(class_size: np.ndarray) -> int:
    largest = 0
    for size in class_size:
        largest = max(largest, size)
    return largest
