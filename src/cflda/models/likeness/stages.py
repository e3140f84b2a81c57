"""A decision stage with so few numbers that a guess at them is already good."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_softmax

from cflda.checks import check_number
from cflda.models.stacking.stage import LEAST_PROBABILITY, Evidence, Stage
from cflda.state import check_array, stored

# How far the data may move the guess: each number alone, and all weights together.
OWN_SPREAD, COMMON_SPREAD, RIVALRY_SPREAD, INTERCEPT_SPREAD = 0.2, 0.3, 0.1, 1.0


@stored("small-stage")
@dataclass(frozen=True, eq=False)
class SmallStage(Stage):
    """A weighted sum of the scores, under a softmax for one label and a sigmoid for many."""

    weights: np.ndarray  # by score
    one_label: bool
    intercept: float = 0.0
    rivalry: float = 0.0  # the share of a document's best sum that each label has to give up

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        return self.chances(evidence.scores)

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """From scorers × documents × labels."""
        logits = self._logits(np.einsum("s,sdl->dl", self.weights, scores))
        chances = np.exp(logits) if self.one_label else expit(logits)
        return chances.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)

    def slopes(self, n_scorers: int) -> np.ndarray:
        return self.weights

    def fitted(self, scores: np.ndarray, truth: np.ndarray, n_free: int = 0) -> "SmallStage":
        """The likeliest stage for held-out scores, with this one as the mean of a normal prior.

        The last `n_free` weights may move by themselves under a softmax too.
        """
        from scipy.optimize import minimize

        if not len(truth):
            return self
        guess, scores = np.r_[self.weights, self.intercept, self.rivalry], scores.astype(np.float64)
        # The search is in steps from the guess, which have the standard normal as their prior.
        own = np.r_[OWN_SPREAD * (np.abs(self.weights) + 1), INTERCEPT_SPREAD, RIVALRY_SPREAD]
        # Leaving a document out weakens its own label against all rivals. That would tilt a
        # softmax toward the names, so it learns only how sure to be.
        if self.one_label:
            own[: len(self.weights) - n_free] = own[len(self.weights) :] = 0
        moves = np.column_stack([np.diag(own), COMMON_SPREAD * np.r_[self.weights, 0, 0]])

        def at(steps: np.ndarray) -> SmallStage:
            *weights, intercept, rivalry = (guess + moves @ steps).tolist()
            return replace(self, weights=np.array(weights), intercept=intercept, rivalry=rivalry)

        def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = at(steps)._loss(scores, truth)
            return value + steps @ steps / 2, gradient @ moves + steps

        start = np.zeros(moves.shape[1])
        return at(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x)

    def check(self, n_scorers: int, n_facts: int, n_labels: int) -> None:
        check_array("weights", self.weights, (n_scorers,), np.float64, (-1e6, 1e6))
        check_number("intercept", self.intercept, least=-1e6, most=1e6)
        check_number("rivalry", self.rivalry, least=-1e6, most=1e6)

    def _logits(self, sums: np.ndarray) -> np.ndarray:
        if self.one_label:
            return log_softmax(sums, axis=1)
        return sums - self.rivalry * sums.max(axis=1, keepdims=True) + self.intercept

    def _loss(self, scores: np.ndarray, truth: np.ndarray) -> tuple[float, np.ndarray]:
        """The log loss, and its gradient by the weights, the intercept and the rivalry."""
        sums = np.einsum("s,sdl->dl", self.weights, scores)
        logits = self._logits(sums)
        if self.one_label:
            errors = np.exp(logits) * truth.sum(axis=1, keepdims=True) - truth
            return -logits[truth].sum(), np.r_[np.einsum("sdl,dl->s", scores, errors), 0, 0]
        errors = expit(logits) - truth
        totals, best = errors.sum(axis=1), (np.arange(len(sums)), sums.argmax(axis=1))
        errors[best] -= self.rivalry * totals
        gradient = np.r_[np.einsum("sdl,dl->s", scores, errors), totals.sum(), -totals @ sums[best]]
        return np.logaddexp(0, logits).sum() - logits[truth].sum(), gradient


@stored("stage-with-new-labels")
@dataclass(frozen=True, eq=False)
class StageWithNewLabels(Stage):
    """A label with no document is judged by its name and description alone.

    The main stage can't judge it, having learned to trust scorers that need documents.
    """

    main: Stage
    by_name: SmallStage  # reads the last scores
    is_new: np.ndarray  # by label
    # A user's scorer may need no documents. Then the main stage can give a new label too.
    asks_main: bool = False

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        named = self.by_name.chances(evidence.scores[-len(self.by_name.weights) :])
        is_new = evidence.candidates.by_label(self.is_new)
        main = self.main.probabilities(evidence)
        return np.where(is_new, np.maximum(named, main * self.asks_main), main)

    def slopes(self, n_scorers: int) -> np.ndarray:
        by_name = np.r_[np.zeros(n_scorers), self.by_name.weights][-n_scorers:]
        main = self.main.slopes(n_scorers)[:, None]
        return np.where(self.is_new, by_name[:, None] + main * self.asks_main, main)

    def check(self, n_scorers: int, n_facts: int, n_labels: int) -> None:
        self.main.check(n_scorers, n_facts, n_labels)
        self.by_name.check(min(max(self.by_name.weights.size, 1), n_scorers), 0, n_labels)
        check_array("is_new", self.is_new, (n_labels,), np.bool_)
