"""Dependency-LDA (Rubin et al., 2012) and its weighted form, WD-LDA."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.models.topics.base import Sweeps, TopicModel, TopicState
from cflda.models.topics.dependency_settings import table_3_settings
from cflda.models.topics.kernels.documents import LabelPrior
from cflda.models.topics.kernels.gibbs_topics import sample_topics
from cflda.models.topics.tables import (
    TEST_PRIORS,
    check_prior,
    check_repeats,
    check_topic_sets,
    dependency_prior,
)
from cflda.models.topics.training import TrainingSet
from cflda.native.random import derive_key
from cflda.native.threads import map_threads

SWEEPS = Sweeps(training=16, testing=32)
_BY_TABLE_3 = ("n_topics", "topic_label_prior", "test_topic_prior_sum")  # if they are None


@dataclass(frozen=True)
class DependencyState(TopicState):
    topic_sets: Annotated[np.ndarray, "topic_sets_"]


@dataclass(kw_only=True, eq=False, repr=False)
class DependencyLDA(TopicModel):
    """L-LDA under a second topic model, whose topics are groups of labels that occur together.

    The parameters and attributes of `LabeledLDA` mean the same here, but there is no `algorithm`
    or `doc_label_prior`, and `weight_scale` is 3. Priors and sizes left at None follow the row of
    the paper's Table 3 that is nearest in label count.

    Parameters
    ----------
    n_topics : int or None
        T, the number of topics over labels.
    prior_strength : float
        η_d in training, shared equally among a document's labels.
    topic_label_prior : float or None
        β′ of each label.
    doc_topic_prior : float
        α′ of each topic, in training.
    test_prior_strength : float
        η_d in Eq. (19): how many tokens the topics' opinion is worth.
    test_label_prior_sum : float
        α_d in Eq. (19), summed over the labels.
    test_topic_prior_sum : float or None
        α′ in Eq. (18), summed over the topics.
    n_topic_sweeps, n_topic_chains : int
        Sweeps and chains of Eq. (15). Topics of different chains don't line up and can't be
        averaged, so each chain's set is kept, and the test chains take them in turn.

    Attributes
    ----------
    topic_sets_ : ndarray of shape (n_topic_chains, n_topics, n_labels)
        Eq. (16) for each chain.
    topic_label_ : ndarray of shape (n_topics, n_labels)
        The first of them.

    Examples
    --------
    >>> X = [[4, 1, 0, 0], [0, 0, 3, 2], [2, 1, 2, 1]]
    >>> Y = [[1, 0], [0, 1], [1, 1]]
    >>> model = DependencyLDA(threshold=0.5, random_state=0).fit(X, Y)
    >>> model.transform([[0, 0, 9, 4]]).argmax(axis=1).tolist()
    [1]
    """

    State = DependencyState

    weight_scale: float = 3.0
    n_topics: int | None = None
    prior_strength: float = 50.0
    topic_label_prior: float | None = None
    doc_topic_prior: float = 0.01
    test_prior_strength: float = 100.0
    test_label_prior_sum: float = 1.0
    test_topic_prior_sum: float | None = None
    n_topic_sweeps: int = 64
    n_topic_chains: int = 2

    @property
    def topic_label_(self) -> np.ndarray:
        """Topics × labels, Eq. (16), from the first chain."""
        return self.topic_sets_[0]

    def label_topics(self) -> np.ndarray:
        return self.topic_label_

    def check_state(self) -> None:
        super().check_state()
        shape = (self.n_topic_chains, int(self._setting("n_topics")), len(self.classes_))
        check_topic_sets(self.topic_sets_, shape)

    def _train(self, training: TrainingSet, Y: csr_matrix) -> csr_matrix:
        chains = range(self.n_topic_chains)
        sets = map_threads(lambda chain: self._sample_topics(training, chain), chains, self.n_jobs)
        self.topic_sets_ = np.array(sets, np.float32)
        return self._sample_words(training, self.prior_strength / np.diff(Y.indptr))

    def _sample_topics(self, training: TrainingSet, chain: int) -> np.ndarray:
        """Eq. (16) at the end of one chain."""
        cells, n_labels = training.cells, training.n_labels
        n_topics, prior = int(self._setting("n_topics")), float(self._setting("topic_label_prior"))
        key = derive_key(self.seed_, -1 - chain)  # the chains over words use those from 0 up
        topics = np.random.default_rng(key).integers(n_topics, size=len(cells.labels))
        priors = (float(self.doc_topic_prior), prior)
        n_sweeps = int(self.n_topic_sweeps)
        sample_topics(
            cells.label_starts, cells.labels, n_labels, n_topics, *priors, n_sweeps, key, topics
        )
        counts = np.bincount(topics * n_labels + cells.labels, minlength=n_topics * n_labels)
        smoothed = counts.reshape(n_topics, n_labels) + prior
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    def _label_prior(self) -> LabelPrior:
        return dependency_prior(self.topic_sets_, *map(self._setting, TEST_PRIORS))

    def _default_sweeps(self) -> Sweeps:
        return SWEEPS

    def _defaults(self) -> dict[str, Any]:
        row = table_3_settings(len(self.classes_))
        return super()._defaults() | {name: getattr(row, name) for name in _BY_TABLE_3}

    def _check_params(self) -> None:
        super()._check_params()
        check_repeats("n_topic_sweeps", self.n_topic_sweeps)
        check_repeats("n_topic_chains", self.n_topic_chains)
        check_repeats("n_topics", self._setting("n_topics"))
        for name in ("prior_strength", "topic_label_prior", "doc_topic_prior", *TEST_PRIORS):
            check_prior(name, self._setting(name) if name in _BY_TABLE_3 else getattr(self, name))
