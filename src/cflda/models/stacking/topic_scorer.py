"""Dependency-LDA as a part of a stack."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_choice
from cflda.features.tfidf import COUNTINGS, recount, recounted
from cflda.features.weights import Weighting
from cflda.models.base import WordCredit
from cflda.models.stacking.prior_search import search_priors
from cflda.models.stacking.scorer import CreditingScorer, Learner
from cflda.models.topics.dependency_lda import DependencyLDA
from cflda.state import stored

MOST_TOPICS = 48
# Chosen once, for all corpora, on documents held out of training parts.
SETTINGS = {
    "inference": "expected",
    "n_sweeps": 4,
    "n_test_sweeps": 8,
    "n_topic_sweeps": 32,
    "n_topic_chains": 1,
    "topic_label_prior": 0.1,
    "test_topic_prior_sum": 1.0,
    "test_label_prior_sum": 3.0,
    "threshold": 0.5,
}


@stored("topic-scorer")
@dataclass(frozen=True, eq=False)
class TopicScorer(CreditingScorer):
    """Scores a label by ln θ."""

    model: DependencyLDA
    counting: str

    def tokens(self, X: csr_matrix) -> csr_matrix:
        """The counts as the topic model reads them."""
        return recounted(X, self.counting)

    def scores(self, X: csr_matrix) -> np.ndarray:
        return np.log(self._theta(X, recount(X.data, self.counting)))

    def credit(self, document: csr_matrix, labels: np.ndarray) -> WordCredit:
        """What ln θ loses, to first order, without the word. One that fits every label adds 0."""
        counts, model = recount(document.data, self.counting), self.model
        [theta] = self._theta(document, counts)
        words, shares = model.share_out(document.indices, counts, theta)
        amounts = shares.sum(axis=1, keepdims=True)
        mass = amounts.sum() + model.test_prior_strength + model.test_label_prior_sum
        return WordCredit(words, (shares[:, labels] / theta[labels] - amounts) / mass)

    def check(self, n_columns: int, n_labels: int) -> None:
        check_choice("counting", self.counting, COUNTINGS)
        check_choice("inference", self.model.inference, ["expected"])
        self.model.check_sizes(n_columns, n_labels)

    @cached_property
    def _theta(self) -> Callable[[csr_matrix, np.ndarray], np.ndarray]:
        return self.model.expectation()


@dataclass(frozen=True, eq=False)
class TopicLearner(Learner):
    """Searches the priors that aren't given, and trains with few sweeps."""

    weighting: Weighting
    counting: str
    priors: dict[str, float]

    def tuned(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> Self:
        model, tokens = self._model(Y, seed, n_jobs), recounted(X, self.counting)
        return replace(self, priors=search_priors(model, tokens, Y, self.priors, seed))

    def fit(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> TopicScorer:
        model = self._model(Y, seed, n_jobs).fit(recounted(X, self.counting), Y)
        return TopicScorer(model.set_params(n_jobs=None), self.counting)

    def _model(self, Y: csr_matrix, seed: int, n_jobs: int | None) -> DependencyLDA:
        model = DependencyLDA(weighting=self.weighting, random_state=seed, n_jobs=n_jobs)
        return model.set_params(n_topics=min(Y.shape[1], MOST_TOPICS), **SETTINGS, **self.priors)
