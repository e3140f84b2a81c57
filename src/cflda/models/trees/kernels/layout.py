"""The arrays that the C4.5 kernels share, and J48's constants.

Information is in bits summed over a node's documents, so a gain is n times the usual one.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

MIN_LEAF = 2
# In a large node a side needs a tenth of the mean class size, but never more than this.
LARGEST_MIN_SIDE = 25
# J48 can't cut between values this close, and takes figures within TOLERANCE as equal.
MIN_GAP = 1e-5
TOLERANCE = 1e-6
# A gain this far below the average, a document, still counts as average.
AVERAGE_SLACK = 1e-3

LEAF = -1

# Options for a step that only other kernels call, but that is too large to inline. Code to unpack
# these tuples from Python would only lengthen the compilation.
SUBROUTINE = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class Columns(NamedTuple):
    """The training matrix, sorted once for all trees. Its non-zeros are known by *position*.

    Positions run through the columns, from the longest to the shortest, and within a column from
    the highest value to the lowest. So the documents above any threshold are a column's first.
    """

    start: np.ndarray  # by column, and one more
    word: np.ndarray  # by column: its index in X
    value: np.ndarray  # by position
    document: np.ndarray  # by position
    column: np.ndarray  # by position
    before_gap: np.ndarray  # bits by position: the next value down is more than MIN_GAP away
    row_start: np.ndarray  # by document, and one more
    row_positions: np.ndarray  # the entries again, document by document
    row_columns: np.ndarray
    row_values: np.ndarray
    n_log_n: np.ndarray  # n·log₂ n for 0 … documents


class Node(NamedTuple):
    """The node that is being split."""

    members: np.ndarray  # bits by position: the entries of its documents
    members_before: np.ndarray  # by word of `members`
    gaps_before: np.ndarray  # the same, for members that are before a gap
    columns: np.ndarray  # those that may have two members, in order
    met_once: np.ndarray  # bits by column, used only to list them
    met_twice: np.ndarray
    # Its entries outside the majority class, by column: those that the bounds must visit.
    minority: np.ndarray  # bits by position, used only to sort them
    minority_start: np.ndarray
    minority_stop: np.ndarray
    minority_position: np.ndarray
    minority_class: np.ndarray


class Search(NamedTuple):
    """Room for the search for one node's split."""

    # The information in sending r documents right, by r. A split's gain is that of the whole
    # node less that of each class.
    split_bits: np.ndarray  # -inf where a side would be too small
    per_split_bit: np.ndarray  # the reciprocals
    class_bits: np.ndarray  # each class's table, end to end
    class_offset: np.ndarray
    cursor: np.ndarray  # by class: a place in class_bits
    running: np.ndarray  # by entry of one column
    positions: np.ndarray  # by entry of one column
    # The columns whose gain may be positive. Gain and ratio are upper bounds until `exact`.
    column: np.ndarray
    gain: np.ndarray
    ratio: np.ndarray
    exact: np.ndarray
    cut: np.ndarray  # the first position that goes left
    midpoint: np.ndarray
    finalists: np.ndarray


class Tree(NamedTuple):
    """A tree in the making. Node 0 is the root, and children come after their parent."""

    column: np.ndarray  # or LEAF
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    class_size: np.ndarray  # nodes × classes
    first: np.ndarray  # as grown, a node has the documents order[first:last]
    last: np.ndarray
    order: np.ndarray
    place: np.ndarray  # by document: where it is in `order`


def sort_columns(X: csr_matrix) -> Columns:
    """Lay out a matrix of positive values, without the columns too short to split on."""
    lengths = X.getnnz(axis=0)
    word = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths >= MIN_LEAF)]
    kept = X[:, word]
    # Two plain sorts are several times faster than np.lexsort.
    by_value = np.argsort(-kept.data)
    keys = kept.indices[by_value].astype(np.uint64) << 32 | np.arange(kept.nnz, dtype=np.uint64)
    entry = by_value[np.sort(keys).astype(np.uint32)]
    row_positions = np.empty(kept.nnz, np.uint32)
    row_positions[entry] = np.arange(kept.nnz)
    start = np.append(0, np.cumsum(lengths[word]))
    value = kept.data[entry]
    next_value = np.roll(value, -1)
    next_value[start[1:] - 1] = 0
    before_gap = np.zeros((kept.nnz // 64 + 1) * 64, bool)
    before_gap[: kept.nnz] = next_value + MIN_GAP < value
    sizes = np.arange(X.shape[0] + 1)
    return Columns(
        start=start.astype(np.uint32),
        word=word,
        value=value,
        document=np.repeat(sizes[:-1].astype(np.uint32), np.diff(kept.indptr))[entry],
        column=kept.indices[entry].astype(np.uint32),
        before_gap=np.packbits(before_gap, bitorder="little").view("<u8"),
        row_start=kept.indptr.astype(np.uint64),
        row_positions=row_positions,
        row_columns=kept.indices.astype(np.uint32),
        row_values=kept.data,
        n_log_n=sizes * np.log2(np.maximum(sizes, 1)),
    )


def make_room(columns: Columns, n_classes: int) -> tuple[Node, Search, Tree]:
    """Allocate all that one tree needs, since the kernels allocate nothing."""
    n_documents, n_columns = len(columns.row_start) - 1, len(columns.word)
    n_words, n_entries = len(columns.before_gap), len(columns.value)
    node = Node(
        members=np.empty(n_words, np.uint64),
        members_before=np.empty(n_words, np.uint32),
        gaps_before=np.empty(n_words, np.uint32),
        columns=np.empty(n_columns, np.uint32),
        met_once=np.empty(n_columns // 64 + 1, np.uint64),
        met_twice=np.empty(n_columns // 64 + 1, np.uint64),
        minority=np.empty(n_words, np.uint64),
        minority_start=np.empty(n_columns, np.uint32),
        minority_stop=np.empty(n_columns, np.uint32),
        minority_position=np.empty(n_entries, np.uint32),
        minority_class=np.empty(n_entries, np.uint16),
    )
    search = Search(
        split_bits=np.empty(n_documents + 2),
        per_split_bit=np.empty(n_documents + 2),
        class_bits=np.zeros(n_documents + 2 * n_classes),
        class_offset=np.empty(n_classes, np.uint64),
        cursor=np.empty(n_classes, np.uint64),
        running=np.empty(n_documents + 2),
        positions=np.empty(n_documents + 1, np.uint32),
        column=np.empty(n_columns, np.uint32),
        gain=np.empty(n_columns),
        ratio=np.empty(n_columns),
        exact=np.empty(n_columns, bool),
        cut=np.empty(n_columns, np.uint32),
        midpoint=np.empty(n_columns),
        finalists=np.empty(n_columns, np.int64),
    )
    # With two documents a leaf, there are fewer nodes than documents.
    tree = Tree(
        column=np.full(n_documents, LEAF),
        threshold=np.zeros(n_documents),
        left=np.zeros(n_documents, np.int64),
        right=np.zeros(n_documents, np.int64),
        class_size=np.zeros((n_documents, n_classes), np.int64),
        first=np.zeros(n_documents, np.int64),
        last=np.zeros(n_documents, np.int64),
        order=np.arange(n_documents),
        place=np.arange(n_documents),
    )
    return node, search, tree
