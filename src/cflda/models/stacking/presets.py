"""The stacks that have names: the tuned topic model alone, and fused with a linear SVM."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, issparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from cflda.checks import check_flag, check_number
from cflda.features.tfidf import recounted
from cflda.features.weights import Weighting, word_weights
from cflda.models.base import WordCredit
from cflda.models.shortlist.svm import ShortlistSvm
from cflda.models.stacking.estimator import StackedClassifier
from cflda.models.stacking.linear_scorer import LinearLearner, LinearScorer
from cflda.models.stacking.proposers import AllLabels, ProposerLearner, ShortlistLearner
from cflda.models.stacking.scorer import Learner
from cflda.models.stacking.topic_learner import TopicLearner
from cflda.models.stacking.topic_scorer import TopicScorer
from cflda.models.telling_words import TopicWords
from cflda.models.topics.dependency_lda import DependencyLDA
from cflda.models.topics.tables import check_prior

MANY_LABELS, SHORTLIST = 1000, 128


@dataclass(kw_only=True, eq=False, repr=False)
class _TopicStack(ClassNamePrefixFeaturesOutMixin, TransformerMixin, StackedClassifier):
    """A preset that has a topic model among its scorers."""

    weighting: Weighting = "chi-square"
    damping: bool = True
    label_word_prior: str | float = "auto"
    test_prior_strength: str | float = "auto"
    optimize: str = "micro"

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The topic model's θ: documents × labels."""
        return self.topic_model_.transform(self._topics().tokens(self._checked(X)))

    @property
    def topic_model_(self) -> DependencyLDA:
        """The topic model, fitted on all documents."""
        return self._topics().model.estimator

    @property
    def topic_label_(self) -> np.ndarray:
        """Topics × labels, as in `DependencyLDA`."""
        return self.topic_model_.topic_label_

    def label_topics(self) -> np.ndarray | None:
        return getattr(self, "topic_label_", None)  # which `topics=False` leaves out

    def _begin_fit(self, X: ArrayLike, y: ArrayLike) -> tuple[csr_matrix, csr_matrix]:
        counts, Y = super()._begin_fit(X, y)
        if callable(self.weighting):
            tokens = recounted(counts, self._counting())
            self.function_weights_ = word_weights(self.weighting, tokens, Y, 0, 0)
        return counts, Y

    def _topics(self) -> TopicScorer:
        return self._part("a topic model", TopicScorer)

    def _topic_learner(self) -> TopicLearner:
        return TopicLearner(self.weighting, self._counting(), self._given_priors())

    def _counting(self) -> str:
        return "damped" if self.damping else "raw"

    def _given_priors(self) -> dict[str, Any]:
        priors = {name: getattr(self, name) for name in ("label_word_prior", "test_prior_strength")}
        return {n: v for n, v in priors.items() if not (isinstance(v, str) and v == "auto")}

    def _check_params(self) -> None:
        super()._check_params()
        check_flag("damping", self.damping)
        for name, value in self._given_priors().items():
            check_prior(f"{name}, unless 'auto',", value)

    @property
    def _n_features_out(self) -> int:
        return len(self.classes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on points in a plane, which are not counts
        return tags


class TunedLDA(_TopicStack):
    """Dependency-LDA with weighted words, damped counts, searched priors and a decision stage.

    Parameters
    ----------
    weighting : None, a scheme's name, array or function
        As in `LabeledLDA`.
    damping : bool
        Count a word that occurs n times as 1 + ln n.
    label_word_prior, test_prior_strength : "auto" or float
        β, and η_d in Eq. (19). "auto" chooses on held-out training documents.
    optimize : "micro" or "macro"
        The F1 that the thresholds aim at.
    random_state, n_jobs
        As in scikit-learn. The result is the same for any `n_jobs`.

    Attributes
    ----------
    topic_model_ : DependencyLDA
        Fitted on all documents, with the chosen priors.
    thresholds_ : ndarray of shape (n_labels,)
        The cuts on `predict_proba`.

    Examples
    --------
    >>> X, Y = [[4, 1, 0, 0], [0, 0, 3, 2]] * 10, [[1, 0], [0, 1]] * 10
    >>> TunedLDA(random_state=0).fit(X, Y).predict_proba([[0, 0, 5, 1]]).round().tolist()
    [[0.0, 1.0]]
    """

    telling_words = TopicWords

    def label_word_scores(self) -> np.ndarray:
        """The topic model's φ."""
        return self.topic_model_.label_word_scores()

    def check_state(self) -> None:
        super().check_state()
        self._topics()

    def _parts(self, n_labels: int) -> tuple[ProposerLearner, list[Learner]]:
        return AllLabels(n_labels), [self._topic_learner()]

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        return self.topic_model_.word_credit(self._topics().tokens(X))


@dataclass(kw_only=True, eq=False, repr=False)
class FusedLDA(_TopicStack):
    """The tuned topic model and a linear SVM under one decision stage.

    The SVM reads TF-IDF times the root of the word's weight, at unit length. It carries most of a
    decision, so `word_credit` and `label_word_scores` are its own; `topic_model_` has the others.
    The parameters and attributes of `TunedLDA` mean the same here.

    Parameters
    ----------
    cost : "auto" or float
        The SVM's cost.
    tfidf : bool
        False says that X holds TF-IDF already. The topic model then sees one token for each
        non-zero value.
    topics : bool
        False leaves the SVM and the decision stage alone, with no θ to `transform` to.
    shortlist : "auto", int or None
        Score only so many labels for each document, and give the rest 0. "auto" takes 128 if there
        are over 1,000 labels. The topic model then proposes them, whatever `topics` says, the
        priors aren't searched, and the SVM is sparse, with no word weight and a `cost` of 0.5
        for "auto".

    Examples
    --------
    >>> X, Y = [[4, 1, 0, 0], [0, 0, 3, 2]] * 10, [[1, 0], [0, 1]] * 10
    >>> FusedLDA(random_state=0).fit(X, Y).predict([[0, 0, 5, 1]]).tolist()
    [[0, 1]]
    """

    takes_tfidf = takes_ngrams = True

    cost: str | float = 0.5
    tfidf: bool = True
    topics: bool = True
    shortlist: str | int | None = "auto"

    def label_word_scores(self) -> np.ndarray:
        """The SVM's weights."""
        scores = self._linear().word_weights()
        return scores.toarray() if issparse(scores) else scores

    def compact_word_scores(self) -> np.ndarray | csr_matrix:
        return self._linear().word_weights()

    def check_state(self) -> None:
        super().check_state()
        self._linear()

    def _parts(self, n_labels: int) -> tuple[ProposerLearner, list[Learner]]:
        size, topics = self.shortlist, self._topic_learner()
        counting = self._counting() if self.tfidf else "raw"
        if isinstance(size, str):
            size = SHORTLIST if n_labels > MANY_LABELS else None
        if size is not None:
            cost = 0.5 if isinstance(self.cost, str) else self.cost
            return ShortlistLearner(topics, min(size, n_labels), counting, self.tfidf, cost), []
        linear = LinearLearner(self.weighting, counting, self.tfidf, self.cost)
        return AllLabels(n_labels), [topics, linear] if self.topics else [linear]

    def _linear(self) -> Any:
        return self._part("an SVM", LinearScorer, ShortlistSvm)

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        linear = self._linear()
        return (linear.credit(document, slice(None)) for document in X)

    def _counting(self) -> str:
        return super()._counting() if self.tfidf else "presence"

    def _check_params(self) -> None:
        super()._check_params()
        check_flag("tfidf", self.tfidf)
        check_flag("topics", self.topics)
        if not (isinstance(self.cost, str) and self.cost == "auto"):
            check_number("cost, unless 'auto',", self.cost, above=0)
        if self.shortlist not in ("auto", None):
            check_number("shortlist, unless 'auto' or None,", self.shortlist, whole=True, least=2)
