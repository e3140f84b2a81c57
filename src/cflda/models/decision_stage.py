"""The decision stage: from other models' scores to calibrated probabilities and thresholds.

It is one logistic regression that all labels share, so a rare label borrows what common ones show
about scores. Each label then gets a small correction of its own.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from cflda.models.thresholds import best_cut
from cflda.models.validation import check_fitted_array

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
LOWEST_LABEL_THRESHOLD = 0.02


class Evidence(NamedTuple):
    """What the stage is told about each pair of a document and a label."""

    scores: np.ndarray  # models × documents × labels
    label_share: np.ndarray  # documents × labels: of the scoring models' training documents
    length: np.ndarray  # by document

    @classmethod
    def join(cls, parts: list["Evidence"]) -> "Evidence":
        """The documents of all parts, in order."""
        scores, shares, lengths = zip(*parts, strict=True)
        return cls(np.concatenate(scores, axis=1), np.vstack(shares), np.concatenate(lengths))

    def features(self) -> np.ndarray:
        """Each score, its lead over the best other label, the label's share and the length."""
        leads = [lead_over_others(scores) for scores in self.scores]
        share = np.log(self.label_share.clip(LEAST_PROBABILITY))
        length = np.broadcast_to(np.log1p(self.length)[:, None], share.shape)
        return np.array([*leads, *self.scores, share, length])


def lead_over_others(scores: np.ndarray) -> np.ndarray:
    """Each score less the highest of its document's other scores."""
    if scores.shape[1] < 2:
        return np.zeros_like(scores)
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T[:, :, None]
    return scores - np.where(scores >= first, second, first)


class DecisionStage(BaseEstimator):
    """Probabilities for pairs of a document and a label, learned from out-of-fold evidence."""

    def fit(self, evidence: Evidence, truth: np.ndarray, seed: int) -> Self:
        """Pairs whose label the scoring models never saw are left out: such a label isn't given."""
        features, known = evidence.features(), evidence.label_share > 0
        chance = _sampling_chance(features[: len(evidence.scores)], truth) * known
        chosen = np.random.RandomState(seed).random_sample(truth.shape) < chance
        chosen.flat[np.argmax(known & truth)] = True
        sample = features[:, chosen]
        self.low_, self.high_ = np.quantile(sample, RANGE_QUANTILES, axis=1)
        self.mean_, self.spread_ = sample.mean(axis=1), sample.std(axis=1).clip(1e-6)
        self.knots_ = np.quantile(self._standardised(sample), KNOT_QUANTILES, axis=1)

        # Two made-up pairs, the best and the worst, give both outcomes a case in any corpus.
        sample = np.column_stack([sample, self.high_, self.low_])
        outcomes, weights = np.r_[truth[chosen], True, False], np.r_[1 / chance[chosen], 0.1, 0.1]
        regression = LogisticRegression(solver="newton-cholesky", tol=1e-7)
        with threadpool_limits(1):  # the order of BLAS's sums depends on its threads
            regression.fit(np.column_stack(list(self._terms(sample))), outcomes, weights)
        self.coef_, self.intercept_ = regression.coef_[0].copy(), regression.intercept_.copy()
        self.label_changes_ = _label_changes(self._shared_logits(features), truth, known)
        return self

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        """Documents × labels, strictly between 0 and 1."""
        logits = _changed(self._shared_logits(evidence.features()), self.label_changes_)
        chances = np.where(evidence.label_share > 0, expit(logits), 0.0)
        return chances.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)

    def check_state(self, n_models: int, n_labels: int) -> None:
        """Raise `ValueError` unless the arrays fit this many scoring models and labels."""
        n = 2 * n_models + 2
        n_terms = n * (1 + len(KNOT_QUANTILES)) + n * (n + 1) // 2
        shapes = {
            **dict.fromkeys(("low_", "high_", "mean_", "spread_"), (n,)),
            "knots_": (len(KNOT_QUANTILES), n),
            "coef_": (n_terms,),
            "intercept_": (1,),
            "label_changes_": (n_labels, 2),
        }
        for name, shape in shapes.items():
            check_fitted_array(name, getattr(self, name), shape, np.float64)
            if np.abs(getattr(self, name)).max() > 1e30:
                raise ValueError(f"{name} is out of range")
        if self.spread_.min() < 1e-6:
            raise ValueError("spread_ is out of range")

    def _standardised(self, features: np.ndarray) -> list[np.ndarray]:
        columns = zip(features, self.low_, self.high_, self.mean_, self.spread_, strict=True)
        return [(x.clip(low, high) - mean) / spread for x, low, high, mean, spread in columns]

    def _terms(self, features: np.ndarray) -> Iterator[np.ndarray]:
        """Each feature, its hinges at the knots, and each product of two features."""
        standard = self._standardised(features)
        yield from standard
        for knots in self.knots_:
            for x, knot in zip(standard, knots, strict=True):
                yield CURVED_SCALE * np.maximum(x - knot, 0)
        for left, right in combinations_with_replacement(standard, 2):
            yield CURVED_SCALE * left * right

    def _shared_logits(self, features: np.ndarray) -> np.ndarray:
        # Term by term: a matrix product would round differently as the number of documents varies.
        logits = np.full(features.shape[1:], self.intercept_[0])
        for coefficient, term in zip(self.coef_, self._terms(features), strict=True):
            logits += coefficient * term
        return logits


