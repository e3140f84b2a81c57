"""Learning where to cut scores, on training documents that the scoring model has not seen."""

import numpy as np

N_FOLDS = 5


def held_out_folds(
    n_documents: int, enough: int, seed: int, groups: np.ndarray | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows to train on and rows to score, for as many of five folds as hold `enough` documents.

    Rows with the same number in `groups` stay together. A single document has to serve as both.
    """
    if groups is not None:
        _, place = np.unique(groups, return_inverse=True)
        n_groups = int(place.max()) + 1
        folds = held_out_folds(n_groups, -(-enough * n_groups // n_documents), seed)
        return [
            (np.flatnonzero(np.isin(place, a)), np.flatnonzero(np.isin(place, b))) for a, b in folds
        ]
    order = np.random.default_rng(seed).permutation(n_documents)
    if n_documents < 2:
        return [(order, order)]
    folds, n_held = [], 0
    for fold in np.array_split(order, min(N_FOLDS, n_documents)):
        held = np.sort(fold[:enough])
        folds.append((np.setdiff1d(order, held), held))
        n_held += len(held)
        if n_held >= enough:
            break
    return folds


def best_cut(scores: np.ndarray, truth: np.ndarray, n_true: int | None = None) -> float:
    """The cut on non-negative scores with the highest Micro-F1, midway between two of them.

    `n_true` counts the true pairs, if some have no score.
    """
    order = np.argsort(-scores, axis=None)
    ranked = scores.ravel()[order]
    below = np.append(ranked[1:], 0.0)
    hits = np.cumsum(truth.ravel()[order])
    f1 = 2 * hits / (np.arange(1, len(hits) + 1) + (n_true or hits[-1]))
    best = np.where(ranked > below, f1, -1).argmax()  # a cut can't part equal scores
    return float(ranked[best] + below[best]) / 2
