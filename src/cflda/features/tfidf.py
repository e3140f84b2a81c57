"""From counts to the values that models read: damped, or TF-IDF of unit length."""

import numpy as np
from scipy.sparse import csr_matrix

from cflda.native.jit import kernel

COUNTINGS = ("raw", "damped", "presence")


def recounted(X: csr_matrix, counting: str) -> csr_matrix:
    """Count a word that occurs n times as n ("raw"), 1 + ln n ("damped") or 1 ("presence")."""
    if counting == "raw":
        return X
    return csr_matrix((recount(X.data, counting), X.indices, X.indptr), X.shape)


def recount(counts: np.ndarray, counting: str) -> np.ndarray:
    """The same for a matrix's values alone."""
    if counting == "damped":
        return damped(np.asarray(counts, np.float64))
    return np.sign(counts) if counting == "presence" else counts


def inverse_document_frequency(X: csr_matrix) -> np.ndarray:
    """ln((1 + documents) / (1 + documents with the word)) + 1, and 0 for a word in none."""
    frequency = X.getnnz(axis=0)
    return np.where(frequency > 0, np.log((1 + X.shape[0]) / (1 + frequency)) + 1, 0.0)


def weigh_words(X: csr_matrix, weights: np.ndarray, *, unit_length: bool) -> csr_matrix:
    """Multiply each column by its weight, and drop those whose weight is 0."""
    values = np.asarray(X.data, np.float64)
    arrays = _weighted(X.indptr, X.indices, values, np.asarray(weights, np.float64), unit_length)
    return csr_matrix(arrays, X.shape)


@kernel()
def damped(counts: np.ndarray) -> np.ndarray:
    values = np.empty(len(counts))
    for entry, count in enumerate(counts):
        values[entry] = 1 + np.log(count) if count > 1 else count
    return values


@kernel()
def _weighted(
    starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, weights: np.ndarray, unit: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, kept, ends, n = np.empty_like(counts), np.empty_like(columns), starts.copy(), 0
    for d in range(len(starts) - 1):
        first, largest, squares = n, 0.0, 0.0
        for entry in range(starts[d], starts[d + 1]):
            if counts[entry] and weights[columns[entry]]:
                values[n], kept[n] = counts[entry], columns[entry]
                largest = max(largest, counts[entry])
                n += 1
        ends[d + 1] = n
        for entry in range(first, n):
            # With each row's largest count at 1, no square overflows or vanishes.
            values[entry] = values[entry] / (largest if unit else 1.0) * weights[kept[entry]]
            squares += values[entry] ** 2
        length = np.sqrt(squares) if unit else 1.0
        for entry in range(np.uintp(first), np.uintp(n)):
            values[entry] /= length
    return values[:n], kept[:n], ends
