"""A stack over word counts, as a scikit-learn estimator."""

from dataclasses import dataclass, replace
from typing import Annotated, TypeVar

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from cflda.checks import check_choice
from cflda.features.view import WORDS
from cflda.models.base import EstimatorState, MultiLabelClassifier
from cflda.models.stacking.linear_scorer import LinearLearner
from cflda.models.stacking.pairs import as_dense
from cflda.models.stacking.scorer import Learner, Scorer
from cflda.models.stacking.shortlisting import ShortlistLearner
from cflda.models.stacking.stack import Stack
from cflda.models.stacking.thresholds import THRESHOLDS, HeldOut
from cflda.models.stacking.training import Beside, StackTraining, most_held_out

Kind = TypeVar("Kind", bound=Scorer)


@dataclass(frozen=True)
class StackState(EstimatorState):
    stack: Annotated[Stack, "stack_"]


class StackedClassifier(MultiLabelClassifier):
    """Base of the presets, which say what their learners are."""

    State = StackState

    optimize: str
    stack_: Stack

    def fit_beside(
        self, X: ArrayLike, y: ArrayLike, beside: Beside
    ) -> tuple[StackTraining, HeldOut]:
        """Fit as `fit` does, and train further scorers in the same folds."""
        return self._train(*self._begin_fit(X, y), beside)

    def text_learners(self) -> list[Learner]:
        """The scorers that a tagger adds where it has the texts."""
        return []

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Documents × labels: each label's probability. After a 1-D `y`, rows sum to 1."""
        return self.label_scores(X)

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities less the thresholds."""
        return scores - self.thresholds_

    @property
    def thresholds_(self) -> np.ndarray:
        """The cuts on `predict_proba`."""
        return self.stack_.thresholds

    @thresholds_.setter
    def thresholds_(self, thresholds: np.ndarray) -> None:
        self.stack_ = replace(self.stack_, thresholds=thresholds)

    def check_state(self) -> None:
        self._check_params()
        self.stack_.check({WORDS: self.n_features_in_}, len(self.classes_))
        if self.stack_.panel.rarity is not None:
            raise ValueError("its stack over counts asks for texts")

    def shortlist_learner(self, n_labels: int) -> ShortlistLearner | None:
        """What takes the place of the learners, if there are too many labels for them."""
        return None

    def _learners(self) -> list[Learner]:
        raise NotImplementedError

    def _counting(self) -> str:
        """How tokens are counted: one of `COUNTINGS`."""
        raise NotImplementedError

    def _check_params(self) -> None:
        check_choice("optimize", self.optimize, THRESHOLDS)

    def _memory_needed(self, X: csr_matrix, Y: csr_matrix) -> float:
        n_documents, n_labels = Y.shape
        shortlist = self.shortlist_learner(n_labels)
        n_held = min(n_documents, most_held_out(n_labels, bool(shortlist)))
        if shortlist:
            return 300.0 * X.nnz + 60.0 * n_held * min(shortlist.size, n_labels)
        n_dense = sum(isinstance(learner, LinearLearner) for learner in self._learners())
        at_once = min(effective_n_jobs(self.n_jobs), 2)
        return 60.0 * X.nnz + n_labels * (4.0 * n_dense * at_once * X.shape[1] + 60.0 * n_held)

    def _fit(self, X: csr_matrix, Y: csr_matrix) -> None:
        self._train(X, Y, Beside())

    def _train(self, X: csr_matrix, Y: csr_matrix, beside: Beside) -> tuple[StackTraining, HeldOut]:
        self._check_params()
        shortlist = self.shortlist_learner(Y.shape[1])
        training = StackTraining(
            [] if shortlist else self._learners(),
            X,
            Y,
            beside,
            shortlist=shortlist,
            counting=self._counting(),
            seed=self.seed_,
            n_jobs=self.n_jobs,
        )
        self.stack_, held_out = training.for_counts(self.optimize if self.multilabel_ else None)
        return training, held_out

    def _scores(self, X: csr_matrix) -> np.ndarray:
        chances = as_dense(*self.stack_.probabilities({WORDS: X}, self.n_jobs), len(self.classes_))
        return chances if self.multilabel_ else chances / chances.sum(axis=1, keepdims=True)

    def _scorer(self, kind: type[Kind], name: str) -> Kind:
        check_is_fitted(self)
        for scorer in self.stack_.panel.scorers:
            if isinstance(scorer, kind):
                return scorer
        raise AttributeError(f"This model was fitted without {name}.")
