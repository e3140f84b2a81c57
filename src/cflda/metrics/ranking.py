"""Measures of scores (documents × labels) that need no cutoff, and the best that cutoffs can do.

The three measures treat ties and empty cases as scikit-learn does.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from cflda.errors import InputError
from cflda.metrics.matrices import label_matrix, score_matrix

# The most scores that are compared at once.
PAIRS_PER_BLOCK = 2**22


class Ranking:
    """Where each true label stands among its document's labels, and among its label's documents.

    >>> ranking = Ranking([[1, 0], [0, 1]], [[0.9, 0.1], [0.6, 0.4]])
    >>> ranking.average_precision(), ranking.ranking_loss(), ranking.macro_auc(), ranking.ceiling()
    (0.75, 0.5, 1.0, 1.0)
    """

    def __init__(self, true: ArrayLike, scores: ArrayLike) -> None:
        self._scores, self._true = score_matrix(scores), label_matrix("true", true).toarray() > 0
        if self._true.shape != self._scores.shape:
            shapes = self._true.shape, self._scores.shape
            raise InputError("true has the shape {}, but scores has {}.".format(*shapes))
        self._documents, labels = np.nonzero(self._true)
        self._n_true = self._true.sum(axis=1)
        # For each true pair: its document's labels that score no lower, and the true ones of those.
        self._rank, self._true_rank = np.zeros((2, len(labels)))
        height = max(PAIRS_PER_BLOCK // max(self._true.shape[1], 1), 1)
        for start in range(0, len(labels), height):
            block = slice(start, start + height)
            rows = self._documents[block]
            no_lower = self._scores[rows] >= self._scores[rows, labels[block], None]
            self._rank[block] = np.count_nonzero(no_lower, axis=1)
            self._true_rank[block] = np.count_nonzero(no_lower & self._true[rows], axis=1)
        self._columns = list(self._sorted_columns())

    def average_precision(self) -> float:
        """The share of true labels at or above a true label, as a mean by document.

        A document with no label scores 1.
        """
        sums = self._by_document(self._true_rank / self._rank)
        return float(np.where(self._n_true > 0, sums / self._n_true.clip(1), 1).mean())

    def ranking_loss(self) -> float:
        """The share of a document's pairs of a true and a false label that aren't in order."""
        n_pairs = self._n_true * (self._true.shape[1] - self._n_true)
        return float((self._by_document(self._rank - self._true_rank) / n_pairs.clip(1)).mean())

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

    def _by_document(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._documents, values, len(self._true))

    def _sorted_columns(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each label, all its scores and those of its true documents."""
        for column, true in zip(self._scores.T, self._true.T, strict=True):
            yield np.sort(column), np.sort(column[true])
