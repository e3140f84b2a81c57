"""A trained topic model's arrays as the inference kernels read them. It needs no scikit-learn."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_number
from cflda.features.weights import MAX_WEIGHT
from cflda.models.topics.kernels.documents import Documents, LabelPrior, WordTable
from cflda.models.topics.kernels.expected_inference import expect_documents
from cflda.models.topics.training import (
    LIGHTEST,
    MAX_DOCUMENT_TOKENS,
    as_documents,
    count_known_words,
)
from cflda.native.jit import kernel
from cflda.native.lanes import padded
from cflda.native.memory import aligned_zeros
from cflda.state import check_array

MAX_REPEATS = 10**6
# φ is written out in full only if it is small, and a batch reads it often enough to repay that.
DENSE_BYTES = 2**25
DENSE_LOOKUPS_PER_WORD = 2
# The parameters of Eqs. (18) and (19), as `dependency_prior` takes them.
TEST_PRIORS = ("test_label_prior_sum", "test_prior_strength", "test_topic_prior_sum")
ExpectationTables = tuple[np.ndarray, WordTable, LabelPrior, int]


def label_scale(totals: np.ndarray, weights: np.ndarray, prior: float) -> np.ndarray:
    """One over the denominator of Eq. (9)."""
    return 1 / (totals + prior * count_known_words(weights))


def word_table(counts: csr_matrix, scales: np.ndarray, prior: float, n_lookups: int) -> WordTable:
    """Eq. (9), for a batch that will look up so many words."""
    n_words, n_labels = counts.shape
    scale = np.zeros(padded(n_labels), np.float32)
    scale[:n_labels] = scales
    arrays = (counts.indptr, counts.indices, counts.data)
    # A read-only array, as from a memory map, would be another type to numba.
    starts, labels, values = (np.require(array, requirements=["C", "W"]) for array in arrays)
    dense = np.zeros((0, len(scale)), np.float32)
    if n_lookups >= DENSE_LOOKUPS_PER_WORD * n_words and n_words * scale.nbytes <= DENSE_BYTES:
        dense = csr_matrix((values, labels, starts), (n_words, len(scale))).toarray()
        dense *= scale
        dense += scale * np.float32(prior)
    return WordTable(starts, labels, values, scale, float(prior), n_labels, dense)


def dependency_prior(
    topic_sets: np.ndarray, label_prior_sum: float, strength: float, topic_prior_sum: float
) -> LabelPrior:
    """Eq. (19)."""
    _, n_topics, n_labels = topic_sets.shape
    return LabelPrior(
        float(label_prior_sum) / n_labels,
        float(strength),
        float(topic_prior_sum) / n_topics,
        _laid_out(topic_sets, n_topics),
        _laid_out(topic_sets.transpose(0, 2, 1), padded(n_labels)),
    )


def expectation_tables(state: Any) -> ExpectationTables:
    """From a `DependencyState`, for `expected_theta`."""
    params, word_prior = state.params, state.params["label_word_prior"]
    scale = label_scale(state.label_totals, state.word_weights, word_prior)
    table = word_table(state.counts, scale, word_prior, DENSE_LOOKUPS_PER_WORD * state.n_words)
    prior = dependency_prior(state.topic_sets, *(params[name] for name in TEST_PRIORS))
    weights = np.where(state.word_weights > LIGHTEST, state.word_weights, 0).astype(np.float32)
    return weights, table, prior, int(params["n_test_sweeps"])


def expectation(tables: ExpectationTables, X: csr_matrix, counts: np.ndarray) -> np.ndarray:
    """θ by expected counts, on one thread, for a checked matrix with other values for its own."""
    theta, longest = expected_theta(X.indptr, X.indices, counts, tables)
    if longest > MAX_DOCUMENT_TOKENS:
        as_documents(X, tables[0], counts)  # raises
    return theta


@kernel()
def expected_theta(
    ends: np.ndarray, words: np.ndarray, counts: np.ndarray, tables: ExpectationTables
) -> tuple[np.ndarray, float]:
    """θ, and the longest document's tokens. If that is too long, θ is left at 0."""
    weights, table, prior, n_sweeps = tables
    theta = np.zeros((len(ends) - 1, table.n_labels))
    starts, kept, values, longest = _weighty(ends, words, counts, weights)
    if longest <= MAX_DOCUMENT_TOKENS:
        documents = Documents(starts, kept, values, weights)
        expect_documents(documents, starts[0], len(theta), table, prior, n_sweeps, theta)
    return theta, longest


@kernel()
def _weighty(
    ends: np.ndarray, words: np.ndarray, counts: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The arrays of `as_documents` in one pass, and the longest document's tokens."""
    starts, n, longest = np.zeros(len(ends), np.int64), 0, 0.0
    kept, values = np.empty(len(words), np.int32), np.empty(len(words), np.float32)
    for d in range(len(ends) - 1):
        longest = max(longest, counts[ends[d] : ends[d + 1]].sum())
        for entry in range(ends[d], ends[d + 1]):
            kept[n], values[n] = words[entry], counts[entry]
            n += weights[words[entry]] > LIGHTEST and counts[entry] > LIGHTEST
        starts[d + 1] = n
    return starts, kept[:n], values[:n], longest


def check_prior(name: str, value: Any) -> None:
    """Within these bounds no product in a kernel leaves float32's range."""
    check_number(name, value, least=1e-8, most=1e8)


def check_repeats(name: str, value: Any) -> None:
    """Check a number of sweeps or chains."""
    check_number(name, value, whole=True, least=1, most=MAX_REPEATS)


def check_word_counts(weights: Any, counts: Any, totals: Any, shape: tuple[int, int]) -> None:
    """Raise `ValueError` unless the arrays of Eq. (9) fit so many words and labels."""
    check_array("word_weights_", weights, shape[:1], np.float64, (0, MAX_WEIGHT))
    check_array("label_totals_", totals, shape[1:], np.float64)
    if not isinstance(counts, csr_matrix) or counts.shape != shape:
        raise ValueError("word_label_counts_ is not a sparse matrix of words × labels")
    counts.check_format()
    check_array("word_label_counts_", counts.data, (counts.nnz,), np.float32)
    if (counts.data < 0).any() or not np.allclose(totals, column_sums(counts)):
        raise ValueError("word_label_counts_ is negative or disagrees with label_totals_")


def check_topic_sets(sets: Any, shape: tuple[int, int, int]) -> None:
    """Raise `ValueError` unless these are so many chains' topics over so many labels."""
    check_array("topic_sets_", sets, shape, np.float32)
    if sets.min() <= 0 or not np.allclose(sets.sum(2), 1, atol=1e-3):
        raise ValueError("topic_sets_ are not distributions")


def column_sums(counts: csr_matrix) -> np.ndarray:
    return np.bincount(counts.indices, counts.data, counts.shape[1]).astype(np.float64)


def _laid_out(sets: np.ndarray, n_rows: int) -> np.ndarray:
    """Each set as `n_rows` rows of whole vectors, padded with zeros."""
    n_sets, height, length = sets.shape
    result = aligned_zeros(n_sets * n_rows, padded(length)).reshape(n_sets, n_rows, -1)
    result[:, :height, :length] = sets
    return result
