"""Grouping vectors: smooth them over their neighbours, cut them finely, and join the pieces."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, diags
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from cflda.models.likeness.examples import Examples
from cflda.models.likeness.merging import unit_rows

# Chosen once, for all corpora, on training parts.
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS, TEXTS_A_NEIGHBOUR = 3, 20, 20
SMOOTHINGS, VOTES = 4, 3
PIECES, PIECES_A_CLUSTER, TEXTS_A_PIECE = 400, 2, 3
# The first cut is random, so the tightest of a few results is kept.
STARTS = 3


class Clusters(NamedTuple):
    """Each vector is in one cluster. They are numbered from 0, and none is empty."""

    of_vectors: np.ndarray
    smoothed: Examples
    links: csr_matrix  # between neighbours

    def nearest(self, vectors: np.ndarray) -> np.ndarray:
        """The clusters of further vectors."""
        blocks = self.smoothed.in_blocks(vectors)
        return self.of_vectors[np.concatenate([block.argmax(axis=1) for block in blocks])]


def cluster(vectors: np.ndarray, n: int | None, seed: int, *, fewest: int = 2) -> Clusters:
    """Into `n` clusters, or else into the number from `fewest` on that parts the graph best."""
    links = _links(vectors)
    means = csr_matrix(diags(1 / links.sum(axis=1).A1) @ links)
    smoothed = vectors
    for _ in range(SMOOTHINGS):
        smoothed = unit_rows(means @ smoothed)
    # Where neighbourhoods coincide, smoothing alone would make their texts one point.
    smoothed = unit_rows(smoothed + 0.01 * vectors)

    random, results = np.random.RandomState(seed), []
    n_pieces = max(min(PIECES, len(vectors) // TEXTS_A_PIECE), PIECES_A_CLUSTER * (n or fewest))
    for _ in range(STARTS):
        pieces = _k_means(smoothed, min(n_pieces, len(vectors)), "random", 5, random).labels_
        pieces = np.unique(pieces, return_inverse=True)[1]
        joinings = list(_ward_joinings(smoothed, pieces))
        n = n or _best_number(links, pieces, joinings, fewest)
        groups = joinings[max(len(joinings) - n, 0)][pieces]
        centres = group_means(smoothed, groups)
        results.append(_k_means(smoothed, len(centres), centres, 30, random))
    groups = min(results, key=lambda result: result.inertia_).labels_
    groups = np.unique(_voted(means, groups), return_inverse=True)[1]
    return Clusters(groups, Examples(smoothed), links)


def membership(groups: np.ndarray) -> csr_matrix:
    """Groups × members."""
    return csr_matrix((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A row for each group."""
    return membership(groups) @ values / np.bincount(groups)[:, None].astype(np.float32)


def _links(vectors: np.ndarray) -> csr_matrix:
    """A symmetric graph of each vector, itself and its nearest. Nearer ones weigh more."""
    k = np.clip(len(vectors) // TEXTS_A_NEIGHBOUR, FEWEST_NEIGHBOURS, MOST_NEIGHBOURS)
    places, likeness = Examples(vectors).nearest(vectors, k + 1)
    weights = (likeness > 0) / np.sqrt(np.arange(1, places.shape[1] + 1, dtype=np.float32))
    ends = np.arange(len(places) + 1) * places.shape[1]
    one_way = csr_matrix((weights.ravel(), places.ravel(), ends), (len(places), len(places)))
    return one_way + one_way.T


def _k_means(
    vectors: np.ndarray, n: int, start: np.ndarray | str, steps: int, random: np.random.RandomState
) -> KMeans:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # for fewer distinct vectors than n
        return KMeans(n, init=start, n_init=1, max_iter=steps, random_state=random).fit(vectors)


def _ward_joinings(vectors: np.ndarray, pieces: np.ndarray) -> Iterator[np.ndarray]:
    """Each piece's group, as the two nearest groups join until one is left (Ward, 1963).

    SciPy's version takes no sizes, and on single texts it would cost most of the time.
    """
    centres, sizes = group_means(vectors, pieces).astype(np.float64), np.bincount(pieces) * 1.0
    squares = (centres**2).sum(axis=1)
    costs = (squares[:, None] + squares - 2 * centres @ centres.T) / (
        1 / sizes[:, None] + 1 / sizes
    )
    np.fill_diagonal(costs, np.inf)
    groups = np.arange(len(sizes))
    yield groups.copy()
    for _ in range(len(sizes) - 1):
        kept, gone = divmod(int(costs.argmin()), len(sizes))
        # Lance and Williams' update. A group that is gone keeps an infinite cost.
        joined = (sizes[kept] + sizes) * costs[kept] + (sizes[gone] + sizes) * costs[gone]
        joined = (joined - sizes * costs[kept, gone]) / (sizes[kept] + sizes[gone] + sizes)
        costs[kept], costs[:, kept], costs[gone], costs[:, gone] = joined, joined, np.inf, np.inf
        sizes[kept] += sizes[gone]
        groups[groups == gone] = kept
        yield np.unique(groups, return_inverse=True)[1]


def _best_number(
    links: csr_matrix, pieces: np.ndarray, joinings: list[np.ndarray], fewest: int
) -> int:
    """The one with the highest modularity (Newman and Girvan, 2004)."""
    between = (membership(pieces) @ links @ membership(pieces).T).toarray() / links.sum()

    def modularity(n: int) -> float:
        groups = joinings[-n]
        within = between[groups[:, None] == groups].sum()
        return within - (np.bincount(groups, between.sum(axis=1)) ** 2).sum()

    return max(range(min(fewest, len(joinings)), len(joinings) + 1), key=modularity)


def _voted(means: csr_matrix, groups: np.ndarray) -> np.ndarray:
    """Each vector goes where most of its neighbourhood is, unless that empties a cluster."""
    votes = membership(groups).T.toarray()
    for _ in range(VOTES):
        votes = means @ votes
    voted = votes.argmax(axis=1)
    while len(emptied := np.setdiff1d(groups, voted)):
        voted = np.where(np.isin(groups, emptied), groups, voted)
    return voted
