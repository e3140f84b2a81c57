"""Any estimator with the methods of a `Stack`, and its words as a reader should see them.

A topic's likeliest words are "the" and "of", and most of a document's tokens are such words too.
So a topic model's probabilities and credits are scaled by how specific the word is to the label.
Other models' scores are contrasts between labels already, and are left as they are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse

from cflda.features.view import WORDS, Views
from cflda.models.credit import Credit, WordCredit
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.tags import best_named

# At 1, "the" is still among the top words of Reuters' larger labels.
SHARPNESS = 3


@dataclass(eq=False)
class EstimatorJudge:
    """Decides by the estimator's own margins."""

    estimator: Any

    @property
    def width(self) -> int:
        return len(self.estimator.classes_)

    def decide(self, views: Views, n_jobs: int | None = None) -> Scored:
        scores = self.estimator.label_scores(views[WORDS])
        margins = self.estimator.margins(scores)
        return Scored(scores, margins, margins > 0, Candidates(self.width))

    def credits(
        self, texts: Sequence[str], views: Views, trained: Any, labels: Sequence[np.ndarray]
    ) -> Iterator[list[Credit]]:
        """A topic's word speaks against the other labels."""
        found = self.estimator.word_credit(views[WORDS])
        for (words, credit), wanted in zip(found, labels, strict=True):
            if self._means is not None:
                specific = credit * self._specificity(slice(None), words).T
                credit = np.where(specific > 0, specific, -specific.max(axis=1, keepdims=True))
            yield [WordCredit(words, credit[:, wanted])]

    def top_words(self, label: int, vocabulary: Sequence[str], n: int) -> dict[str, float]:
        """The words that stand for a label best."""
        row = self._scores[label]
        if issparse(row):
            return best_named(row.data, [vocabulary[word] for word in row.indices], n)
        if self._means is not None:
            row = row * self._specificity(label, slice(None))
        return best_named(row, vocabulary, n)

    @cached_property
    def _scores(self) -> Any:
        sparse = self.estimator.sparse_word_scores()
        return self.estimator.label_word_scores() if sparse is None else sparse

    @cached_property
    def _means(self) -> Any:
        return self._scores.mean(axis=0) if self.estimator.has_topics and self.width > 1 else None

    def _specificity(self, label: int | slice, words: np.ndarray | slice) -> np.ndarray:
        """From 0, for a word no likelier than under the mean label, to 1 for the label's own."""
        lift = self._scores[label, words] / self._means[words].clip(min=np.finfo(np.float32).tiny)
        return (np.log(lift.clip(min=1)) / np.log(self.width)) ** SHARPNESS
