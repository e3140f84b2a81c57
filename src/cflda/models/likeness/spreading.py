"""Learning from unlabelled texts: neighbours tend to share labels (Zhou et al., 2004)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, diags

from cflda.checks import check_number
from cflda.models.likeness.examples import Examples
from cflda.models.likeness.merging import grouped, prototypes
from cflda.models.stacking.scorer import Scorer
from cflda.state import check_array, stored

# Chosen once, for all corpora, on training parts.
NEIGHBOURS, NEIGHBOURS_SHARE, STEPS = 10, 0.85, 10
NEAREST_PROTOTYPES, LEAST_CHANCE = 5, 0.01


@stored("neighbour-scorer")
@dataclass(frozen=True, eq=False)
class NeighbourScorer(Scorer):
    """Scores a label by the logarithm of its probability among the nearest prototypes."""

    texts: Examples  # prototypes of unlabelled texts
    chances: np.ndarray  # prototypes × labels
    n_neighbours: int
    least_chance: float

    def scores(self, X: Any) -> np.ndarray:
        return self.scores_by(links(*self.texts.nearest(X, self.n_neighbours + 1), len(self.texts)))

    def scores_by(self, linked: csr_matrix) -> np.ndarray:
        """For texts whose links to the prototypes are known."""
        return np.log1p(linked @ self.chances / self.least_chance)

    def check(self, n_columns: int, n_labels: int) -> None:
        self.texts.check(n_columns)
        check_array("chances", self.chances, (len(self.texts), n_labels), np.float32, (0, 1))
        check_number("n_neighbours", self.n_neighbours, whole=True, least=1, most=1000)
        check_number("least_chance", self.least_chance, least=1e-9, most=1)


class Graph:
    """Unlabelled texts, each linked to its nearest, and the prototypes that they merge into."""

    def __init__(self, texts: Examples) -> None:
        places, likeness = texts.nearest(texts.matrix, NEIGHBOURS + 2)
        one_way = links(places[:, 1:], likeness[:, 1:], len(texts))  # the nearest is itself
        groups = grouped(texts.matrix, (places, likeness))
        self._merged = Examples.of(prototypes(groups, texts.matrix))
        self._group_means = _row_means(groups)
        self._means = _row_means(one_way + one_way.T)

    @property
    def has_prototypes(self) -> bool:
        return len(self._merged) > 0

    def links_of(self, X: Any) -> csr_matrix:
        """Of other texts to the prototypes."""
        return links(*self._merged.nearest(X, NEAREST_PROTOTYPES + 1), len(self._merged))

    def spread(self, own: np.ndarray) -> NeighbourScorer:
        """Mix each text's probabilities with its neighbours', again and again."""
        chances = own = own.astype(np.float32)
        for _ in range(STEPS):
            chances = (1 - NEIGHBOURS_SHARE) * own + NEIGHBOURS_SHARE * (self._means @ chances)
        chances = (self._group_means @ chances).clip(0, 1)
        return NeighbourScorer(self._merged, chances, NEAREST_PROTOTYPES, LEAST_CHANCE)


def _row_means(weights: csr_matrix) -> csr_matrix:
    return csr_matrix(diags(1 / weights.sum(axis=1).A1.clip(1e-6)) @ weights, dtype=np.float32)


def links(places: np.ndarray, likeness: np.ndarray, n_texts: int) -> csr_matrix:
    """Weights that add up to 1, or a little less where the neighbours are all alike.

    They fall to 0 at the last neighbour, so a tie for that place changes no score.
    """
    weights = likeness - likeness[:, -1:]
    weights /= weights.sum(axis=1, keepdims=True) + 1e-3
    ends = np.arange(len(places) + 1) * places.shape[1]
    return csr_matrix((weights.ravel(), places.ravel(), ends), (len(places), n_texts))
