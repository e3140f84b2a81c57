"""One C4.5 tree, from the kernels."""

from typing import NamedTuple

import numpy as np

from cflda.models.trees.kernels.grow import grow
from cflda.models.trees.kernels.layout import LEAF, Columns, make_room
from cflda.models.trees.kernels.prune import list_preorder, make_pruning_room, prune


class FittedTree(NamedTuple):
    """Nodes in preorder, so that a left child is the node after its parent."""

    word: np.ndarray  # or LEAF
    threshold: np.ndarray  # higher values go right
    right: np.ndarray  # 0 in a leaf
    class_size: np.ndarray  # nodes × classes: the training documents that reach the node


def fit_tree(data: Columns, classes: np.ndarray) -> FittedTree:
    """Grow and prune a tree. `classes` numbers each document's class from 0, leaving no gap."""
    classes = classes.astype(np.uint16)
    node, search, tree = make_room(data, int(classes.max()) + 1)
    room = make_pruning_room(data)
    prune(data, classes, tree, grow(data, classes, node, search, tree), room)

    kept = room.gathered[: list_preorder(tree, room)]
    number = np.zeros(len(tree.column), np.int64)
    number[kept] = np.arange(len(kept))
    splits = tree.column[kept] != LEAF
    word = np.full(len(kept), LEAF)
    word[splits] = data.word[tree.column[kept[splits]]]
    return FittedTree(
        word,
        tree.threshold[kept] * splits,
        number[tree.right[kept]] * splits,
        tree.class_size[kept],
    )
