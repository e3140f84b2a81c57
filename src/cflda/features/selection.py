"""Feature selection: how well the presence of a word tells the presence of a label."""

import math
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import xlogy

# Scores a 2 × 2 table from its documents: with both, with the word, with the label, and in all.
Score = Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]

# The most word–label pairs that are held at once.
PAIRS_PER_BLOCK = 2**22


def chi_square(both: np.ndarray, word: np.ndarray, label: np.ndarray, total: int) -> np.ndarray:
    """Pearson's statistic, and 0 where the word or the label never varies."""
    spread = (word * (total - word)) * (label * (total - label))
    return total * (total * both - word * label) ** 2 / np.maximum(spread, 1)


def information_gain(
    both: np.ndarray, word: np.ndarray, label: np.ndarray, total: int
) -> np.ndarray:
    """Mutual information, in bits."""
    cells = (both, word - both, label - both, total - word - label + both)
    margins = (word, total - word, label, total - label)
    nats = sum(xlogy(n, n / total) for n in cells) - sum(xlogy(n, n / total) for n in margins)
    return np.maximum(nats, 0) / (total * math.log(2))


SELECTORS: dict[str, Score] = {"information-gain": information_gain, "chi-square": chi_square}


def word_scores(X: csr_matrix, Y: csr_matrix, selector: str) -> np.ndarray:
    """Each word's highest score over the labels."""
    score = SELECTORS[selector]
    n_documents, n_words = X.shape
    label_sizes = Y.getnnz(axis=0).astype(np.float64)
    largest_first = np.argsort(-label_sizes, kind="stable")
    # The empty label at the end stands in for a word that meets every label, and scores 0.
    label_sizes = np.append(label_sizes[largest_first], 0)
    labels = Y[:, largest_first].astype(np.float64)
    presence = (X != 0).T.tocsr().astype(np.float64)

    best = np.empty(n_words)
    width = max(PAIRS_PER_BLOCK // Y.shape[1], 1)
    for start in range(0, n_words, width):
        block = presence[start : start + width]
        word_sizes = block.getnnz(axis=1).astype(np.float64)
        pairs = (block @ labels).sorted_indices()
        word = np.repeat(np.arange(len(word_sizes)), np.diff(pairs.indptr))
        # Of the labels that a word never meets the largest scores highest, so only it is scored.
        # It is the first gap in the word's sorted row.
        before_gap = pairs.indices == np.arange(pairs.nnz) - pairs.indptr[word]
        unmet = np.bincount(word[before_gap], minlength=len(word_sizes))
        highest = score(np.zeros_like(word_sizes), word_sizes, label_sizes[unmet], n_documents)
        met = score(pairs.data, word_sizes[word], label_sizes[pairs.indices], n_documents)
        np.maximum.at(highest, word, met)
        best[start : start + width] = highest
    return best


def select_words(X: csr_matrix, Y: csr_matrix, selector: str, share: float) -> np.ndarray:
    """Mark the best `share` of the words that occur in `X`. Ties go to the earlier word."""
    seen = np.flatnonzero(X.getnnz(axis=0))
    # Rounding keeps the last bits of a logarithm or a product from deciding anything.
    scores = word_scores(X, Y, selector)[seen].astype(np.float32)
    n_kept = max(math.ceil(round(share * len(seen), 6)), 1)
    selected = np.zeros(X.shape[1], bool)
    selected[seen[np.argsort(-scores, kind="stable")[:n_kept]]] = True
    return selected
