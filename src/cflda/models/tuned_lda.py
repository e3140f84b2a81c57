"""A topic model that sets itself up from the training documents, with calibrated probabilities."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cflda.models.base import MultiLabelClassifier, WordCredit
from cflda.models.decision_stage import DecisionStage, Evidence, macro_thresholds, micro_thresholds
from cflda.models.dependency_lda import DependencyLDA
from cflda.models.prior_search import search_priors
from cflda.models.threads import map_threads
from cflda.models.thresholds import held_out_folds
from cflda.models.topic_model import check_prior
from cflda.models.validation import check_choice, check_fitted_array, check_flag

THRESHOLDS = {"micro": micro_thresholds, "macro": macro_thresholds}

# The decision stage learns from this many documents at most, and this many of their pairs.
MOST_HELD_OUT = 20_000
MOST_HELD_OUT_PAIRS = 4_000_000
# With fewer true pairs out of fold, as when every label occurs once, there is nothing to learn.
FEWEST_TRUE_PAIRS = 5
PAIRS_PER_BLOCK = 2**16
MOST_TOPICS = 48

# Chosen once, for all corpora, on documents held out of training parts.
TOPIC_SETTINGS = {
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


class TunedLDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MultiLabelClassifier):
    """Dependency-LDA with weighted words, damped counts, searched priors and a decision stage.

    Parameters
    ----------
    weighting : None, a scheme's name or array of shape (n_words,)
        As in `DependencyLDA`.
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

    def __init__(
        self,
        *,
        weighting: str | ArrayLike | None = "chi-square",
        damping: bool = True,
        label_word_prior: str | float = "auto",
        test_prior_strength: str | float = "auto",
        optimize: str = "micro",
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.weighting = weighting
        self.damping = damping
        self.label_word_prior = label_word_prior
        self.test_prior_strength = test_prior_strength
        self.optimize = optimize
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Documents × labels: each label's probability. After a 1-D `y`, rows sum to 1."""
        return self.label_scores(X)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The topic model's θ: documents × labels."""
        counts = self._damped(self._checked(X))
        return self.topic_model_.transform(self._tokens(counts))

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities less the thresholds."""
        return scores - self.thresholds_

    @property
    def topic_model_(self) -> DependencyLDA:
        """The topic model, fitted on all documents."""
        if "topics" not in self.scorers_:
            raise AttributeError("This model was fitted without a topic model.")
        return self.scorers_["topics"]

    @property
    def topic_label_(self) -> np.ndarray:
        """Topics × labels, as in `DependencyLDA`."""
        return self.topic_model_.topic_label_

    def label_word_scores(self) -> np.ndarray:
        """The topic model's φ."""
        check_is_fitted(self)
        return self.topic_model_.label_word_scores()

    def check_state(self) -> None:
        self._check_params()
        n_words, n_labels = self.n_features_in_, len(self.classes_)
        check_fitted_array("thresholds_", self.thresholds_, (n_labels,), np.float64)
        if not isinstance(self.stage_, DecisionStage):
            raise ValueError("stage_ is not a decision stage")
        self.stage_.check_state(len(self._parts()), n_labels)
        shapes = {"label_share": (n_labels,), "known_words": (n_words,)}
        for name, shape in shapes.items():
            check_fitted_array(name, self.scorers_[name], shape, np.float64)
            if not 0 <= self.scorers_[name].min() <= self.scorers_[name].max() <= 1:
                raise ValueError(f"{name} is out of range")
        if set(self.scorers_) - {"linear_weights"} != {*shapes, *self._parts()}:
            raise ValueError("the scoring models disagree with the parameters")
        for name, kind in self._parts().items():
            part = self.scorers_[name]
            if type(part) is not kind or (part.n_features_in_, len(part.classes_)) != (
                n_words,
                n_labels,
            ):
                raise ValueError(f"the {name} model doesn't fit the whole")
            part.check_state()

    def _fit(self, X: csr_matrix, Y: csr_matrix) -> None:
        self._check_params()
        X = self._damped(X)
        priors = self._choose_priors(X, Y)
        enough = min(MOST_HELD_OUT, max(MOST_HELD_OUT_PAIRS // Y.shape[1], 1))
        folds = [fold for fold in held_out_folds(X.shape[0], enough, self.seed_) if Y[fold[0]].nnz]

        def score_fold(fold: tuple[np.ndarray, np.ndarray]) -> Evidence:
            kept, held = fold
            return self._evidence(self._fit_scorers(X[kept], Y[kept], priors, 1), X[held])

        parts = map_threads(score_fold, folds, self.n_jobs)
        self.scorers_ = self._fit_scorers(X, Y, priors, self.n_jobs)
        truths = [Y[held].toarray() > 0 for _, held in folds]
        n_true = sum((t & (p.label_share > 0)).sum() for t, p in zip(truths, parts, strict=True))
        if n_true < FEWEST_TRUE_PAIRS:
            rows = np.argsort(np.diff(Y.indptr) == 0, kind="stable")[:enough]
            parts, truths = [self._evidence(self.scorers_, X[rows])], [Y[rows].toarray() > 0]

        evidence, truth = Evidence.join(parts), np.vstack(truths)
        self.stage_ = DecisionStage().fit(evidence, truth, self.seed_)
        self.thresholds_ = np.zeros(Y.shape[1])
        if self.multilabel_:
            self.thresholds_ = THRESHOLDS[self.optimize](self.stage_.probabilities(evidence), truth)

    def _scores(self, X: csr_matrix) -> np.ndarray:
        X, size = self._damped(X), max(PAIRS_PER_BLOCK // len(self.classes_), 64)
        blocks = map_threads(
            lambda at: self.stage_.probabilities(self._evidence(self.scorers_, X[at : at + size])),
            range(0, X.shape[0], size),
            self.n_jobs,
        )
        chances = np.vstack(blocks)
        return chances if self.multilabel_ else chances / chances.sum(axis=1, keepdims=True)

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        return self.topic_model_.word_credit(self._tokens(self._damped(X)))

    def _parts(self) -> dict[str, type[MultiLabelClassifier]]:
        """The models whose scores go to the decision stage."""
        return {"topics": DependencyLDA}

    def _fit_scorers(
        self, X: csr_matrix, Y: csr_matrix, priors: dict[str, float], n_jobs: int | None
    ) -> dict[str, Any]:
        scorers: dict[str, Any] = {
            "label_share": Y.getnnz(axis=0) / X.shape[0],
            "known_words": np.sign(X.getnnz(axis=0)).astype(np.float64),
        }
        if "topics" in self._parts():
            model = self._topic_model(Y.shape[1]).set_params(**priors, n_jobs=n_jobs)
            scorers["topics"] = model.fit(self._tokens(X), Y).set_params(n_jobs=None)
        return scorers

    def _part_scores(self, scorers: dict[str, Any], X: csr_matrix) -> list[np.ndarray]:
        return [np.log(scorers["topics"].transform(self._tokens(X)))] if "topics" in scorers else []

    def _evidence(self, scorers: dict[str, Any], X: csr_matrix) -> Evidence:
        scores = np.array(self._part_scores(scorers, X))
        share = np.broadcast_to(scorers["label_share"], scores.shape[1:])
        return Evidence(scores, share, self._tokens(X) @ scorers["known_words"])

    def _topic_model(self, n_labels: int) -> DependencyLDA:
        model = DependencyLDA(weighting=self.weighting, random_state=self.seed_)
        return model.set_params(n_topics=min(n_labels, MOST_TOPICS), **TOPIC_SETTINGS)

    def _choose_priors(self, X: csr_matrix, Y: csr_matrix) -> dict[str, float]:
        if "topics" not in self._parts():
            return {}
        given = {name: value for name, value in self._priors().items() if value != "auto"}
        model = self._topic_model(Y.shape[1]).set_params(n_jobs=self.n_jobs)
        return search_priors(model, self._tokens(X), Y, given, self.seed_)

    def _priors(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("label_word_prior", "test_prior_strength")}

    def _damped(self, X: csr_matrix) -> csr_matrix:
        if not self.damping:
            return X
        counts = np.minimum(X.data, 1) + np.log(np.maximum(X.data, 1))
        return csr_matrix((counts, X.indices, X.indptr), X.shape)

    def _tokens(self, X: csr_matrix) -> csr_matrix:
        """The counts as the topic model sees them."""
        return X

    def _check_params(self) -> None:
        check_flag("damping", self.damping)
        check_choice("optimize", self.optimize, THRESHOLDS)
        for name, value in self._priors().items():
            if not (isinstance(value, str) and value == "auto"):
                check_prior(f"{name}, unless 'auto',", value)

    @property
    def _n_features_out(self) -> int:
        return len(self.classes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on points in a plane, which are not counts
        return tags
