"""A stack over word counts, as a scikit-learn estimator."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from cflda.checks import check_choice
from cflda.features.view import WORDS
from cflda.models.base import EstimatorState, MultiLabelClassifier
from cflda.models.splitter import Splitter
from cflda.models.stacking.decision_rule import THRESHOLDS, Aim
from cflda.models.stacking.linear_scorer import LinearLearner
from cflda.models.stacking.proposers import ProposerLearner
from cflda.models.stacking.scorer import Learner
from cflda.models.stacking.stack import Stack
from cflda.models.stacking.training import Plan, StackTraining
from cflda.native.threads import effective_n_jobs


@dataclass(frozen=True)
class StackState(EstimatorState):
    stack: Annotated[Stack, "stack_"]


class StackedClassifier(MultiLabelClassifier):
    """Base of the presets, which say what their learners are."""

    State = StackState

    takes_ngrams = False  # whether a tagger adds a scorer of n-grams, where it has the texts

    optimize: str
    stack_: Stack

    def start(self, X: ArrayLike, y: ArrayLike) -> tuple[csr_matrix, csr_matrix, Plan]:
        """The first half of `fit`: the checked matrices, and the plan of the stack to train."""
        counts, Y = self._begin_fit(X, y)
        return counts, Y, self._plan(Y.shape[1])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Documents × labels: each label's probability. After a 1-D `y`, rows sum to 1."""
        return self.label_scores(X)

    def margins(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities less the thresholds."""
        return scores - self.thresholds_

    @property
    def thresholds_(self) -> np.ndarray:
        """The cuts on `predict_proba`."""
        return self.stack_.rule.thresholds

    @thresholds_.setter
    def thresholds_(self, thresholds: np.ndarray) -> None:
        self.stack_ = replace(self.stack_, rule=replace(self.stack_.rule, thresholds=thresholds))

    def check_state(self) -> None:
        self._check_params()
        self.stack_.check_for_counts(self.n_features_in_, len(self.classes_))

    def proposer(self, n_labels: int) -> ProposerLearner:
        """What will give the candidates among so many labels."""
        self._check_params()
        return self._parts(n_labels)[0]

    def _parts(self, n_labels: int) -> tuple[ProposerLearner, list[Learner]]:
        raise NotImplementedError

    def _counting(self) -> str:
        """How tokens are counted: one of `COUNTINGS`."""
        raise NotImplementedError

    def _check_params(self) -> None:
        check_choice("optimize", self.optimize, THRESHOLDS)

    def _plan(self, n_labels: int) -> Plan:
        self._check_params()
        aim = Aim(self.optimize if self.multilabel_ else None)
        return Plan(*self._parts(n_labels), self._counting(), aim, self.seed_, self.n_jobs)

    def _memory_needed(self, X: csr_matrix, Y: csr_matrix) -> float:
        proposer, learners, *_ = self._plan(Y.shape[1])
        n_pairs = min(Y.shape[0], proposer.most_held_out) * proposer.width
        n_dense = sum(isinstance(learner, LinearLearner) for learner in learners)
        n_weights = n_dense * min(effective_n_jobs(self.n_jobs), 2) * X.shape[1] * Y.shape[1]
        return float(proposer.bytes_per_count) * X.nnz + 4.0 * n_weights + 60.0 * n_pairs

    def _fit(self, X: csr_matrix, Y: csr_matrix) -> None:
        splitter = Splitter.of_documents(Y.shape[0])
        self.stack_ = StackTraining(self._plan(Y.shape[1]), {WORDS: X}, Y, splitter).stack()

    def _scores(self, X: csr_matrix) -> np.ndarray:
        chances, candidates = self.stack_.probabilities({WORDS: X}, self.n_jobs)
        chances = candidates.dense(chances)
        return chances if self.multilabel_ else chances / chances.sum(axis=1, keepdims=True)

    def _part(self, name: str, *kinds: type) -> Any:
        check_is_fitted(self)
        panel = self.stack_.panel
        for part in (*panel.proposer.parts(panel.counting), *panel.scorers):
            if isinstance(part, kinds):
                return part
        raise AttributeError(f"This model was fitted without {name}.")
