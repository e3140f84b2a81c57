"""The sparse table that training works on.

A training token can take only its document's labels, so only the pairs of a word and a label
that meet in some document are ever counted. Each such pair is a cell. Every document lists its
cells once, and a sweep searches for nothing.
"""

from typing import NamedTuple

import numpy as np

from cflda.kernels.documents import Documents
from cflda.kernels.jit import kernel


class Cells(NamedTuple):
    """The label sets of the documents, and the cells of those that have several labels."""

    label_starts: np.ndarray  # int64, by document
    labels: np.ndarray  # int32
    starts: np.ndarray  # int64, by document, into `of_document`
    of_document: np.ndarray  # uint32; for each document, distinct words × its labels
    settled: np.ndarray  # float64, by cell: tokens from documents with one label


@kernel()
def locate_cells(
    documents: Documents,
    entries_by_word: np.ndarray,
    word_starts: np.ndarray,
    document_of_entry: np.ndarray,
    table_starts: np.ndarray,
    table_labels: np.ndarray,
    n_labels: int,
    cells: Cells,
) -> None:
    """Fill `cells.of_document` and `cells.settled`, one word at a time."""
    cell_of_label = np.zeros(n_labels, np.int64)
    for word in range(len(word_starts) - 1):
        for cell in range(table_starts[word], table_starts[word + 1]):
            cell_of_label[table_labels[cell]] = cell
        for position in range(word_starts[word], word_starts[word + 1]):
            entry, d = entries_by_word[position], document_of_entry[position]
            first = cells.label_starts[d]
            n_own = cells.label_starts[d + 1] - first
            if n_own == 1:
                cells.settled[cell_of_label[cells.labels[first]]] += documents.counts[entry]
                continue
            at = cells.starts[d] + (entry - documents.starts[d]) * n_own
            for j in range(n_own):
                cells.of_document[at + j] = cell_of_label[cells.labels[first + j]]
