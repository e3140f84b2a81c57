"""From counts to the values that models read: damped, or TF-IDF of unit length."""

import numpy as np
from scipy.sparse import csr_matrix

COUNTINGS = ("raw", "damped", "presence")


def recounted(X: csr_matrix, counting: str) -> csr_matrix:
    """Count a word that occurs n times as n ("raw"), 1 + ln n ("damped") or 1 ("presence")."""
    if counting == "raw":
        return X
    return csr_matrix((recount(X.data, counting), X.indices, X.indptr), X.shape)


def recount(counts: np.ndarray, counting: str) -> np.ndarray:
    """The same for a matrix's values alone."""
    if counting == "damped":
        return np.minimum(counts, 1) + np.log(np.maximum(counts, 1))
    return np.sign(counts) if counting == "presence" else counts


def inverse_document_frequency(X: csr_matrix) -> np.ndarray:
    """ln((1 + documents) / (1 + documents with the word)) + 1, and 0 for a word in none."""
    frequency = X.getnnz(axis=0)
    return np.where(frequency > 0, np.log((1 + X.shape[0]) / (1 + frequency)) + 1, 0.0)


def weigh_words(X: csr_matrix, weights: np.ndarray, *, unit_length: bool) -> csr_matrix:
    """Multiply each column by its weight, and drop those whose weight is 0."""
    weighted = X.copy()
    weighted.data[weights[X.indices] == 0] = 0
    weighted.eliminate_zeros()
    sizes = np.diff(weighted.indptr)
    starts, sizes = weighted.indptr[:-1][sizes > 0], sizes[sizes > 0]
    if unit_length:
        # With each row's largest count at 1, no square overflows or vanishes.
        weighted.data /= np.repeat(np.maximum.reduceat(weighted.data, starts), sizes)
    weighted.data *= weights[weighted.indices]
    if unit_length:
        weighted.data /= np.repeat(np.sqrt(np.add.reduceat(weighted.data**2, starts)), sizes)
    return weighted
