"""Training Dependency-LDA for a stack, with priors chosen on held-out documents."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import clone

from cflda.features.tfidf import recounted
from cflda.features.weights import Weighting
from cflda.metrics.cutoffs import best_cut
from cflda.metrics.f1 import micro_f1
from cflda.models.fitted import FittedEstimator
from cflda.models.splitter import Split, Splitter
from cflda.models.stacking.scorer import Learner
from cflda.models.stacking.topic_scorer import TopicScorer
from cflda.models.topics.dependency_lda import DependencyLDA

MOST_TOPICS = 48
# Chosen once, for all corpora, on documents held out of training parts.
SETTINGS = {
    "inference": "expected",
    "n_sweeps": 4,
    "n_test_sweeps": 8,
    "n_topic_sweeps": 32,
    "n_topic_chains": 1,
    "topic_label_prior": 0.1,
    "test_topic_prior_sum": 1.0,
    "test_label_prior_sum": 3.0,
    "threshold": 0.5,
}
ENOUGH_HELD_OUT = 1000
# The first of each is the start, and wins ties.
GRIDS = {
    "label_word_prior": (0.03, 0.003, 0.01, 0.1, 0.3),
    "test_prior_strength": (30.0, 10.0, 100.0),
}


@dataclass(frozen=True, eq=False)
class TopicLearner(Learner):
    """Searches the priors that aren't given, and trains with few sweeps."""

    weighting: Weighting
    counting: str
    priors: dict[str, float]

    def _tuned_on_folds(
        self, X: csr_matrix, Y: csr_matrix, splitter: Splitter, seed: int, n_jobs: int | None
    ) -> Self:
        model, tokens = self._model(Y, seed, n_jobs), recounted(X, self.counting)
        folds = splitter.trainable_folds(Y, ENOUGH_HELD_OUT, seed)
        return replace(self, priors=search_priors(model, tokens, Y, self.priors, folds))

    def fit(self, X: csr_matrix, Y: csr_matrix, seed: int, n_jobs: int | None) -> TopicScorer:
        model = self._model(Y, seed, n_jobs).fit(recounted(X, self.counting), Y)
        return TopicScorer(FittedEstimator.of(model), self.counting)

    def _model(self, Y: csr_matrix, seed: int, n_jobs: int | None) -> DependencyLDA:
        model = DependencyLDA(weighting=self.weighting, random_state=seed, n_jobs=n_jobs)
        return model.set_params(n_topics=min(Y.shape[1], MOST_TOPICS), **SETTINGS, **self.priors)


def search_priors(
    model: DependencyLDA, X: csr_matrix, Y: csr_matrix, given: dict[str, float], folds: list[Split]
) -> dict[str, float]:
    """Search each prior that isn't `given`, one after the other.

    Both act at inference. β also enters training, but its effect there is slight, so each fold is
    trained once.
    """
    best = {name: given.get(name, grid[0]) for name, grid in GRIDS.items()}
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
