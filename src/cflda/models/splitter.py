"""The one place that decides which documents are held out together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from scipy.sparse import csr_matrix

from cflda.native.threads import effective_n_jobs, map_threads
from cflda.progress import step, watched

N_FOLDS = 5
Result = TypeVar("Result")


class Split(NamedTuple):
    """Rows to train on, and rows to score."""

    kept: np.ndarray
    held: np.ndarray


@dataclass(frozen=True, eq=False)
class Splitter:
    """Splits documents so that each group is on one side."""

    groups: np.ndarray  # by document: the same number for those that belong together

    @classmethod
    def of_documents(cls, n_documents: int) -> Self:
        """Each document is a group of its own."""
        return cls(np.arange(n_documents))

    def representatives(self) -> np.ndarray:
        """The first document of each group."""
        return np.sort(np.unique(self.groups, return_index=True)[1])

    def folds(self, enough: int, seed: int, n_folds: int = N_FOLDS) -> list[Split]:
        """As many folds as hold `enough` documents. A single group has to serve on both sides."""
        names, groups = np.unique(self.groups, return_inverse=True)
        if len(names) < 2:
            return [Split(np.arange(len(groups)), np.arange(len(groups)))]
        enough_groups = -(-enough * len(names) // len(groups))
        order = np.random.default_rng(seed).permutation(len(names))
        folds, n_held = [], 0
        for fold in np.array_split(order, min(n_folds, len(names))):
            is_held = np.isin(groups, fold[:enough_groups])
            folds.append(Split(np.flatnonzero(~is_held), np.flatnonzero(is_held)))
            n_held += len(fold[:enough_groups])
            if n_held >= enough_groups:
                break
        return folds

    def trainable_folds(self, Y: csr_matrix, enough: int, seed: int) -> list[Split]:
        """Those of `folds` that keep a label to learn."""
        return [fold for fold in self.folds(enough, seed) if Y[fold.kept].nnz]

    def random_split(self, n_kept: int, random: np.random.RandomState) -> Split:
        """Keep groups in a random order, until they have `n_kept` documents."""
        n_documents = len(self.groups)
        order = random.permutation(n_documents)
        _, first_places, groups, sizes = np.unique(self.groups[order], True, True, True)
        turns = np.argsort(first_places)
        kept_groups = turns[sizes[turns].cumsum() - sizes[turns] < n_kept]
        is_kept = np.isin(groups, kept_groups)
        return Split(np.sort(order[is_kept]), np.sort(order[~is_kept]))


class Fold(NamedTuple):
    """One turn of `run_folds`."""

    kept: np.ndarray
    held: np.ndarray
    turn: slice  # its share of anything else that the folds divide
    n_jobs: int | None


def run_folds(
    splits: list[Split],
    score: Callable[[Fold], Result],
    train_whole: Callable[[int | None], Any],
    n_jobs: int | None,
) -> tuple[list[Result], Any]:
    """Score each fold and train on all documents, on shared threads. Returns all their results."""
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
                result = score(Fold(*splits[number], turn, 1 if n_folds > 1 else n_jobs))
        advance()
        return result

    numbers = range(n_folds + is_shared)
    results = map_threads(work, numbers, n_jobs, np.array(numbers))
    whole = results.pop() if is_shared else work(n_folds)
    return results, whole
