"""Choosing Dependency-LDA's priors on held-out training documents."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import clone

from cflda.metrics.f1 import micro_f1
from cflda.models.thresholds import best_cut, held_out_folds
from cflda.models.topics.dependency_lda import DependencyLDA

ENOUGH_HELD_OUT = 1000
# The first of each is the start, and wins ties.
GRIDS = {
    "label_word_prior": (0.03, 0.003, 0.01, 0.1, 0.3),
    "test_prior_strength": (30.0, 10.0, 100.0),
}


def search_priors(
    model: DependencyLDA, X: csr_matrix, Y: csr_matrix, given: dict[str, float], seed: int
) -> dict[str, float]:
    """Search each prior that isn't `given`, one after the other.

    Both act at inference. β also enters training, but its effect there is slight, so each fold is
    trained once.
    """
    best = {name: given.get(name, grid[0]) for name, grid in GRIDS.items()}
    folds = [fold for fold in held_out_folds(X.shape[0], ENOUGH_HELD_OUT, seed) if Y[fold[0]].nnz]
    if given.keys() >= GRIDS.keys() or not folds:
        return best
    fitted = [
        (clone(model).set_params(**best).fit(X[kept], Y[kept]), X[held]) for kept, held in folds
    ]
    truth = np.vstack([Y[held].toarray() > 0 for _, held in folds])

    def held_out_f1(priors: dict[str, float]) -> float:
        theta = np.vstack([fold.set_params(**priors).transform(held) for fold, held in fitted])
        # Midway between θ and its share of the best θ, as the decision stage will see both.
        scores = theta / np.sqrt(theta.max(axis=1, keepdims=True))
        return micro_f1(truth, scores > best_cut(scores, truth))

    highest = held_out_f1(best)
    for name in (name for name in GRIDS if name not in given):
        for value in GRIDS[name][1:]:
            if (score := held_out_f1(best | {name: value})) > highest:
                best, highest = best | {name: value}, score
    return best
