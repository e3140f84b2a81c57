"""Scoring training documents by models that have not seen them, and where to cut those scores."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_matrix

from cflda.native.threads import effective_n_jobs, map_threads
from cflda.progress import step, watched

N_FOLDS = 5
Result = TypeVar("Result")


class Fold(NamedTuple):
    """One turn of `hold_out`."""

    kept: np.ndarray  # rows to train on
    held: np.ndarray  # rows to score
    turn: slice  # its share of anything else that the folds divide
    n_jobs: int | None


def hold_out(
    score: Callable[[Fold], Result],
    Y: csr_matrix,
    enough: int,
    seed: int,
    groups: np.ndarray | None,
    n_jobs: int | None = 1,
    train_whole: Callable[[int | None], Any] = lambda _: None,
) -> tuple[list[np.ndarray], list[Result], Any]:
    """The loop behind every held-out estimate: each fold's rows and result, and `train_whole`'s."""
    splits = [own for own in held_out_folds(Y.shape[0], enough, seed, groups) if Y[own[0]].nnz]
    n_folds, n_threads = len(splits), effective_n_jobs(n_jobs)
    # With the whole as one more fold, two or three threads all stay busy to the end.
    is_shared = n_folds % n_threads > 0 and n_threads <= 3 and n_folds > 1

    advance = step("Training on folds and on the whole", n_folds + 1)

    def work(number: int) -> Any:
        with watched(False):  # a part's own folds are no step of the whole
            if number == n_folds:
                result = train_whole(1 if is_shared else n_jobs)
            else:
                turn = slice(number, None, n_folds)
                result = score(Fold(*splits[number], turn, 1 if splits[1:] else n_jobs))
        advance()
        return result

    numbers = range(n_folds + is_shared)
    results = map_threads(work, numbers, n_jobs, np.array(numbers))
    whole = results.pop() if is_shared else work(n_folds)
    return [held for _, held in splits], results, whole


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
