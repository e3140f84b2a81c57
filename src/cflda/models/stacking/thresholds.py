"""Where to cut a stack's probabilities, from those of held-out documents."""

import numpy as np

from cflda.models.stacking.stage import LEAST_PROBABILITY
from cflda.models.thresholds import best_cut

LOWEST_LABEL_THRESHOLD = 0.02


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


THRESHOLDS = {"micro": micro_thresholds, "macro": macro_thresholds}


def precision_cut(
    probabilities: np.ndarray, truth: np.ndarray, precision: float
) -> tuple[float, bool]:
    """The lowest cut that gives this precision, or else the most precise one, and whether it does.

    Each cut is charged one mistake more than it made, so that a few lucky tags prove nothing.
    """
    order = np.argsort(-probabilities, axis=None, kind="stable")
    ranked = probabilities.ravel()[order]
    below = np.append(ranked[1:], 0.0)
    shares = np.cumsum(truth.ravel()[order]) / np.arange(2, len(order) + 2) * (ranked > below)
    enough = np.flatnonzero(shares >= precision)
    last = enough[-1] if len(enough) else shares.argmax()
    return float(ranked[last] + below[last]) / 2, bool(len(enough))
