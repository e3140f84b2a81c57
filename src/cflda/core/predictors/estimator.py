"""A predictor that is one estimator over word counts."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cflda.core.predictors.base import Predictor, WordScores
from cflda.features.view import WORDS, Views
from cflda.models.credit import Credit, WordCredit
from cflda.models.fitted import FittedEstimator
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.decision_rule import Scored
from cflda.models.telling_words import TellingWords
from cflda.state import stored


@stored("estimator-predictor")
@dataclass(frozen=True, eq=False)
class EstimatorPredictor(Predictor):
    """Decides by the estimator's own margins."""

    fitted: FittedEstimator

    @property
    def width(self) -> int:
        return len(self.fitted.state.classes)

    def decide(self, views: Views, n_jobs: int | None) -> Scored:
        estimator = self.estimator(n_jobs)
        scores = estimator.label_scores(views[WORDS])
        margins = estimator.margins(scores)
        return Scored(scores, margins, margins > 0, Candidates(self.width))

    def credits(
        self, texts: Sequence[str], views: Views, labels: Sequence[np.ndarray]
    ) -> Iterator[list[Credit]]:
        found = self._telling_words.in_documents(views[WORDS])
        for (words, credit), wanted in zip(found, labels, strict=True):
            yield [WordCredit(words, credit[:, wanted])]

    def label_words(self, n_jobs: int | None) -> Iterator[WordScores]:
        return map(self._telling_words.of_label, range(self.width))

    def bounded(self, score: float) -> float:
        return self.fitted.estimator.bounded(score)

    def label_topics(self) -> np.ndarray:
        topics = self.fitted.estimator.label_topics()
        return super().label_topics() if topics is None else topics

    def estimator(self, n_jobs: int | None) -> Any:
        estimator = copy(self.fitted.estimator)  # so that no change to it reaches the model
        estimator.n_jobs = n_jobs
        return estimator

    def check(self, n_labels: int) -> None:
        self.fitted.build()  # Its kernels check no index.
        self.fitted.check(self.words.n_columns, n_labels)

    @cached_property
    def _telling_words(self) -> TellingWords:
        return self.fitted.estimator.telling_words(self.fitted.estimator)