def micro_thresholds(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """One cut for all labels, which is best for Micro-F1 when probabilities are calibrated."""
    return np.full(truth.shape[1], max(best_cut(probabilities, truth), 2 * LEAST_PROBABILITY))


def macro_thresholds(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each label's cut is half of its best F1 (Lipton et al., 2014).

    That F1 is the one expected from the probabilities, as a rare label's observed F1 is noise.
    """
    hits = np.sort(probabilities, axis=0)[::-1].cumsum(axis=0)
    given = np.arange(1, len(hits) + 1)[:, None]
    best = (2 * hits / (given + np.maximum(hits[-1], truth.sum(axis=0)))).max(axis=0)
    return np.maximum(best / 2, LOWEST_LABEL_THRESHOLD)


def _sampling_chance(leads: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Nearly all pairs are plain negatives. The lower one ranks, the less often it is used."""
    standing = sum(lead / max(lead.std(), 1e-6) for lead in leads)
    ranks = 1 + np.argsort(np.argsort(-standing, axis=1, kind="stable"), axis=1)
    contested = 3 * max(truth.sum(axis=1).mean(), 1.5)
    chance = np.where(truth, 1.0, np.minimum(contested / ranks, 1) ** 1.5)
    return chance * min(1, MOST_PAIRS / chance.sum())


def _changed(logits: np.ndarray, changes: np.ndarray) -> np.ndarray:
    return logits + changes[:, 0] + changes[:, 1] * logits


def _label_changes(logits: np.ndarray, truth: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Platt's scaling for all labels at once, by Newton's method, shrunk toward no change."""
    changes = np.zeros((truth.shape[1], 2))
    for _ in range(LABEL_STEPS):
        chances = expit(_changed(logits, changes))
        errors, curvature = (truth - chances) * known, chances * (1 - chances) * known
        gradient = np.stack([errors.sum(axis=0), (errors * logits).sum(axis=0)], axis=1)
        moments = np.stack([curvature, curvature * logits, curvature * logits**2]).sum(axis=1).T
        hessian = moments[:, [[0, 1], [1, 2]]] + np.diag(LABEL_PENALTIES)
        step = np.linalg.solve(hessian, (gradient - LABEL_PENALTIES * changes)[:, :, None])[:, :, 0]
        changes += step / np.abs(step / [1.0, 0.25]).max(axis=1, keepdims=True).clip(1)
    return changes
