"""Sending documents down finished trees."""

import numpy as np

from cflda.models.trees.kernels.layout import LEAF, TOLERANCE
from cflda.native.jit import kernel


@kernel(_nrt=False)
def find_leaves(
    indptr: np.ndarray,
    words: np.ndarray,
    values: np.ndarray,
    roots: np.ndarray,
    word: np.ndarray,
    threshold: np.ndarray,
    right: np.ndarray,
    row: np.ndarray,
    leaves: np.ndarray,
) -> None:
    """Fill `leaves` (documents × trees). `row` is a zero for each word, and is left so.

    A left child is the node after its parent, so the usual way down reads memory in order.
    """
    for document in range(len(leaves)):
        for entry in range(indptr[document], indptr[document + 1]):
            row[words[entry]] = values[entry]
        for tree in range(len(roots)):
            at = roots[tree]
            while word[at] != LEAF:
                at = right[at] if row[word[at]] - threshold[at] >= TOLERANCE else at + 1
            leaves[document, tree] = at
        for entry in range(indptr[document], indptr[document + 1]):
            row[words[entry]] = 0
