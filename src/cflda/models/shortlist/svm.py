"""Sparse linear SVMs that tell a label's documents from the others that shortlisted it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_choice
from cflda.features.tfidf import COUNTINGS, inverse_document_frequency, recounted, weigh_words
from cflda.models.credit import WordCredit
from cflda.models.shortlist.descent import shortlist_margins, train_labels
from cflda.models.shortlist.shortlister import arrays
from cflda.native.threads import block_edges, map_threads
from cflda.state import check_array, check_sparse, stored

# Chosen once, for all corpora, on documents held out of training parts.
TOLERANCE, MOST_PASSES, LEAST_WEIGHT = 0.2, 6, 0.05
STEM_WEIGHT = 1.5
BLOCKS = 64  # of labels, for the threads to share


@stored("shortlist-svm")
@dataclass(frozen=True, eq=False)
class ShortlistSvm:
    """Scores a shortlist by its margins, on TF-IDF of the words and of their stems."""

    counting: str
    expansion: csr_matrix  # words × features
    feature_weights: np.ndarray
    weights: csr_matrix  # features × labels
    intercepts: np.ndarray

    @classmethod
    def train(
        cls,
        X: csr_matrix,
        pairs: csr_matrix,
        stems: np.ndarray | None,
        *,
        counting: str,
        idf: bool,
        cost: float,
        seed: int,
        n_jobs: int | None,
    ) -> "ShortlistSvm":
        """`pairs` is labels × documents: 1 where true, and −1 where only shortlisted."""
        expansion = _expansion(X.shape[1], stems)
        counts = recounted(X @ expansion, counting)
        rarity = inverse_document_frequency(counts)
        rarity = rarity if idf else np.sign(rarity)
        rarity[X.shape[1] :] *= STEM_WEIGHT
        documents = arrays(weigh_words(counts, rarity, unit_length=True).astype(np.float32))
        settings = (float(cost), TOLERANCE, MOST_PASSES, LEAST_WEIGHT)

        def train_block(labels: tuple[int, int]) -> tuple[np.ndarray, ...]:
            return train_labels(documents, len(rarity), arrays(pairs), *labels, settings, seed)

        blocks = map_threads(train_block, pairwise(block_edges(pairs.indptr, BLOCKS)), n_jobs)
        sizes, columns, values, intercepts = map(np.concatenate, zip(*blocks, strict=True))
        by_label = (values, columns, np.append(0, sizes.cumsum()))
        weights = csr_matrix(by_label, (pairs.shape[0], len(rarity))).T.tocsr()
        return cls(counting, expansion, rarity, weights, intercepts)

    def margins(self, X: csr_matrix, labels: np.ndarray) -> np.ndarray:
        """Of each document's sorted `labels`."""
        return shortlist_margins(
            arrays(self._features(X)), arrays(self.weights), self.intercepts, labels
        )

    def credit(self, document: csr_matrix, labels: np.ndarray | slice) -> WordCredit:
        """A stem's part of the margin is shared among the document's words that have it."""
        features = self._features(document)
        parts = features.data[:, None] * self.weights[features.indices][:, labels].toarray()
        owners = self.expansion[document.indices][:, features.indices].toarray()
        return WordCredit(document.indices, owners / owners.sum(axis=0) @ parts)

    def word_weights(self) -> csr_matrix:
        """Labels × words: each word's weight, with its stem's."""
        return (self.expansion @ self.weights).T.tocsr()

    def check(self, n_words: int, n_labels: int) -> None:
        """Raise `ValueError` unless the arrays fit so many words and labels."""
        n_features = self.expansion.shape[1]
        check_choice("counting", self.counting, COUNTINGS)
        check_sparse("expansion", self.expansion, (n_words, n_features), (1, 1))
        check_array("feature_weights", self.feature_weights, (n_features,), np.float64, (0, 100))
        check_sparse("weights", self.weights, (n_features, n_labels))
        check_array("intercepts", self.intercepts, (n_labels,), np.float32)

    def _features(self, X: csr_matrix) -> csr_matrix:
        counts = recounted(X @ self.expansion, self.counting)
        return weigh_words(counts, self.feature_weights, unit_length=True)


def _expansion(n_words: int, stems: np.ndarray | None) -> csr_matrix:
    """Each word is a feature, and so is a stem that several words have."""
    words = np.arange(n_words)
    rows, columns = words, words
    if stems is not None:
        shared = np.flatnonzero(np.bincount(stems)[stems] > 1)
        numbers = np.unique(stems[shared], return_inverse=True)[1]
        rows, columns = np.append(words, shared), np.append(words, n_words + numbers)
    return csr_matrix((np.ones(len(rows), np.float32), (rows, columns)))
