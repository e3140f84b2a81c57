"""Ranking words so that a reader learns something from the first few.

A topic's likeliest words are "the" and "of", and most of a document's tokens are such words too.
So a topic model's probabilities and credits are scaled by how specific the word is to the label.
Other models' scores are contrasts between labels already, and are left as they are.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse

from cflda.models.base import MultiLabelClassifier

# At 1, "the" is still among the top words of Reuters' larger labels.
SHARPNESS = 3


def best_named(scores: np.ndarray, names: Sequence[str], n: int | None = None) -> dict[str, float]:
    """The names of the `n` highest positive scores, best first."""
    best = np.argsort(-scores, kind="stable")[:n]
    return {names[index]: float(scores[index]) for index in best if scores[index] > 0}


class WordRanker:
    """One fitted model's words, as they are shown."""

    def __init__(self, estimator: MultiLabelClassifier) -> None:
        sparse = estimator.sparse_word_scores()
        self._scores: Any
        self._scores = scores = estimator.label_word_scores() if sparse is None else sparse
        self._means = scores.mean(axis=0) if estimator.has_topics and len(scores) > 1 else None

    def top_words(self, label: int, vocabulary: Sequence[str], n: int) -> dict[str, float]:
        """The words that stand for a label best."""
        if issparse(self._scores):
            row = self._scores[label]
            return best_named(row.data, [vocabulary[word] for word in row.indices], n)
        return best_named(self._scores[label] * self.specificity(label, slice(None)), vocabulary, n)

    def contrasts(self, words: np.ndarray, credit: np.ndarray) -> np.ndarray:
        """A document's credit as it is shown. A topic's word speaks against the other labels."""
        if self._means is None:
            return credit.astype(np.float64)
        specific = credit * self.specificity(slice(None), words).T
        return np.where(specific > 0, specific, -specific.max(axis=1, keepdims=True))

    def specificity(self, label: int | slice, words: np.ndarray | slice) -> np.ndarray:
        """From 0, for a word no likelier than under the mean label, to 1 for the label's own."""
        if self._means is None:
            return np.ones(1)
        lift = self._scores[label, words] / self._means[words].clip(min=np.finfo(np.float32).tiny)
        return (np.log(lift.clip(min=1)) / np.log(len(self._scores))) ** SHARPNESS
