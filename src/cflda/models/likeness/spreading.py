"""Learning from unlabelled texts: neighbours tend to share labels (Zhou et al., 2004)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, diags

from cflda.checks import check_number
from cflda.models.likeness.examples import Examples
from cflda.models.stacking.scorer import Scorer
from cflda.state import check_array, stored

# Chosen once, for all corpora, on training parts.
NEIGHBOURS, NEIGHBOURS_SHARE, STEPS = 10, 0.85, 10
LEAST_CHANCE = 0.01


@stored("neighbour-scorer")
@dataclass(frozen=True, eq=False)
class NeighbourScorer(Scorer):
    """Scores a label by the logarithm of its probability among the nearest unlabelled texts."""

    texts: Examples
    chances: np.ndarray  # texts × labels
    n_neighbours: int
    least_chance: float

    def scores(self, X: Any) -> np.ndarray:
        return self.scores_by(links(*self.texts.nearest(X, self.n_neighbours + 1), len(self.texts)))

    def scores_by(self, linked: csr_matrix) -> np.ndarray:
        """For texts whose links to the unlabelled ones are known."""
        return np.log1p(linked @ self.chances / self.least_chance)

    def check(self, n_columns: int, n_labels: int) -> None:
        self.texts.check(n_columns)
        check_array("chances", self.chances, (len(self.texts), n_labels), np.float32, (0, 1))
        check_number("n_neighbours", self.n_neighbours, whole=True, least=1, most=1000)
        check_number("least_chance", self.least_chance, least=1e-9, most=1)


class Graph:
    """Unlabelled texts, each linked to its nearest."""

    def __init__(self, texts: Examples) -> None:
        places, likeness = texts.nearest(texts.matrix, NEIGHBOURS + 2)
        one_way = links(places[:, 1:], likeness[:, 1:], len(texts))  # the nearest is itself
        both = one_way + one_way.T
        self.texts = texts
        self._means = csr_matrix(diags(1 / both.sum(axis=1).A1.clip(1e-6)) @ both, dtype=np.float32)

    def links_of(self, X: Any) -> csr_matrix:
        """Of other texts to these."""
        return links(*self.texts.nearest(X, NEIGHBOURS + 1), len(self.texts))

    def spread(self, own: np.ndarray) -> NeighbourScorer:
        """Mix each text's probabilities with its neighbours', again and again."""
        chances = own = own.astype(np.float32)
        for _ in range(STEPS):
            chances = (1 - NEIGHBOURS_SHARE) * own + NEIGHBOURS_SHARE * (self._means @ chances)
        return NeighbourScorer(self.texts, chances.clip(0, 1), NEIGHBOURS, LEAST_CHANCE)


def links(places: np.ndarray, likeness: np.ndarray, n_texts: int) -> csr_matrix:
    """Weights that add up to 1, or a little less where the neighbours are all alike.

    They fall to 0 at the last neighbour, so a tie for that place changes no score.
    """
    weights = likeness - likeness[:, -1:]
    weights /= weights.sum(axis=1, keepdims=True) + 1e-3
    ends = np.arange(len(places) + 1) * places.shape[1]
    return csr_matrix((weights.ravel(), places.ravel(), ends), (len(places), n_texts))
