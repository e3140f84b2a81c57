"""What every trained model can do, whichever trainer made it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from cflda.errors import DataError, InputError, input_error
from cflda.features.sentences import encoding
from cflda.features.view import LENGTHS, WORDS, View, Views
from cflda.features.words import WordView
from cflda.metrics.cutoffs import squeezed
from cflda.models.credit import Credit
from cflda.models.stacking.decision_rule import Scored, Tags
from cflda.state import Uncached

Fail = Callable[[str, int], DataError]  # makes the error for a cause and a text's position
WordScores = tuple[np.ndarray, np.ndarray]  # columns of the vocabulary, and a score for each
_WORDS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Predictor(Uncached, ABC):
    """Decides on labels, gives words their credit, and lists each label's words.

    A subclass is a frozen dataclass under `stored`, whose fields are arrays and other plain data.
    """

    words: WordView
    views: dict[str, View]  # any other ways in which it reads a text, by name

    has_probabilities: ClassVar[bool] = False  # whether its scores are calibrated

    @property
    @abstractmethod
    def width(self) -> int:
        """How many labels it scores for a document: all of them, unless it has a shortlist."""

    @abstractmethod
    def decide(self, views: Views, n_jobs: int | None) -> Scored:
        """Score some documents, and say which labels they get.

        `views` is what `read` gives, or only `WORDS` for documents that came as word counts.
        """

    @abstractmethod
    def credits(
        self, texts: Sequence[str], views: Views, labels: Sequence[np.ndarray]
    ) -> Iterator[list[Credit]]:
        """For each document, what its words add to the scores of its own array of `labels`."""

    @abstractmethod
    def check(self, n_labels: int) -> None:
        """Raise `ValueError` unless a predictor from a file is sound, and has so many labels."""

    def one_text(self) -> Callable[[str], Tags] | None:
        """A quicker way to a single text's tags than `read` and `decide`, if it has one."""
        return None

    def read(self, texts: Sequence[str], n_jobs: int | None, fail: Fail | None = None) -> Views:
        """Some texts in all of its views."""
        return read_texts(texts, self.words, self.views, n_jobs, fail)

    def label_words(self, n_jobs: int | None) -> Iterator[WordScores]:
        """For each label, words with positive scores that set it apart.

        Unless a subclass knows better, a word counts for the label that it raises most as a text.
        """
        vocabulary = self.words.vocabulary
        [of_no_word] = self._every_score([""], n_jobs)
        labels, gains = [], []
        for start in range(0, len(vocabulary), _WORDS_AT_ONCE):
            scores = self._every_score(vocabulary[start : start + _WORDS_AT_ONCE], n_jobs)
            labels.append((scores - of_no_word).argmax(axis=1))
            gains.append((scores - of_no_word).max(axis=1))
        label_of, gain_of = np.concatenate(labels), np.concatenate(gains)
        for label in range(len(of_no_word)):
            yield np.flatnonzero(label_of == label), gain_of[label_of == label]

    def bounded(self, score: float) -> float:
        """A score on a scale from 0 to 1."""
        return score if self.has_probabilities else squeezed(score)

    def label_topics(self) -> np.ndarray:
        """Topics × labels, from a model that has topics over its labels."""
        raise InputError("This model has no label topics. Dependency-LDA has: try dep-lda.")

    def estimator(self, n_jobs: int | None) -> Any:
        """A scikit-learn estimator of word counts, from a model that has one."""
        raise input_error(
            AttributeError,
            'This model reads texts, and has no estimator of word counts. trainer="stack" has one.',
        )

    @property
    def gives_one_label(self) -> bool:
        """Whether a document gets only its best label."""
        return False

    @property
    def needs_known_words(self) -> bool:
        """Whether it has nothing to go by in a text with no word of its vocabulary."""
        return True

    def _every_score(self, texts: Sequence[str], n_jobs: int | None) -> np.ndarray:
        scored = self.decide(self.read(texts, n_jobs), n_jobs)
        return scored.candidates.dense(scored.scores)


def read_texts(
    texts: Sequence[str],
    words: WordView,
    views: dict[str, View],
    n_jobs: int | None,
    fail: Fail | None = None,
) -> Views:
    """The texts' matrix in each view, and their lengths."""
    X, lengths = words.count(texts, fail)
    with encoding(n_jobs=n_jobs):
        others = {name: view.transform(texts) for name, view in views.items()}
    return {WORDS: X, LENGTHS: lengths, **others}
