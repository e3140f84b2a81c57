"""Which documents training counts only once, and which it holds out together."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from cflda.features.copies import copy_groups, text_keys
from cflda.features.near_copies import Links, compare_texts

# Weak links can chain most texts into one group, which leaves no folds. Then they are cut.
LARGEST_SHARE, ALWAYS_SMALL = 0.2, 10
LEAST_SHARES = (0.0, 0.3, 0.6, 1.0, np.inf)


class Grouping(NamedTuple):
    """Arrays by document."""

    stand_ins: np.ndarray  # the document that training keeps for it: itself, unless it is a copy
    groups: np.ndarray  # the same number for those that belong together
    n_near_copies: int  # the documents that repeat or quote another
    sketch: np.ndarray  # by which a model knows further near-copies


def group_documents(texts: list[str], Y: csr_matrix, given: np.ndarray | None) -> Grouping:
    """`given` numbers any groups that the user named, such as threads."""
    same_as, links, sketch = compare_texts(texts)
    rows = np.arange(len(texts))
    stand_ins = _stand_ins(texts, _label_set_numbers(Y), same_as, links)
    # A copy that is left out links nothing: a stock reply would join all threads that have it.
    is_kept = stand_ins == rows
    has_kept = np.bincount(same_as[is_kept], minlength=len(rows)) > 0
    links = links.where(has_kept[links.first] & has_kept[links.second])
    links = Links.join([links, Links.whole(same_as[is_kept], rows[is_kept])])
    by_text = _joined(links, rows, is_kept)
    groups = by_text if given is None else _joined(links, given, is_kept)
    n_near_copies = len(rows) - len(np.unique(by_text[is_kept]))
    return Grouping(stand_ins, groups[stand_ins], n_near_copies, sketch)


def _label_set_numbers(Y: csr_matrix) -> np.ndarray:
    return np.where(Y.getnnz(axis=1) > 0, copy_groups(Y), -1)


def _stand_ins(
    texts: list[str], labels: np.ndarray, same_as: np.ndarray, links: Links
) -> np.ndarray:
    """Only a document with the same labels stands in for a copy, but for a stray among many."""
    stand_ins = _first_of_each(same_as, labels)
    copies = links.where(links.is_copy & (labels[links.first] == labels[links.second]))
    stand_ins[copies.second] = copies.first
    keys = np.zeros(len(texts), np.uint64)
    repeated = np.flatnonzero(np.bincount(same_as)[same_as] > 1)
    keys[repeated] = text_keys(texts[row] for row in repeated)
    text_of = np.unique(keys, return_inverse=True)[1]
    votes = np.bincount(alike := _first_of_each(text_of, labels))[alike]
    by_votes = np.lexsort((-votes, text_of))
    winners = by_votes[text_of[by_votes].searchsorted(text_of)]
    is_stray = (2 * votes < votes[winners]) & (keys > 0)
    stand_ins[is_stray] = winners[is_stray]
    for _ in range(len(texts).bit_length()):  # to the end of each chain
        stand_ins = stand_ins[stand_ins]
    # Strays that outvote each other in a circle all stay.
    return np.where(stand_ins[stand_ins] == stand_ins, stand_ins, np.arange(len(texts)))


def _first_of_each(*columns: np.ndarray) -> np.ndarray:
    """For each row, the first that has the same values."""
    _, first, place = np.unique(np.column_stack(columns), True, True, axis=0)
    return first[place]


def _joined(links: Links, groups: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """The groups, joined where they are linked."""
    n_groups = groups.max(initial=-1) + 1
    largest = np.bincount(groups[is_kept], minlength=1).max()
    most = max(LARGEST_SHARE * is_kept.sum(), ALWAYS_SMALL, 1.5 * largest)
    for least_share in LEAST_SHARES:
        first, second, share, _ = links.where(links.share >= least_share)
        graph = csr_matrix((share, (groups[first], groups[second])), (n_groups, n_groups))
        joined = connected_components(graph, directed=False)[1][groups]
        if np.bincount(joined[is_kept], minlength=1).max() <= most:
            break
    return joined
