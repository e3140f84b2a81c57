"""The decision stage: from other models' scores to calibrated probabilities and thresholds.

It is one logistic regression that all labels share, so a rare label borrows what common ones show
about scores. Each label then gets a small correction of its own.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from cflda.checks import check_number
from cflda.models.stacking.candidates import Candidates
from cflda.models.stacking.logits import (
    bounded_chances,
    label_moments,
    pair_features,
    regression_logits,
)
from cflda.state import check_array, stored

KNOT_QUANTILES = (0.25, 0.5, 0.75)
# Features are held to the range that training saw, since a quadratic is wild outside it.
RANGE_QUANTILES = (0.001, 0.999)
# Smaller terms need larger coefficients, so with little data the penalty keeps the fit linear.
CURVED_SCALE = 0.3
# Ridge penalties on a label's own change to the intercept and to the slope.
LABEL_PENALTIES = np.array([4.0, 40.0])
LABEL_STEPS = 10
MOST_PAIRS = 50_000
LEAST_PROBABILITY = 1e-12
LEAST_SPREAD, LARGEST = 1e-6, 1e30


class Evidence(NamedTuple):
    """What the stage is told about each pair of a document and a label."""

    scores: np.ndarray  # scorers × documents × labels
    label_share: np.ndarray  # documents × labels: of the scorers' training documents
    facts: np.ndarray  # facts × documents: the logarithm of the length, and any more
    candidates: Candidates  # say which label each place on the last axis is

    @classmethod
    def join(cls, parts: list["Evidence"]) -> "Evidence":
        """The documents of all parts, in order."""
        scores, shares, facts, (first, *others) = zip(*parts, strict=True)
        labels = first.followed_by(others)
        return cls(np.concatenate(scores, axis=1), np.vstack(shares), np.hstack(facts), labels)

    def features(self, least_share: float) -> np.ndarray:
        """Features × documents × labels."""
        return pair_features(self.scores, self.label_share, self.facts, float(least_share))


@stored("terms")
@dataclass(frozen=True, eq=False)
class Terms:
    """How features become the regression's terms. Each array has one value a feature."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    knots: np.ndarray  # knots × features
    curved_scale: float

    @classmethod
    def of(cls, sample: np.ndarray) -> "Terms":
        low, high = np.quantile(sample, RANGE_QUANTILES, axis=1)
        scales = (low, high, sample.mean(axis=1), sample.std(axis=1).clip(LEAST_SPREAD))
        standard = cls(*scales, np.empty(0), CURVED_SCALE).standardised(sample)
        return cls(*scales, np.quantile(standard, KNOT_QUANTILES, axis=1), CURVED_SCALE)

    def standardised(self, features: np.ndarray) -> list[np.ndarray]:
        columns = zip(features, self.low, self.high, self.mean, self.spread, strict=True)
        return [(x.clip(low, high) - mean) / spread for x, low, high, mean, spread in columns]

    def each(self, features: np.ndarray) -> Iterator[np.ndarray]:
        """Each feature, its hinges at the knots, and each product of two features."""
        standard = self.standardised(features)
        yield from standard
        for knots in self.knots:
            for x, knot in zip(standard, knots, strict=True):
                yield self.curved_scale * np.maximum(x - knot, 0)
        for left, right in combinations_with_replacement(standard, 2):
            yield self.curved_scale * left * right


class Stage(ABC):
    """Probabilities for pairs of a document and a label."""

    @abstractmethod
    def probabilities(self, evidence: Evidence) -> np.ndarray: ...

    def left_out(self, evidence: Evidence, truth: np.ndarray) -> np.ndarray:
        """For the pairs that it learned from. A stage of few numbers gains nothing from each."""
        return self.probabilities(evidence)

    @abstractmethod
    def slopes(self, n_scorers: int) -> np.ndarray:
        """What one unit of each score adds to the log-odds. A matrix has a column a label."""

    @abstractmethod
    def check(self, n_scorers: int, n_facts: int, n_labels: int) -> None: ...


