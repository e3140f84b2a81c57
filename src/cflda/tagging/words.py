"""Ranking the words that stand for each label."""

from collections.abc import Sequence

import numpy as np


def best_named(scores: np.ndarray, names: Sequence[str], n: int | None = None) -> dict[str, float]:
    """The names of the `n` highest positive scores, best first."""
    best = np.argsort(-scores, kind="stable")[:n]
    return {names[index]: float(scores[index]) for index in best if scores[index] > 0}


def telling_scores(scores: np.ndarray) -> np.ndarray:
    """Labels × words: scores under which a label's best words set it apart from the others.

    A topic's likeliest words are "the" and "of", so each probability is multiplied by the label's
    share of that word over all labels. Other models' scores are contrasts already.
    """
    if (scores < 0).any() or not np.allclose(scores.sum(axis=1), 1, atol=1e-3):
        return scores
    totals = scores.sum(axis=0)
    return scores * np.divide(scores, totals, out=np.zeros_like(scores), where=totals > 0)
