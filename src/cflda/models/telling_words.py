"""An estimator's words as a reader should see them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from cflda.models.credit import WordCredit

# At 1, "the" is still among the top words of Reuters' larger labels.
SHARPNESS = 3


class TellingWords:
    """For a model whose scores are contrasts between labels already."""

    def __init__(self, estimator: Any) -> None:
        self._estimator, self._scores = estimator, estimator.compact_word_scores()

    def of_label(self, label: int) -> tuple[np.ndarray, np.ndarray]:
        """Some words, by column, and how well each stands for the label."""
        row = self._scores[label]
        return (row.indices, row.data) if issparse(row) else (np.arange(len(row)), row)

    def in_documents(self, X: csr_matrix) -> Iterator[WordCredit]:
        """What each word of each document adds to each label."""
        return self._estimator.word_credit(X)


class TopicWords(TellingWords):
    """A topic's likeliest words are "the" and "of", and so are most of a document's tokens.

    So its probabilities and credits are scaled by how specific each word is to the label.
    """

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self._means = self._scores.mean(axis=0).clip(min=np.finfo(np.float32).tiny)

    def of_label(self, label: int) -> tuple[np.ndarray, np.ndarray]:
        words, scores = super().of_label(label)
        return words, scores * self._specificity(label, words)

    def in_documents(self, X: csr_matrix) -> Iterator[WordCredit]:
        """A topic's word speaks against the other labels."""
        for words, credit in super().in_documents(X):
            specific = credit * self._specificity(slice(None), words).T
            against = -specific.max(axis=1, keepdims=True)
            yield WordCredit(words, np.where(specific > 0, specific, against))

    def _specificity(self, label: int | slice, words: np.ndarray) -> np.ndarray:
        """From 0, for a word no likelier than under the mean label, to 1 for the label's own."""
        scores, n_labels = self._scores[label, words], len(self._scores)
        if n_labels == 1:
            return np.ones(scores.shape)
        return (np.log((scores / self._means[words]).clip(min=1)) / np.log(n_labels)) ** SHARPNESS
