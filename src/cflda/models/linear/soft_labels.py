"""Logistic regression on probabilities as labels (Hinton et al., 2015), with a dense table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.checks import check_number
from cflda.native.jit import inlined, kernel
from cflda.native.lanes import prefetch
from cflda.progress import step
from cflda.state import Uncached, check_array, stored

# Chosen once, for all corpora, on training parts. Stopping in time is the only penalty.
RATE, INTERCEPTS_RATE = 3.0, 0.02
FEWEST_PASSES, MOST_PASSES, ENOUGH_VISITS = 4, 50, 200_000
LARGEST, LEAST_CHANCE, LOOK_AHEAD = 1e4, 1e-12, 6

Tables = tuple[np.ndarray, np.ndarray, float, float, bool]


@stored("soft-regression")
@dataclass(frozen=True, eq=False)
class SoftRegression(Uncached):
    """Where labels `compete`, a last one stands for none of them, and takes its share too."""

    weights: np.ndarray  # columns × labels, at half precision
    intercepts: np.ndarray
    compete: bool
    # These two calibrate it. Neither changes a document's order of labels.
    scale: float = 1.0
    shift: float = 0.0

    @classmethod
    def fit(
        cls, X: csr_matrix, targets: np.ndarray, rarity: np.ndarray, compete: bool, seed: int
    ) -> Self:
        """By stochastic gradient descent. A rare column takes smaller steps."""
        if compete:
            targets = np.column_stack([targets, (1 - targets.sum(axis=1)).clip(0)])
        targets, steps = targets.astype(np.float32), (rarity.mean() / rarity).astype(np.float32)
        weights = np.zeros((X.shape[1], targets.shape[1]), np.float32)
        intercepts = np.log(targets.mean(axis=0) + 1e-4).astype(np.float32)
        n_passes = int(np.clip(ENOUGH_VISITS // len(targets), FEWEST_PASSES, MOST_PASSES))
        random, advance = np.random.default_rng(seed), step("Teaching the student", n_passes)
        for done in range(n_passes):
            rates = RATE * (1 - np.linspace(done, done + 1, len(targets)) / n_passes)
            rows, order = (X.indptr, X.indices, X.data), random.permutation(len(targets))
            _descend(rows, targets, order, rates, steps, compete, weights, intercepts)
            advance()
        return cls(weights.clip(-LARGEST, LARGEST).astype(np.float16), intercepts, compete)

    def chances(self, X: csr_matrix) -> np.ndarray:
        """Documents × labels."""
        return row_chances(X.indptr, X.indices, X.data, self.tables)

    def calibrated(self, scale: float, shift: float) -> Self:
        result = replace(self, scale=float(scale), shift=float(shift))
        vars(result)["matrix"] = self.matrix
        return result

    @cached_property
    def matrix(self) -> np.ndarray:
        """The weights, ready to compute with."""
        return self.weights.astype(np.float32, order="C")

    @property
    def tables(self) -> Tables:
        """For `row_chances`."""
        return self.matrix, self.intercepts, float(self.scale), float(self.shift), self.compete

    def check(self, n_columns: int, n_labels: int) -> None:
        width, within = n_labels + self.compete, (-LARGEST, LARGEST)
        check_array("weights", self.weights, (n_columns, width), np.float16, within)
        check_array("intercepts", self.intercepts, (width,), np.float32, within)
        check_number("scale", self.scale, least=0, most=100)
        check_number("shift", self.shift, least=-100, most=100)


@kernel()
def row_chances(
    ends: np.ndarray, columns: np.ndarray, values: np.ndarray, tables: Tables
) -> np.ndarray:
    """Documents × labels, from the arrays of a CSR matrix."""
    weights, intercepts, scale, shift, compete = tables
    chances = np.empty((len(ends) - 1, len(intercepts) - compete))
    sums, own = np.empty(len(intercepts), np.float32), np.empty(len(intercepts), np.float32)
    for d in range(len(chances)):
        _add_up(columns[ends[d] : ends[d + 1]], values[ends[d] : ends[d + 1]], weights, sums)
        for label in range(len(sums)):
            sums[label] = scale * (sums[label] + intercepts[label]) + shift
        _to_chances(sums, compete, own)
        for label in range(chances.shape[1]):
            chances[d, label] = min(max(np.float64(own[label]), LEAST_CHANCE), 1 - LEAST_CHANCE)
    return chances


@kernel()
def _descend(
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    targets: np.ndarray,
    order: np.ndarray,
    rates: np.ndarray,
    steps: np.ndarray,
    compete: bool,
    weights: np.ndarray,
    intercepts: np.ndarray,
) -> None:
    """One pass, down the gradient of the cross-entropy."""
    ends, columns, values = rows
    sums, errors = np.empty(len(intercepts), np.float32), np.empty(len(intercepts), np.float32)
    for turn, d in enumerate(order):
        _add_up(columns[ends[d] : ends[d + 1]], values[ends[d] : ends[d + 1]], weights, sums)
        for label in range(len(sums)):
            sums[label] += intercepts[label]
        _to_chances(sums, compete, errors)
        for label in range(len(sums)):
            errors[label] = rates[turn] * (targets[d, label] - errors[label])
            intercepts[label] += INTERCEPTS_RATE * errors[label]
        for entry in range(ends[d], ends[d + 1]):
            row, value = weights[columns[entry]], np.float32(values[entry] * steps[columns[entry]])
            for label in range(len(errors)):
                row[label] += value * errors[label]


@inlined()
def _add_up(columns: np.ndarray, values: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> None:
    for label in range(len(sums)):
        sums[label] = 0
    for entry in range(len(columns)):
        coming = weights[columns[min(entry + LOOK_AHEAD, len(columns) - 1)]]
        for label in range(0, len(sums) + 15, 16):  # each of its cache lines
            prefetch(coming, label)
        row, value = weights[columns[entry]], np.float32(values[entry])
        for label in range(len(sums)):
            sums[label] += value * row[label]


@inlined()
def _to_chances(logits: np.ndarray, compete: bool, chances: np.ndarray) -> None:
    """The softmax, or else each one's sigmoid."""
    highest, total = logits[0], np.float32(0)
    for logit in logits:
        highest = max(highest, logit)
    for label, logit in enumerate(logits):
        chances[label] = np.exp(logit - highest if compete else -logit)
        total += chances[label]
    for label in range(len(logits)):
        chances[label] = chances[label] / total if compete else 1 / (1 + chances[label])
