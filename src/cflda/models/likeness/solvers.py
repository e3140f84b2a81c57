"""The examples' weights under a kernel, from all of them or with some taken out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

MOST_STEPS, TOLERANCE, LONGEST_STEP = 50, 1e-3, 3.0  # the last is in log-odds


@dataclass(frozen=True, eq=False)
class Solver(ABC):
    """A text's scores are its kernel times the weights, on top of what the names expect."""

    kernel: np.ndarray  # examples × examples
    truth: np.ndarray  # examples × labels
    expected: np.ndarray  # the same
    trust: np.ndarray  # by example: how much of its error is to be corrected
    penalty: float

    @cached_property
    def weights(self) -> np.ndarray:
        """Examples × labels."""
        return self.without(np.zeros(0, int))

    @abstractmethod
    def without(self, gone: np.ndarray) -> np.ndarray:
        """The weights that training without these examples gives. Theirs are 0."""


class Ridge(Solver):
    """Least squares, where taking examples out has a closed form (Rifkin and Lippert, 2007)."""

    @cached_property
    def weights(self) -> np.ndarray:
        return self._inverse @ (self.trust[:, None] * (self.truth - self.expected))

    def without(self, gone: np.ndarray) -> np.ndarray:
        block = self._inverse[np.ix_(gone, gone)]
        return self.weights - self._inverse[:, gone] @ np.linalg.solve(block, self.weights[gone])

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self.kernel + self.penalty * np.eye(len(self.kernel)))


@dataclass(frozen=True, eq=False)
class Softmax(Solver):
    """Logistic regression for labels that compete, by conjugate gradients."""

    scale: float  # from scores to log-odds

    def without(self, gone: np.ndarray) -> np.ndarray:
        kept = np.setdiff1d(np.flatnonzero(self.truth.any(axis=1)), gone)
        kernel = self.kernel[np.ix_(kept, kept)].astype(np.float32)
        truth, logits = self.truth[kept], (self.scale * self.expected[kept]).astype(np.float32)
        truth = (truth / truth.sum(axis=1, keepdims=True)).astype(np.float32)
        costs = (self.trust[kept, None] / self.penalty).astype(np.float32)
        weights, direction, effect, last = np.zeros((4, *truth.shape), np.float32)
        first_size = last_size = 0.0
        for _ in range(MOST_STEPS):
            chances = np.exp(logits)
            chances /= chances.sum(axis=1, keepdims=True)
            descent = costs * (truth - chances) - weights
            change = kernel @ descent
            size = float(np.vdot(descent, change))
            first_size = first_size or size
            if size <= TOLERANCE**2 * first_size:
                break
            memory = max(size - float(np.vdot(last, change)), 0) / last_size if last_size else 0
            direction, effect = descent + memory * direction, change + memory * effect
            last, last_size = descent, size
            # Newton's step along that direction, which is trusted only nearby.
            spread = effect - np.einsum("el,el->e", chances, effect)[:, None]
            curve = np.vdot(direction, effect) + self.scale * np.vdot(costs * chances, spread**2)
            longest = LONGEST_STEP / (self.scale * np.abs(effect).max())
            step = np.clip(np.vdot(descent, effect) / curve, -longest, longest)
            weights += step * direction
            logits += step * self.scale * spread  # less their mean, so that exp stays finite
        result = np.zeros(self.truth.shape)
        result[kept] = weights
        return result
