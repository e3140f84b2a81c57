"""Word weights: one number a word, by which each of its tokens counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, issparse

from cflda.errors import InputError
from cflda.features.selection import chi_square
from cflda.native.jit import inlined, kernel

Weighting = str | ArrayLike | Callable[[csr_matrix, csr_matrix], ArrayLike] | None
SCHEMES = ("class-frequency", "idf", "chi-square")
MAX_WEIGHT = 1e6  # keeps the kernels' float32 sums far from overflow

# One document in common is no evidence, however rare the word and the label are.
MIN_SHARED_DOCUMENTS = 2


def class_frequency(X: Any, Y: Any) -> np.ndarray:
    """CF: for each word, the number of labels in whose documents it occurs."""
    return np.diff(shared_documents(X, Y).indptr).astype(np.int64)


def class_frequency_weight(
    frequency: np.ndarray, n_labels: int, scale: float, smoothing: float
) -> np.ndarray:
    """Eq. (2): η ln(C / CF) + γ. A word with no label gets 0, which drops it."""
    frequency = np.asarray(frequency)
    return np.where(frequency > 0, scale * np.log(n_labels / frequency.clip(1)) + smoothing, 0.0)


def idf_weight(X: csr_matrix, smoothing: float) -> np.ndarray:
    """ln(D / DF) + γ, scaled so that the mean token weighs 1."""
    frequency = X.getnnz(axis=0)
    return _unit_mean(np.log(X.shape[0] / frequency.clip(1)) + smoothing, X)


def chi_square_weight(X: csr_matrix, Y: csr_matrix, smoothing: float) -> np.ndarray:
    """The root of a word's highest χ² over the labels, plus γ, scaled so the mean token weighs 1.

    Unlike class frequency, χ² grows with the number of documents that bear it out.
    """
    words, documents = _canonical(X), _canonical(Y).tocsc()
    highest = _highest_chi_square(
        (words.indptr, words.indices, words.data != 0),
        (documents.indptr, documents.indices, documents.data != 0),
        X.shape[1],
    )
    return _unit_mean(np.sqrt(highest) + smoothing, X)


_chi_square: Any = inlined()(chi_square)


@kernel()
def _highest_chi_square(
    by_document: tuple[np.ndarray, ...],
    by_label: tuple[np.ndarray, ...],
    n_words: int,
) -> np.ndarray:
    """Counts one label's words at a time, so the table of words × labels is never made."""
    (starts, words, has_word), (label_starts, documents, has_label) = by_document, by_label
    highest, with_word = np.zeros(n_words), np.zeros(n_words)
    both, met = np.zeros(n_words, np.int32), np.empty(n_words + 1, np.uint32)
    for index in words[: starts[-1]]:
        with_word[np.uint32(index)] += 1
    for label in range(len(label_starts) - 1):
        n_met, with_label = 0, float(label_starts[label + 1] - label_starts[label])
        for place in range(label_starts[label], label_starts[label + 1]):
            if has_label[place]:
                d = documents[place]
                for entry in range(np.uintp(starts[d]), np.uintp(starts[d + 1])):
                    met[n_met] = word = np.uint32(words[entry])
                    n_met += has_word[entry] > both[word]  # its first time, with no branch
                    both[word] += has_word[entry]
        for word in met[:n_met]:
            if both[word] >= MIN_SHARED_DOCUMENTS:
                sizes = float(both[word]), with_word[word], with_label, len(starts) - 1
                highest[word] = max(highest[word], _chi_square(*sizes))
            both[word] = 0
    return highest


def word_weights(
    weighting: Any, X: csr_matrix, Y: csr_matrix, scale: float, smoothing: float
) -> np.ndarray:
    """Resolve a model's `weighting` on its labelled documents. Words that they lack get 0."""
    # A product, because `getnnz` would copy the indices of the whole corpus.
    occurs = np.ones(X.shape[0]) @ X > 0
    if weighting is None:
        weights = np.ones(X.shape[1])
    elif callable(weighting):
        weights = _from_function(weighting, X, Y, occurs)
    elif not isinstance(weighting, str):
        weights = _checked_vector("weighting", weighting, np.ones(X.shape[1], bool))
    elif weighting == "class-frequency":
        weights = class_frequency_weight(class_frequency(X, Y), Y.shape[1], scale, smoothing)
    elif weighting == "idf":
        weights = idf_weight(X, smoothing)
    elif weighting == "chi-square":
        weights = chi_square_weight(X, Y, smoothing)
    else:
        raise InputError(
            "weighting must be None, a vector, a function, or one of "
            f"{', '.join(map(repr, SCHEMES))}, not {weighting!r}."
        )
    return np.where(occurs, weights, 0.0)


def shared_documents(X: Any, Y: Any) -> csr_matrix:
    """Words × labels: the number of documents that have both."""
    present, labelled = _presence(X), _presence(Y)
    # This way round, only the labels and the result are transposed. Both are far smaller than X.
    return (labelled.T.tocsr() @ present).T.tocsr()


def _canonical(matrix: Any) -> csr_matrix:
    matrix = csr_matrix(matrix)
    return matrix if matrix.has_canonical_format else matrix.tocoo().tocsr()


def _presence(matrix: Any) -> csr_matrix:
    matrix = _canonical(matrix)
    ones = (matrix.data != 0).astype(np.int32)
    return csr_matrix((ones, matrix.indices, matrix.indptr), matrix.shape)


def _unit_mean(weights: np.ndarray, X: csr_matrix) -> np.ndarray:
    weighted = (X @ weights).sum()
    return np.minimum(weights * (X.data.sum() / weighted), MAX_WEIGHT) if weighted else weights


def _from_function(function: Any, X: csr_matrix, Y: csr_matrix, occurs: np.ndarray) -> np.ndarray:
    """The function gets copies, and may give anything for a word that doesn't occur."""
    result = function(X.copy(), Y.copy())
    if getattr(result, "shape", None) in ((1, len(occurs)), (len(occurs), 1)):  # as X.sum(0) is
        result = np.ravel(result.toarray() if issparse(result) else result)
    return _checked_vector(f"{getattr(function, '__name__', 'weighting')}(X, Y)", result, occurs)


def _checked_vector(name: str, vector: Any, matters: np.ndarray) -> np.ndarray:
    try:
        weights = np.asarray(vector, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a vector of numbers, not {vector!r:.60}.") from None
    if weights.shape != matters.shape:
        raise InputError(f"X has {len(matters)} words, but {name} has shape {weights.shape}.")
    wrong = matters & ~((weights >= 0) & (weights <= MAX_WEIGHT))
    if wrong.any():
        word = int(wrong.argmax())
        raise InputError(
            f"A word's weight must be from 0 to {MAX_WEIGHT:g}, but {name}[{word}] is "
            f"{weights[word]}."
        )
    return weights
