"""From a model's scores to each document's named tags."""

from collections.abc import Sequence

import numpy as np

from cflda.metrics import cutoffs
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.cutoff import Cutoff


def name_tags(labels: list[str], scored: Scored, cutoff: Cutoff) -> list[dict[str, float]]:
    """Each document's labels with their scores, best first."""
    scores, _, given, candidates = scored
    if cutoff.top_k is not None:
        given = cutoffs.top_k(scores, min(cutoff.top_k, scores.shape[1]))
    if cutoff.threshold is not None:
        given = (scores > cutoff.threshold) & (given | (cutoff.top_k is None))
    rows, places = given.nonzero()
    entries = zip(
        rows.tolist(),
        candidates.labels_at(rows, places).tolist(),
        scores[rows, places].tolist(),
        strict=True,
    )
    tags: list[dict[str, float]] = [{} for _ in range(len(scores))]
    for row, column, score in sorted(entries, key=lambda entry: -entry[2]):
        if len(tags[row]) != cutoff.max_tags:
            tags[row][labels[column]] = score
    return tags


def best_named(scores: np.ndarray, names: Sequence[str], n: int | None = None) -> dict[str, float]:
    """The names of the `n` highest positive scores, best first."""
    best = np.argsort(-scores, kind="stable")[:n]
    best = best[scores[best] > 0]
    return dict(zip([names[index] for index in best.tolist()], scores[best].tolist(), strict=True))
