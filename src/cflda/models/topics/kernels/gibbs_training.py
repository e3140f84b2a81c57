"""Collapsed Gibbs sampling of training documents: Eqs. (8) and (14).

The two equations differ only in the document's prior. Eight chains advance together, one in each
lane. A document with one label has nothing to draw, and is counted once.
"""

from typing import Any, NamedTuple

import numpy as np

from cflda.models.topics.kernels.cells import Cells
from cflda.models.topics.kernels.documents import Documents
from cflda.native.jit import inlined, keep_loops_rolled, kernel
from cflda.native.lanes import (
    lane_numbers,
    load,
    maximum,
    multiply_add,
    prefetch,
    spread,
    store,
    total,
    where,
)
from cflda.native.memory import aligned_zeros, on_stack
from cflda.native.random import derive_key, uniform

CHAINS = 8
# The assignment of a token that no sweep has placed yet. A document has fewer labels than this.
UNPLACED = 2**16 - 1
# Cells lie all over a table larger than the cache, so each is asked for this long before its turn.
LOOK_AHEAD = 24
SMALL_ROOM = 4 * 3 * CHAINS


class Chains(NamedTuple):
    """The state of eight chains."""

    assignments: np.ndarray  # uint16 tokens × chains: a position among the document's labels
    # Cells count tokens, which are then multiplied by the word's weight. Whole counts can't drift.
    cell_counts: np.ndarray  # float32 cells × chains
    label_totals: np.ndarray  # float32 labels × chains: SN_c
    document_counts: np.ndarray  # float32, a row for each label of each document: SN_d,c


class Turn(NamedTuple):
    """One document's turn in a sweep."""

    document: int
    first_token: int
    priors: tuple[float, float, float]  # α of each of its labels, β, and V × β
    key: int
    at_random: bool
    n_kept: int


@kernel()
def sweep(
    documents: Documents,
    cells: Cells,
    chains: Chains,
    document_priors: np.ndarray,
    word_prior: float,
    word_prior_sum: float,
    key: int,
    at_random: bool,
    n_kept: int,
    expected: np.ndarray,
) -> None:
    """Draw every token once, from its conditional or, to begin with, `at_random`.

    `expected`, by cell, gains the conditional probabilities of the first `n_kept` chains.
    """
    most = 0
    for d in range(len(document_priors)):
        most = max(most, cells.label_starts[d + 1] - cells.label_starts[d])
    room, token = aligned_zeros(4 * most, CHAINS), 0
    state = (documents, cells, chains, expected)
    for d in range(len(document_priors)):
        n_own = cells.label_starts[d + 1] - cells.label_starts[d]
        priors = (document_priors[d], word_prior, word_prior_sum)
        turn = Turn(d, token, priors, derive_key(key, d), at_random, n_kept)
        # Most have two or three labels. With the number a constant, their counts stay in registers.
        if n_own == 2:
            token = _sweep_document(state, turn, 2, on_stack(SMALL_ROOM))
        elif n_own == 3:
            token = _sweep_document(state, turn, 3, on_stack(SMALL_ROOM))
        elif n_own > 3:
            token = _sweep_many_labels(state, turn, n_own, room)


@inlined(always=False)
def _sweep_many_labels(state: Any, turn: Turn, n_own: int, room: np.ndarray) -> int:
    keep_loops_rolled()
    return _sweep_document(state, turn, n_own, room)


@inlined()
def _sweep_document(state: Any, turn: Turn, n_own: int, room: np.ndarray) -> int:
    """Draw a document's tokens, and return the next token. `room` has four rows a label."""
    documents, cells, chains, expected = state
    d, first_token, (prior, word_prior, word_prior_sum), key, at_random, n_kept = turn
    own, rest, odds, recounted = 0, n_own, 2 * n_own, 3 * n_own
    first, last_place = cells.label_starts[d], len(cells.of_document) - 1
    for j in range(n_own):
        store(room, (own + j) * CHAINS, _chains(chains.document_counts, first + j))
        store(room, (recounted + j) * CHAINS, spread(0.0, CHAINS))
        label_total = _chains(chains.label_totals, cells.labels[first + j])
        store(room, (rest + j) * CHAINS, maximum(label_total - _chains(room, own + j), 0.0))

    token, at = first_token, cells.starts[d]
    for entry in range(documents.starts[d], documents.starts[d + 1]):
        count, weight = documents.counts[entry], documents.weights[documents.words[entry]]
        for j in range(n_own):
            coming = np.int64(cells.of_document[np.uintp(min(at + j + LOOK_AHEAD, last_place))])
            prefetch(chains.cell_counts, coming * CHAINS)
            if n_kept:
                prefetch(expected, coming)
        while count > 0:
            size = spread(min(count, np.float32(1)), CHAINS)
            count -= np.float32(1)
            old = _chains(chains.assignments, token)
            norm = spread(0.0, CHAINS)
            for j in range(n_own):
                cell = cells.of_document[np.uintp(at + j)]
                change = where(old == j, size, 0.0)
                in_cell = _take(chains.cell_counts, cell, change)
                in_document = _take(room, own + j, change * weight)
                odd = (
                    (in_document + prior)
                    * multiply_add(in_cell, weight, word_prior)
                    / (_chains(room, rest + j) + word_prior_sum + in_document)
                )
                if at_random:
                    odd = spread(1.0, CHAINS)
                store(room, (odds + j) * CHAINS, odd)
                norm = norm + odd if j else odd

            left = uniform(key, (token - first_token) * CHAINS, old) * norm
            new = spread(0, CHAINS)
            for j in range(n_own - 1):
                left -= _chains(room, odds + j)
                new += spread(0.0, CHAINS) < left
            store(chains.assignments, token * CHAINS, new)
            for j in range(n_own):
                cell = cells.of_document[np.uintp(at + j)]
                _add(chains.cell_counts, cell, where(new == j, size, 0.0))
                change = where(new == j, size * weight, 0.0)
                _add(room, own + j, change)
                _add(room, recounted + j, change)
            if n_kept:
                scale = where(lane_numbers(old) < n_kept, size / norm, 0.0)
                for j in range(n_own):
                    cell = cells.of_document[np.uintp(at + j)]
                    expected[cell] += total(_chains(room, odds + j) * scale)
            token += 1
        at += n_own

    # `recounted` was only ever added to, so rounding errors don't build up over the sweeps.
    for j in range(n_own):
        label, in_document = cells.labels[first + j], _chains(room, recounted + j)
        store(chains.document_counts, (first + j) * CHAINS, in_document)
        store(chains.label_totals, label * CHAINS, _chains(room, rest + j) + in_document)
    return token


@inlined()
def _add(counts: np.ndarray, row: int, amount: Any) -> None:
    store(counts, np.int64(row) * CHAINS, _chains(counts, row) + amount)


@inlined()
def _take(counts: np.ndarray, row: int, amount: Any) -> Any:
    """Subtract and return what is left, which rounding must not take below 0."""
    left = maximum(_chains(counts, row) - amount, 0.0)
    store(counts, np.int64(row) * CHAINS, left)
    return left


@inlined()
def _chains(array: np.ndarray, row: int) -> Any:
    return load(array, np.int64(row) * CHAINS, CHAINS)
