"""What the inference kernels read: the documents, and the trained distributions."""

from typing import NamedTuple

import numpy as np

from cflda.native.jit import inlined, keep_loops_rolled
from cflda.native.lanes import WIDTH, load, prefetch, spread, store

# A word's row is asked for this many words before its turn.
LOOK_AHEAD = 4


class Documents(NamedTuple):
    """A CSR matrix of counts, with a weight for each word."""

    starts: np.ndarray  # int64
    words: np.ndarray  # int32
    counts: np.ndarray  # float32
    weights: np.ndarray  # float32, by word


class WordTable(NamedTuple):
    """Eq. (9) in sparse form: φ[c, w] = (SN[w, c] + β) × scale[c], with SN in CSR by word."""

    starts: np.ndarray  # int32
    labels: np.ndarray  # int32
    counts: np.ndarray  # float32
    scale: np.ndarray  # float32, padded with zeros
    prior: float  # β
    n_labels: int
    dense: np.ndarray  # float32 words × padded labels: all of φ, or no rows


class LabelPrior(NamedTuple):
    """Eq. (19). L-LDA's symmetric prior is the case with no sets of topics."""

    smoothing: float  # α_d of one label
    strength: float  # η_d
    topic_prior: float  # α′ of one topic
    by_topic: np.ndarray  # float32 sets × topics × padded labels, Eq. (16)
    by_label: np.ndarray  # the same, as sets × padded labels × padded topics


@inlined()
def most_words(documents: Documents, start: int, stop: int) -> int:
    """The largest number of distinct words in these documents."""
    most = 0
    for d in range(start, stop):
        most = max(most, documents.starts[d + 1] - documents.starts[d])
    return most


@inlined()
def expand_rows(documents: Documents, d: int, table: WordTable, rows: np.ndarray) -> int:
    """Write φ[:, w] for each distinct word of document `d`, and return how many there are.

    One document's rows stay in the cache through all its sweeps. Both ways give the same bits.
    """
    keep_loops_rolled()
    first, width = documents.starts[d], len(table.scale)
    n_words = documents.starts[d + 1] - first
    if len(table.dense):
        for i in range(n_words):
            word = np.int64(documents.words[first + i])
            coming = documents.words[min(first + i + LOOK_AHEAD, len(documents.words) - 1)]
            for c in range(0, width, WIDTH):
                prefetch(table.dense, coming * width + c)
                store(rows, i * width + c, load(table.dense, word * width + c, WIDTH))
        return n_words
    for i in range(n_words):
        word = documents.words[first + i]
        for c in range(0, width, WIDTH):
            store(rows, i * width + c, load(table.scale, c, WIDTH) * table.prior)
        for cell in range(np.uintp(table.starts[word]), np.uintp(table.starts[word + 1])):
            label = np.uintp(table.labels[cell])
            rows[i, label] += table.counts[cell] * table.scale[label]
    return n_words


@inlined()
def fill(array: np.ndarray, value: float) -> None:
    """Set a whole array, whose size is a multiple of the vector width."""
    keep_loops_rolled()
    for at in range(0, array.size, WIDTH):
        store(array, at, spread(value, WIDTH))


@inlined()
def normalise(theta: np.ndarray, d: int) -> None:
    """Scale row `d` to sum to 1: the denominators of Eqs. (11), (13) and (20)."""
    norm = 0.0
    for c in range(theta.shape[1]):
        norm += theta[d, c]
    for c in range(theta.shape[1]):
        theta[d, c] /= norm
