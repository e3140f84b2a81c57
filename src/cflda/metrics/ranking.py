"""Measures of scores (documents × labels) that need no cutoff, and the best that cutoffs can do.

The measures treat ties and empty cases as scikit-learn does.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cflda.errors import InputError
from cflda.metrics.matrices import label_matrix, score_matrix

# The most scores that are compared at once.
PAIRS_PER_BLOCK = 2**22


class Ranking:
    """Where each true label stands among its document's labels, and among its label's documents.

    >>> ranking = Ranking([[1, 0], [0, 1]], [[0.9, 0.1], [0.6, 0.4]])
    >>> ranking.average_precisions(), ranking.ranking_losses(), ranking.macro_auc()
    (array([1. , 0.5]), array([0., 1.]), 1.0)
    """

    def __init__(self, true: ArrayLike, scores: ArrayLike) -> None:
        self._scores, self._true = score_matrix(scores), label_matrix("true", true).toarray() > 0
        if self._true.shape != self._scores.shape:
            shapes = self._true.shape, self._scores.shape
            raise InputError("true has the shape {}, but scores has {}.".format(*shapes))
        self._documents, self._labels = np.nonzero(self._true)
        self._n_true = self._true.sum(axis=1)
        # For each true pair: its document's labels that score no lower, and the true ones of those.
        self._rank, self._true_rank = np.zeros((2, len(self._labels)), np.int64)
        for block, rows, own in self._blocks():
            no_lower = self._scores[rows] >= own
            self._rank[block] = np.count_nonzero(no_lower, axis=1)
            self._true_rank[block] = np.count_nonzero(no_lower & self._true[rows], axis=1)

    def average_precisions(self) -> np.ndarray:
        """Each document's mean share of true labels at or above a true label; with no label, 1."""
        sums = self._by_document(self._true_rank / self._rank)
        return np.where(self._n_true > 0, sums / self._n_true.clip(1), 1)

    def ranking_losses(self) -> np.ndarray:
        """Each document's share of pairs of a true and a false label that aren't in order."""
        n_pairs = self._n_true * (self._true.shape[1] - self._n_true)
        return self._by_document(self._rank - self._true_rank) / n_pairs.clip(1)

    def precisions(self, k: int) -> np.ndarray:
        """Each document's P@k: the share of its best k labels that are true."""
        return self._gains(np.arange(self._true.shape[1]) < k) / k

    def ndcgs(self, k: int) -> np.ndarray:
        """Each document's nDCG@k. One with no label scores 0."""
        places = np.arange(self._true.shape[1])
        worth = (places < k) / np.log2(places + 2)
        return self._gains(worth) / np.append(1, worth.cumsum())[self._n_true]

    def macro_auc(self) -> float:
        """The mean area under ROC of the labels that some documents have and some don't, or NaN."""
        areas = []
        for column, true in self._columns:
            if n_pairs := len(true) * (len(column) - len(true)):
                ranks = (column.searchsorted(true) + column.searchsorted(true, "right") + 1) / 2
                areas.append((ranks.sum() - len(true) * (len(true) + 1) / 2) / n_pairs)
        return float(np.mean(areas)) if areas else np.nan

    def ceiling(self) -> float:
        """The best Micro-F1 of one threshold for each label, chosen on these true labels.

        It is a bound, and never a score. For a trial value f, each label takes the cut with the
        highest 2 × hits − f × given. F1 of those cuts is the next f, until it stops rising.
        """
        cuts = [
            (len(true) - true.searchsorted(true), len(column) - column.searchsorted(true))
            for column, true in self._columns
        ]
        best = 0.0
        while True:
            n_hits = n_given = 0
            for hits, given in cuts:
                gains = 2 * hits - best * given
                if len(gains) and gains[cut := gains.argmax()] > 0:
                    n_hits, n_given = n_hits + hits[cut], n_given + given[cut]
            f1 = float(2 * n_hits / max(n_given + len(self._documents), 1))
            if f1 <= best:
                return best
            best = f1

    def _gains(self, worth: np.ndarray) -> np.ndarray:
        """The `worth` of the places of a document's true labels. Equal scores share theirs."""
        higher = np.zeros_like(self._rank)
        for block, rows, own in self._blocks():
            higher[block] = np.count_nonzero(self._scores[rows] > own, axis=1)
        through = np.append(0, worth.cumsum())
        return self._by_document((through[self._rank] - through[higher]) / (self._rank - higher))

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Some true pairs at a time, with their documents and their own scores."""
        height = max(PAIRS_PER_BLOCK // max(self._true.shape[1], 1), 1)
        for start in range(0, len(self._labels), height):
            block = slice(start, start + height)
            rows = self._documents[block]
            yield block, rows, self._scores[rows, self._labels[block], None]

    def _by_document(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._documents, values, len(self._true))

    @cached_property
    def _columns(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each label, all its scores and those of its true documents, sorted."""
        columns = zip(self._scores.T, self._true.T, strict=True)
        return [(np.sort(column), np.sort(column[true])) for column, true in columns]
