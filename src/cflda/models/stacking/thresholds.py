"""Where to cut a stack's probabilities, from those of held-out documents."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.models.stacking.pairs import Labels, as_sparse
from cflda.models.stacking.stage import LEAST_PROBABILITY
from cflda.models.thresholds import best_cut

LOWEST_LABEL_THRESHOLD = 0.02


class HeldOut(NamedTuple):
    """A stack's probabilities for training documents, from scorers that hadn't seen them."""

    rows: np.ndarray
    Y: csr_matrix  # of those rows
    probabilities: np.ndarray
    truth: np.ndarray  # of the same pairs
    labels: Labels


def micro_thresholds(held: HeldOut) -> np.ndarray:
    """One cut for all labels, which is best for Micro-F1 when probabilities are calibrated."""
    cut = best_cut(held.probabilities, held.truth, held.Y.nnz)
    return np.full(held.Y.shape[1], max(cut, 2 * LEAST_PROBABILITY))


def macro_thresholds(held: HeldOut) -> np.ndarray:
    """Each label's cut is half of its best F1 (Lipton et al., 2014).

    That F1 is the one expected from the probabilities, as a rare label's observed F1 is noise.
    """
    columns = as_sparse(held.probabilities, held.labels, held.Y.shape[1]).tocsc()
    best = np.zeros(held.Y.shape[1])
    for label, n_true in enumerate(held.Y.getnnz(axis=0)):
        hits = np.sort(columns.data[slice(*columns.indptr[label : label + 2])])[::-1].cumsum()
        if len(hits):
            best[label] = (2 * hits / (np.arange(1, len(hits) + 1) + max(hits[-1], n_true))).max()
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
