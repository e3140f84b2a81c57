"""Dependency-LDA as a part of a stack."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_choice
from cflda.features.tfidf import COUNTINGS, recount, recounted
from cflda.models.credit import WordCredit
from cflda.models.fitted import FittedEstimator
from cflda.models.stacking.scorer import CreditingScorer
from cflda.models.topics import tables
from cflda.state import Upgradable, stored


@stored("topic-scorer")
@dataclass(frozen=True, eq=False)
class TopicScorer(CreditingScorer, Upgradable):
    """Scores a label by ln θ."""

    model: FittedEstimator  # a `DependencyLDA`
    counting: str

    def tokens(self, X: csr_matrix) -> csr_matrix:
        """The counts as the topic model reads them."""
        return recounted(X, self.counting)

    def scores(self, X: csr_matrix) -> np.ndarray:
        return np.log(self._theta(X, recount(X.data, self.counting)))

    def credit(self, document: csr_matrix, labels: np.ndarray) -> WordCredit:
        """What ln θ loses, to first order, without the word. One that fits every label adds 0."""
        counts, model = recount(document.data, self.counting), self.model.estimator
        [theta] = self._theta(document, counts)
        words, shares = model.share_out(document.indices, counts, theta)
        amounts = shares.sum(axis=1, keepdims=True)
        mass = amounts.sum() + model.test_prior_strength + model.test_label_prior_sum
        return WordCredit(words, (shares[:, labels] / theta[labels] - amounts) / mass)

    def check(self, n_columns: int, n_labels: int) -> None:
        check_choice("counting", self.counting, COUNTINGS)
        self.model.check(n_columns, n_labels, "DependencyLDA")
        state = self.model.state
        params, arrays = state.params, (state.word_weights, state.counts, state.label_totals)
        check_choice("inference", params["inference"], ["expected"])
        tables.check_word_counts(*arrays, (n_columns, n_labels))
        shape = params["n_topic_chains"], params["n_topics"], n_labels
        tables.check_topic_sets(state.topic_sets, shape)
        tables.check_repeats("n_test_sweeps", params["n_test_sweeps"])
        for name in ("label_word_prior", *tables.TEST_PRIORS):
            tables.check_prior(name, params[name])

    @cached_property
    def expectation_tables(self) -> tables.ExpectationTables:
        return tables.expectation_tables(self.model.state)

    def _theta(self, X: csr_matrix, counts: np.ndarray) -> np.ndarray:
        return tables.expectation(self.expectation_tables, X, counts)
