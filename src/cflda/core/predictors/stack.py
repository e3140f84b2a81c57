"""Predictors that put several scorers under a decision stage."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cflda.core.predictors.base import Predictor, WordScores
from cflda.core.predictors.estimator import EstimatorPredictor
from cflda.errors import InputError
from cflda.features.view import LENGTHS, WORDS, Views
from cflda.models.credit import Credit
from cflda.models.fitted import FittedEstimator
from cflda.models.stacking.decision_rule import Scored, Tags
from cflda.models.stacking.stack import Stack
from cflda.state import stored


@stored("text-stack-predictor")
@dataclass(frozen=True, eq=False)
class TextStackPredictor(Predictor):
    """A stack that needs each document's text."""

    stack: Stack

    has_probabilities = True

    @property
    def width(self) -> int:
        return self.stack.width

    def decide(self, views: Views, n_jobs: int | None) -> Scored:
        return self._stack_for(views).decide(views, n_jobs)

    def one_text(self) -> Callable[[str], Tags] | None:
        from cflda.models.stacking.one_text import one_text

        return one_text(self.stack, self.words, self.views)

    def credits(
        self, texts: Sequence[str], views: Views, labels: Sequence[np.ndarray]
    ) -> Iterator[list[Credit]]:
        trained = {WORDS: self.words, **self.views}
        return self._stack_for(views).credits(texts, views, trained, labels)

    @property
    def gives_one_label(self) -> bool:
        return self.stack.rule.one_label_from is not None

    @property
    def needs_known_words(self) -> bool:
        return self.stack.off_topic is None

    def check(self, n_labels: int) -> None:
        views = {**self.views, WORDS: self.words}
        self.stack.check({name: view.n_columns for name, view in views.items()}, n_labels)

    def _stack_for(self, views: Views) -> Stack:
        if LENGTHS not in views:
            raise InputError("This model reads texts, and these documents are word counts.")
        return self.stack

    def _every_score(self, texts: Sequence[str], n_jobs: int | None) -> np.ndarray:
        """One word is too little to show that a text is on the topic."""
        unfiltered = replace(self.stack, off_topic=None)
        chances, candidates = unfiltered.probabilities(self.read(texts, n_jobs), n_jobs)
        return candidates.dense(chances)


@stored("stack-predictor")
@dataclass(frozen=True, eq=False)
class StackPredictor(TextStackPredictor):
    """A stack that also keeps its scorers of words under a stage of their own, as an estimator.

    That decides on documents that come as word counts, and knows each label's words.
    """

    over_counts: FittedEstimator  # a `FusedLDA` or a `TunedLDA`

    def label_words(self, n_jobs: int | None) -> Iterator[WordScores]:
        return self._of_counts.label_words(n_jobs)

    def label_topics(self) -> np.ndarray:
        return self._of_counts.label_topics()

    def estimator(self, n_jobs: int | None) -> Any:
        return self._of_counts.estimator(n_jobs)

    def check(self, n_labels: int) -> None:
        super().check(n_labels)
        self.over_counts.check(self.words.n_columns, n_labels)
        self.over_counts.state.stack.check_for_counts(self.words.n_columns, n_labels)

    def _stack_for(self, views: Views) -> Stack:
        return self.stack if LENGTHS in views else self.over_counts.state.stack

    @cached_property
    def _of_counts(self) -> EstimatorPredictor:
        return EstimatorPredictor(self.words, {}, self.over_counts)
