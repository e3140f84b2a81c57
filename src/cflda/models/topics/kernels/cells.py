"""The sparse table that training works on.

A training token can take only its document's labels, so only the pairs of a word and a label
that meet in some document are ever counted. Each such pair is a cell. Every document lists its
cells once, and a sweep searches for nothing.
"""

from typing import NamedTuple

import numpy as np

from cflda.models.topics.kernels.documents import Documents
from cflda.native.jit import kernel


class Cells(NamedTuple):
    """The label sets of the documents, and the cells of those that have several labels."""

    label_starts: np.ndarray  # int64, by document
    labels: np.ndarray  # int32
    starts: np.ndarray  # int64, by document, into `of_document`
    of_document: np.ndarray  # uint32; for each document, distinct words × its labels
    settled: np.ndarray  # float64, by cell: tokens from documents with one label


class Columns(NamedTuple):
    """A CSC matrix with a column for each label."""

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray


@kernel()
def locate_cells(documents: Documents, members: Columns, table: Columns, cells: Cells) -> None:
    """Fill `cells.of_document` and `cells.settled`, one label at a time.

    `members` is documents × labels, and holds positions in `cells.labels`. `table` is words ×
    labels, and holds the cells' numbers.
    """
    cell_of_word = np.zeros(len(documents.weights), np.uint32)
    for label in range(len(table.starts) - 1):
        for at in range(table.starts[label], table.starts[label + 1]):
            cell_of_word[table.rows[at]] = table.values[at]
        for at in range(members.starts[label], members.starts[label + 1]):
            d = members.rows[at]
            n_own = cells.label_starts[d + 1] - cells.label_starts[d]
            place = cells.starts[d] + members.values[at] - cells.label_starts[d]
            for entry in range(np.uintp(documents.starts[d]), np.uintp(documents.starts[d + 1])):
                cell = cell_of_word[np.uintp(documents.words[entry])]
                if n_own == 1:
                    cells.settled[cell] += documents.counts[entry]
                else:
                    cells.of_document[np.uintp(place)] = cell
                    place += n_own