@stored("decision-stage")
@dataclass(frozen=True, eq=False)
class DecisionStage(Stage):
    """The stage that learns from held-out documents alone."""

    terms: Terms
    coefficients: np.ndarray  # by term
    intercept: float
    label_changes: np.ndarray  # labels × 2: to the intercept and to the slope
    least_probability: float

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        """Documents × labels, strictly between 0 and 1."""
        changes = evidence.candidates.by_label(self.label_changes)
        shared = self.shared_logits(evidence.features(self.least_probability))
        return self._chances(_changed(shared, changes), evidence)

    def left_out(self, evidence: Evidence, truth: np.ndarray) -> np.ndarray:
        """The same for the pairs that it was fitted on, as if each hadn't been among them.

        A rare label's own change leans on each of its few true pairs, which then look too sure.
        One Newton step takes that pull out again (Rad and Maleki, 2020).
        """
        shared = self.shared_logits(evidence.features(self.least_probability))
        candidates = evidence.candidates
        logits = _changed(shared, candidates.by_label(self.label_changes))
        chances = expit(logits)
        known = evidence.label_share > 0
        inverse = np.linalg.inv(_moments(shared, truth, known, candidates, self.label_changes)[1])
        a, b, c = (candidates.by_label(inverse[:, i, j]) for i, j in ((0, 0), (0, 1), (1, 1)))
        leverage = a + (2 * b + c * shared) * shared
        pull = (truth - chances) * leverage / (1 - leverage * chances * (1 - chances) * known)
        return self._chances(logits - pull, evidence)

    def _chances(self, logits: np.ndarray, evidence: Evidence) -> np.ndarray:
        return bounded_chances(logits, evidence.label_share, float(self.least_probability))

    def shared_logits(self, features: np.ndarray) -> np.ndarray:
        """The regression's result, before any label's own change."""
        flat = np.ascontiguousarray(features).reshape(len(features), -1)
        return regression_logits(flat, *self.regression).reshape(features.shape[1:])

    @property
    def regression(self) -> tuple[Any, np.ndarray, float, np.ndarray, float]:
        """For `regression_logits`."""
        terms = self.terms
        scales, curved = (terms.low, terms.high, terms.mean, terms.spread), terms.curved_scale
        return scales, terms.knots, float(curved), self.coefficients, float(self.intercept)

    def slopes(self, n_scorers: int) -> np.ndarray:
        """How much one unit of each scorer's score moves the logit, where a decision is close."""
        terms, n = self.terms, 2 * n_scorers
        # From a typical pair to the surest, with all scores and their leads rising together.
        path = np.tile(terms.mean[:, None], 101)
        path[:n] = np.linspace(terms.mean[:n], terms.high[:n], 101).T
        close = path[:, np.abs(self.shared_logits(path)).argmin(), None]
        steps = terms.spread[n_scorers:n] / 4
        moves = np.zeros((len(close), n_scorers))
        moves[:n] = np.tile(np.diag(steps), (2, 1))
        return (self.shared_logits(close + moves) - self.shared_logits(close - moves)) / (2 * steps)

    def check(self, n_scorers: int, n_facts: int, n_labels: int) -> None:
        """Raise `ValueError` unless the arrays fit this many scorers, facts and labels."""
        terms, n = self.terms, 2 * n_scorers + 1 + n_facts
        n_knots = len(np.atleast_1d(terms.knots))
        for name, array, shape in [
            *((name, getattr(terms, name), (n,)) for name in ("low", "high", "mean")),
            ("knots", terms.knots, (n_knots, n)),
            ("coefficients", self.coefficients, (n * (1 + n_knots) + n * (n + 1) // 2,)),
            ("label_changes", self.label_changes, (n_labels, 2)),
        ]:
            check_array(name, array, shape, np.float64, (-LARGEST, LARGEST))
        check_array("spread", terms.spread, (n,), np.float64, (LEAST_SPREAD, LARGEST))
        check_number("intercept", self.intercept, least=-LARGEST, most=LARGEST)
        check_number("curved_scale", terms.curved_scale, least=0, most=1)
        check_number("least_probability", self.least_probability, above=0, most=0.01)


def fit_stage(
    evidence: Evidence, truth: np.ndarray, seed: int, most_pairs: int = MOST_PAIRS
) -> DecisionStage:
    """Pairs whose label the scorers never saw are left out: such a label isn't given."""
    # Prediction doesn't wait for these.
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    features, known = evidence.features(LEAST_PROBABILITY), evidence.label_share > 0
    chance = _sampling_chance(features[: len(evidence.scores)], truth, most_pairs) * known
    chosen = np.random.RandomState(seed).random_sample(truth.shape) < chance
    chosen.flat[np.argmax(known & truth)] = True
    terms = Terms.of(features[:, chosen])

    # Two made-up pairs, the best and the worst, give both outcomes a case in any corpus.
    sample = np.column_stack([features[:, chosen], terms.high, terms.low])
    outcomes, weights = np.r_[truth[chosen], True, False], np.r_[1 / chance[chosen], 0.1, 0.1]
    regression = LogisticRegression(solver="newton-cholesky", tol=1e-7)
    with threadpool_limits(1):  # the order of BLAS's sums depends on its threads
        regression.fit(np.column_stack(list(terms.each(sample))), outcomes, weights)
    shared = (terms, regression.coef_[0].copy(), float(regression.intercept_[0]))
    logits = DecisionStage(*shared, np.empty(0), LEAST_PROBABILITY).shared_logits(features)
    changes = _label_changes(logits, truth, known, evidence.candidates)
    return DecisionStage(*shared, changes, LEAST_PROBABILITY)


def _sampling_chance(leads: np.ndarray, truth: np.ndarray, most_pairs: int) -> np.ndarray:
    """Nearly all pairs are plain negatives. The lower one ranks, the less often it is used."""
    standing = sum(lead / max(lead.std(), 1e-6) for lead in leads)
    ranks = 1 + np.argsort(np.argsort(-standing, axis=1, kind="stable"), axis=1)
    contested = 3 * max(truth.sum(axis=1).mean(), 1.5)
    chance = np.where(truth, 1.0, np.minimum(contested / ranks, 1) ** 1.5)
    return chance * min(1, most_pairs / chance.sum())


def _changed(logits: np.ndarray, changes: np.ndarray) -> np.ndarray:
    return logits + changes[..., 0] + changes[..., 1] * logits


def _label_changes(
    logits: np.ndarray, truth: np.ndarray, known: np.ndarray, candidates: Candidates
) -> np.ndarray:
    """Platt's scaling for all labels at once, by Newton's method, shrunk toward no change."""
    changes = np.zeros((candidates.n_labels, 2))

    for _ in range(LABEL_STEPS):
        gradient, hessian = _moments(logits, truth, known, candidates, changes)
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        changes += step / np.abs(step / [1.0, 0.25]).max(axis=1, keepdims=True).clip(1)
    return changes


def _moments(
    logits: np.ndarray,
    truth: np.ndarray,
    known: np.ndarray,
    candidates: Candidates,
    changes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """`label_moments`, with the penalties."""
    labels = candidates.by_label(np.arange(candidates.n_labels))
    labels, known = (np.broadcast_to(each, logits.shape) for each in (labels, known))
    gradient, hessian = label_moments(logits, truth, known, labels, changes)
    return gradient - LABEL_PENALTIES * changes, hessian + np.diag(LABEL_PENALTIES)
