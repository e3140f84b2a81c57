"""Variational inference for training documents: Eqs. (5) and (6)."""

import math

import numpy as np

from cflda.models.topics.kernels.cells import Cells
from cflda.models.topics.kernels.documents import Documents
from cflda.native.jit import REORDER_SUMS, inlined, kernel
from cflda.native.lanes import padded

# The product of two factors this small is still a normal float64, so no norm is ever 0.
LOWEST_EXPONENT = -300.0
# Rows are padded to a multiple of this, so that the vectorised loops have no words left over.
WORDS_PER_TURN = 16


@kernel(fastmath=REORDER_SUMS)
def update_documents(
    documents: Documents,
    start: int,
    stop: int,
    cells: Cells,
    cell_factors: np.ndarray,
    prior: float,
    max_iterations: int,
    tolerance: float,
    shares: np.ndarray,
) -> None:
    """Iterate Eq. (5) on each document with several labels, from the start in Algorithm 3.

    `cell_factors` is exp(Ψ(β̂_c,w) − Ψ(Σ β̂_c)). `shares`, laid out as `cells.of_document`, receives
    count × θ̂: the terms of Eq. (6) before the word's weight. A document is done when no α̂ moves
    by more than `tolerance` of its weighted length.
    """
    for d in range(start, stop):
        n_own = cells.label_starts[d + 1] - cells.label_starts[d]
        if n_own < 2:
            continue
        entries = slice(documents.starts[d], documents.starts[d + 1])
        places = slice(cells.starts[d], cells.starts[d + 1])
        words, counts = documents.words[entries], documents.counts[entries]
        own_cells, own_shares, n_words = cells.of_document[places], shares[places], len(words)
        # Words run along the rows, since a document has many of them and few labels.
        width = padded(n_words, WORDS_PER_TURN)
        rows, by_word, by_label = (
            np.ones((n_own, width)),
            np.zeros((3, width)),
            np.empty((2, n_own)),
        )
        amounts, norms, ratios = by_word[0], by_word[1], by_word[2]
        alpha, factors = by_label[0], by_label[1]
        for j in range(n_own):
            for i in range(n_words):
                rows[j, i] = cell_factors[own_cells[np.uintp(i * n_own + j)]]
        length = 0.0
        for i in range(n_words):
            amounts[i] = counts[i] * documents.weights[np.uintp(words[i])]
            length += amounts[i]
        for j in range(n_own):
            alpha[j] = prior + length / n_own

        for _ in range(max_iterations):
            for j in range(n_own):
                factors[j] = _exp_digamma(alpha[j])
            first, second = factors[0], factors[1]
            for i in range(width):
                norms[i] = first * rows[0, i] + second * rows[1, i]
            for j in range(2, n_own):
                factor = factors[j]
                for i in range(width):
                    norms[i] += factor * rows[j, i]
            for i in range(width):
                ratios[i] = amounts[i] / norms[i]
            change = 0.0
            for j in range(n_own):
                share = 0.0
                for i in range(width):
                    share += rows[j, i] * ratios[i]
                change = max(change, abs(prior + factors[j] * share - alpha[j]))
                alpha[j] = prior + factors[j] * share
            if change <= tolerance * length:
                break

        for i in range(n_words):
            ratios[i] = counts[i] / norms[i]
        for j in range(n_own):
            factor = factors[j]
            for i in range(n_words):
                own_shares[np.uintp(i * n_own + j)] = factor * rows[j, i] * ratios[i]


@kernel()
def sum_by_cell(cells: Cells, shares: np.ndarray) -> np.ndarray:
    """The sum in Eq. (6), before the word's weight, in an order that threads don't change."""
    sums = cells.settled.copy()
    for at in range(len(shares)):
        sums[cells.of_document[at]] += shares[at]
    return sums


@inlined()
def _exp_digamma(x: float) -> float:
    """exp Ψ(x) for x > 0, by the recurrence and asymptotic series of Ψ, to about 1e-9.

    The recurrence's reciprocals are summed as one fraction, and exp cancels the series' logarithm.
    """
    numerator, denominator = 0.0, 1.0
    while x < 7:
        numerator, denominator = numerator * x + denominator, denominator * x
        x += 1
    square = 1 / (x * x)
    series = 0.5 / x + square * (1 / 12 - square * (1 / 120 - square * (1 / 252)))
    return x * math.exp(max(-numerator / denominator - series, LOWEST_EXPONENT))
