"""Variational inference for test documents: Eqs. (10) and (11)."""

from typing import Any

import numpy as np

from cflda.models.topics.kernels.documents import (
    Documents,
    WordTable,
    expand_rows,
    fill,
    most_words,
    normalise,
)
from cflda.models.topics.kernels.mixture import add_rows, dot_rows, set_ratios
from cflda.native.jit import inlined, keep_loops_rolled, kernel
from cflda.native.lanes import WIDTH, load, maximum, multiply_add, padded, spread, store
from cflda.native.memory import aligned_zeros

# Factors stay above exp(-50) of the largest. Smaller ones change nothing, and denormals are slow.
LOWEST_EXPONENT = -50.0
# exp Ψ is a long chain of steps, so four vectors go through it side by side.
BLOCK = 4 * WIDTH


@kernel()
def infer_documents(
    documents: Documents,
    start: int,
    stop: int,
    table: WordTable,
    prior: float,
    n_iterations: int,
    theta: np.ndarray,
) -> None:
    """Write θ of documents `start` to `stop`. All tokens of one word share their θ̂."""
    keep_loops_rolled()
    n_labels, width = table.n_labels, len(table.scale)
    most = padded(most_words(documents, start, stop))
    rows = aligned_zeros(most, width)
    amounts, ratios = aligned_zeros(1, most)[0], aligned_zeros(1, most)[0]
    vectors = aligned_zeros(3, padded(width, BLOCK))
    alpha, factors, shares = vectors[0], vectors[1], vectors[2]
    fill(alpha, prior)

    for d in range(start, stop):
        n_words = expand_rows(documents, d, table, rows)
        fill(amounts[: padded(n_words)], 0.0)
        for i in range(n_words):
            entry = documents.starts[d] + i
            amounts[i] = documents.counts[entry] * documents.weights[documents.words[entry]]
        fill(factors, 1.0)  # α̂ starts equal for all labels
        for _ in range(n_iterations):
            fill(shares, 0.0)
            # Rows are added one turn late: their ratios are ready, and they are still in the cache.
            for i in range(0, n_words + WIDTH, WIDTH):
                if i < n_words:
                    set_ratios(amounts, i, dot_rows(rows, i, factors), ratios)
                if i > 0:
                    add_rows(rows, i - WIDTH, ratios, shares)
            for c in range(0, width, WIDTH):
                factor, share = load(factors, c, WIDTH), load(shares, c, WIDTH)
                store(alpha, c, multiply_add(factor, share, prior))
            _exp_digamma(alpha, factors)
        for c in range(n_labels):
            theta[d, c] = alpha[c]
        normalise(theta, d)


@inlined()
def _exp_digamma(values: np.ndarray, result: np.ndarray) -> None:
    """exp Ψ(x) up to a common factor, with a relative error under 1e-4.

    Ψ(x) = Ψ(x + 4) − Σ 1 / (x + i), and exp Ψ(y) has a short series in y − ½, so no log is needed.
    """
    keep_loops_rolled()
    highest = spread(0.0, WIDTH)
    for c in range(0, len(values), WIDTH):
        highest = maximum(highest, load(values, c, WIDTH))
    store(result, 0, highest)
    largest = result[0]
    for lane in range(1, WIDTH):
        largest = max(largest, result[lane])
    offset = _four_reciprocals(spread(largest, BLOCK))
    for c in range(0, len(values), BLOCK):
        x = load(values, c, BLOCK)
        shifted = x + 3.5
        inverse = 1.0 / shifted
        series = multiply_add(inverse, multiply_add(inverse * inverse, -37 / 5760, 1 / 24), shifted)
        store(result, c, series * _exp(maximum(offset - _four_reciprocals(x), LOWEST_EXPONENT)))


@inlined()
def _four_reciprocals(x: Any) -> Any:
    """1/x + 1/(x + 1) + 1/(x + 2) + 1/(x + 3), with two divisions."""
    numerator, product = multiply_add(x, 2.0, 3.0), x * (x + 3.0)
    return numerator / product + numerator / (product + 2.0)


@inlined()
def _exp(x: Any) -> Any:
    """exp(x) for x from −50 to 0, as the 64th power of a Taylor series."""
    small = x * (1 / 64)
    value = multiply_add(small, 1 / 40320, 1 / 5040)
    value = multiply_add(multiply_add(value, small, 1 / 720), small, 1 / 120)
    value = multiply_add(multiply_add(value, small, 1 / 24), small, 1 / 6)
    value = multiply_add(multiply_add(value, small, 1 / 2), small, 1.0)
    value = multiply_add(value, small, 1.0)
    for _ in range(6):
        value *= value
    return value
