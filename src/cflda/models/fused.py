"""The tuned topic model and a linear SVM under one decision stage."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from cflda.models.base import MultiLabelClassifier, WordCredit
from cflda.models.svm import LinearSVM
from cflda.models.tfidf import inverse_document_frequency, weigh_words
from cflda.models.tuned_lda import TunedLDA
from cflda.models.validation import check_fitted_array, check_flag
from cflda.models.weights import MAX_WEIGHT, word_weights

# Chosen once, for all corpora, on documents held out of training parts. The larger γ keeps the
# words with no evidence of their own, which a linear model can still use together.
LINEAR_SMOOTHING = 2.0
LINEAR_SETTINGS = {"loss": "squared-hinge", "tfidf": False, "tol": 0.1}


class FusedLDA(TunedLDA):
    """`TunedLDA` whose decision stage also sees a linear SVM's scores.

    The SVM reads TF-IDF times the root of the word's weight, at unit length. It carries most of a
    decision, so `word_credit` and `label_word_scores` are its own; `topic_model_` has the others.

    Parameters
    ----------
    cost : "auto" or float
        The SVM's cost.
    tfidf : bool
        False says that X holds TF-IDF already. The topic model then sees one token for each
        non-zero value.
    topics : bool
        False leaves the SVM and the decision stage alone, with no θ to `transform` to.

    The other parameters are those of `TunedLDA`.

    Examples
    --------
    >>> X, Y = [[4, 1, 0, 0], [0, 0, 3, 2]] * 10, [[1, 0], [0, 1]] * 10
    >>> FusedLDA(random_state=0).fit(X, Y).predict([[0, 0, 5, 1]]).tolist()
    [[0, 1]]
    """

    def __init__(
        self,
        *,
        weighting: str | ArrayLike | None = "chi-square",
        damping: bool = True,
        label_word_prior: str | float = "auto",
        test_prior_strength: str | float = "auto",
        cost: str | float = 0.5,
        tfidf: bool = True,
        topics: bool = True,
        optimize: str = "micro",
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            weighting=weighting,
            damping=damping,
            label_word_prior=label_word_prior,
            test_prior_strength=test_prior_strength,
            optimize=optimize,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.cost = cost
        self.tfidf = tfidf
        self.topics = topics

    def label_word_scores(self) -> np.ndarray:
        """The SVM's weights."""
        check_is_fitted(self)
        return self.scorers_["linear"].label_word_scores()

    def check_state(self) -> None:
        super().check_state()
        weights = self.scorers_["linear_weights"]
        check_fitted_array("linear_weights", weights, (self.n_features_in_,), np.float64)
        if not 0 <= weights.min() <= weights.max() <= MAX_WEIGHT:
            raise ValueError("linear_weights is out of range")

    def _parts(self) -> dict[str, type[MultiLabelClassifier]]:
        return (super()._parts() if self.topics else {}) | {"linear": LinearSVM}

    def _fit_scorers(
        self, X: csr_matrix, Y: csr_matrix, priors: dict[str, float], n_jobs: int | None
    ) -> dict[str, Any]:
        scorers = super()._fit_scorers(X, Y, priors, n_jobs)
        weights = word_weights(
            self.weighting, X, Y, self._topic_model(1).weight_scale, LINEAR_SMOOTHING
        )
        rarity = inverse_document_frequency(X) if self.tfidf else 1.0
        scorers["linear_weights"] = np.sqrt(weights) * rarity
        model = LinearSVM(cost=self.cost, random_state=self.seed_, n_jobs=n_jobs)
        model.set_params(**LINEAR_SETTINGS).fit(_features(scorers, X), Y)
        return scorers | {"linear": model.set_params(n_jobs=None)}

    def _part_scores(self, scorers: dict[str, Any], X: csr_matrix) -> list[np.ndarray]:
        linear = scorers["linear"].label_scores(_features(scorers, X))
        return [*super()._part_scores(scorers, X), linear]

    def _word_credit(self, X: csr_matrix) -> Iterator[WordCredit]:
        return self.scorers_["linear"].word_credit(_features(self.scorers_, self._damped(X)))

    def _damped(self, X: csr_matrix) -> csr_matrix:
        return super()._damped(X) if self.tfidf else X

    def _tokens(self, X: csr_matrix) -> csr_matrix:
        return X if self.tfidf else X.sign()

    def _check_params(self) -> None:
        super()._check_params()
        check_flag("tfidf", self.tfidf)
        check_flag("topics", self.topics)


def _features(scorers: dict[str, Any], X: csr_matrix) -> csr_matrix:
    return weigh_words(X, scorers["linear_weights"], unit_length=True)
