"""Merging texts into prototypes, so that a model keeps no row of a single text."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, diags, issparse

from cflda.models.likeness.examples import Examples, sample

FEWEST_MEMBERS = 3
CANDIDATES = 12  # of a text's nearest, in one round of grouping
MOST_COMPANIONS = 4096
COPY_OF_VECTORS, COPY_OF_NGRAMS = 0.95, 0.8  # the cosine from which two texts count as one


def grouped(rows: Any, nearest: tuple[np.ndarray, np.ndarray] | None = None) -> csr_matrix:
    """Groups × texts, with a 1 for each member. A group is three like texts, or up to five.

    `nearest` is each text's nearest among the same rows, if that is known. A blank text or a
    near-copy is in no group, since it would hide no other.
    """
    group_of, n_groups = np.full(rows.shape[0], -1), 0
    if rows.shape[0] < FEWEST_MEMBERS:
        return csr_matrix((0, rows.shape[0]), dtype=np.float32)
    places, likeness = nearest or Examples(rows).nearest(rows, CANDIDATES)
    is_free = _is_original(rows, places, likeness)
    among: np.ndarray | None = np.arange(rows.shape[0])  # the texts that `places` is about
    while len(free := np.flatnonzero(is_free)) >= FEWEST_MEMBERS:
        if among is None:
            among, (places, likeness) = free, Examples(rows[free]).nearest(rows[free], CANDIDATES)
        for place in np.argsort(-likeness[:, FEWEST_MEMBERS - 1], kind="stable"):
            first, near = among[place], among[places[place]]
            members = [first, *near[is_free[near] & (near != first)][: FEWEST_MEMBERS - 1]]
            if is_free[first] and len(members) == FEWEST_MEMBERS:
                group_of[members], is_free[members], n_groups = n_groups, False, n_groups + 1
        among = None
    placed = np.flatnonzero(group_of >= 0)
    if n_groups and len(free):
        group_of[free] = group_of[placed[Examples(rows[placed]).likeness(rows[free]).argmax(1)]]
        placed = np.flatnonzero(group_of >= 0)
    ones = np.ones(len(placed), np.float32)
    return csr_matrix((ones, (group_of[placed], placed)), (n_groups, rows.shape[0]))


def _is_original(rows: Any, places: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """By text: whether it is neither blank nor nearly the same as an earlier one."""
    own, least = lengths(rows), COPY_OF_NGRAMS if issparse(rows) else COPY_OF_VECTORS
    is_copy = likeness > least * own[:, None] * own[places]
    return (own > 0) & ~(is_copy & (places < np.arange(len(own))[:, None])).any(axis=1)


def filled_up(groups: csr_matrix, vectors: np.ndarray, seed: int) -> csr_matrix:
    """The groups, of which those with one or two members gain the texts that are nearest."""
    has_text = lengths(vectors) > 0
    if has_text.sum() < FEWEST_MEMBERS:
        return csr_matrix(groups.shape, dtype=np.float32)
    groups = csr_matrix(groups @ diags(has_text.astype(np.float32)))
    sizes = groups.sum(axis=1).A1
    small = np.flatnonzero((sizes > 0) & (sizes < FEWEST_MEMBERS))
    if not len(small):
        return groups
    pool = np.flatnonzero(has_text)[sample(has_text.sum(), MOST_COMPANIONS, seed)]
    near = pool[Examples(vectors[pool]).nearest(groups[small] @ vectors, FEWEST_MEMBERS)[0]]
    owners = np.broadcast_to(small[:, None], near.shape)
    is_new = groups[owners, near].toarray() == 0
    joins = is_new & (sizes[small, None] + is_new.cumsum(axis=1) <= FEWEST_MEMBERS)
    ones = np.ones(joins.sum(), np.float32)
    return groups + csr_matrix((ones, (owners[joins], near[joins])), groups.shape)


def prototypes(groups: csr_matrix, rows: Any) -> Any:
    """Each group's mean direction. Of sparse rows, it has only the columns that members share."""
    sums = groups @ rows
    if issparse(rows):  # A sum of sparse rows would fall apart into its texts.
        is_shared = groups @ _with_values(rows, np.ones(rows.nnz, np.float32))
        is_shared.data = is_shared.data > 1
        sums = sums.multiply(is_shared)
        sums.eliminate_zeros()
    return unit_rows(sums)


def lengths(rows: Any) -> np.ndarray:
    if issparse(rows):
        return np.sqrt(_with_values(rows, rows.data**2) @ np.ones(rows.shape[1], rows.dtype))
    return np.linalg.norm(rows, axis=1)


def unit_rows(rows: Any) -> Any:
    if issparse(rows):
        sizes = np.repeat(lengths(rows).clip(1e-6), np.diff(rows.indptr))
        return _with_values(rows, rows.data / sizes)
    return rows / lengths(rows).clip(1e-6)[:, None]


def _with_values(rows: csr_matrix, values: np.ndarray) -> csr_matrix:
    return csr_matrix((values, rows.indices, rows.indptr), rows.shape)
