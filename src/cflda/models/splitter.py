"""The one place that decides which documents are held out together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from scipy.sparse import csr_matrix

from cflda.native.threads import effective_n_jobs, map_threads
from cflda.progress import step, watched

N_FOLDS, MOST_BALANCED_FOLDS = 5, 10
DATED_FOLDS = (0.15, 0.3)  # each reaches back to this share of the latest documents
Result = TypeVar("Result")


class Split(NamedTuple):
    """Rows to train on, and rows to score."""

    kept: np.ndarray
    held: np.ndarray


@dataclass(frozen=True, eq=False)
class Splitter:
    """Splits documents so that each group is on one side, and with dates holds out the latest."""

    groups: np.ndarray  # by document: the same number for those that belong together
    dates: np.ndarray | None = None  # by document, as numbers. One with NaN is never held out.

    @classmethod
    def of_documents(cls, n_documents: int) -> Self:
        """Each document is a group of its own."""
        return cls(np.arange(n_documents))

    @property
    def n_groups(self) -> int:
        return len(np.unique(self.groups))

    def take(self, rows: np.ndarray) -> Self:
        """For some of the documents."""
        return type(self)(self.groups[rows], None if self.dates is None else self.dates[rows])

    def folds(self, enough: int, seed: int, n_folds: int = N_FOLDS) -> list[Split]:
        """As many folds as hold `enough` documents. A single group has to serve on both sides."""
        if self.dates is not None:
            return self._dated_folds(enough)
        names, groups = np.unique(self.groups, return_inverse=True)
        if len(names) < 2:
            return [Split(np.arange(len(groups)), np.arange(len(groups)))]
        enough_groups = -(-enough * len(names) // len(groups))
        order = np.random.default_rng(seed).permutation(len(names))
        folds, n_held = [], 0
        for fold in np.array_split(order, min(n_folds, len(names))):
            is_held = np.isin(groups, fold[:enough_groups])
            folds.append(_split(~is_held, is_held))
            n_held += len(fold[:enough_groups])
            if n_held >= enough_groups:
                break
        return folds

    def trainable_folds(self, Y: csr_matrix, enough: int, seed: int) -> list[Split]:
        """Those of `folds` that keep a label to learn."""
        return [fold for fold in self.folds(enough, seed) if Y[fold.kept].nnz]

    def balanced_folds(self, Y: csr_matrix, seed: int) -> list[Split]:
        """For a few documents of one label each: folds that take equally from every label.

        A label that lost a document while its rivals kept theirs would look worse than it is.
        """
        if self.dates is not None or self.n_groups < 2:
            return self.folds(len(self.groups), seed)
        _, firsts, groups = np.unique(self.groups, return_index=True, return_inverse=True)
        labels = Y[firsts].toarray().argmax(axis=1)
        order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
        sizes = np.bincount(labels)
        n_folds = int(np.clip(np.median(sizes[sizes > 0]), 2, MOST_BALANCED_FOLDS))
        fold_of = (np.argsort(order) % n_folds)[groups]
        return [_split(fold_of != fold, fold_of == fold) for fold in range(n_folds)]

    def random_split(self, n_kept: int, random: np.random.RandomState) -> Split:
        """Keep groups in a random order, or the earliest, until they have `n_kept` documents."""
        order = random.permutation(len(self.groups))
        if self.dates is not None:
            dates = self._dates_of_groups()
            is_kept = dates <= np.sort(dates)[n_kept - 1]
            return _split(is_kept, ~is_kept)
        _, first_places, groups, sizes = np.unique(self.groups[order], True, True, True)
        turns = np.argsort(first_places)
        kept_groups = turns[sizes[turns].cumsum() - sizes[turns] < n_kept]
        is_kept = np.isin(groups, kept_groups)
        return Split(np.sort(order[is_kept]), np.sort(order[~is_kept]))

    def _dated_folds(self, enough: int) -> list[Split]:
        """Each is scored by a model of all that came before it. No date is on both sides."""
        dates, folds = self._dates_of_groups(), list[Split]()
        known = np.sort(dates[np.isfinite(dates)])
        later = known[known > dates.min()]  # so that something is left to learn from
        end, n_held = np.inf, 0
        for share in DATED_FOLDS if len(later) else ():
            n_latest = min(max(round(share * len(known)), 1), enough, len(later))
            start = later[-n_latest]
            if start < end and n_held < enough:
                folds.append(_split(dates < start, (dates >= start) & (dates < end)))
                end, n_held = start, n_held + len(folds[-1].held)
        return folds

    def _dates_of_groups(self) -> np.ndarray:
        """For each document, the latest date in its group."""
        latest = np.full(self.groups.max() + 1, -np.inf)
        np.fmax.at(latest, self.groups, self.dates)  # type: ignore[arg-type]
        return latest[self.groups]


def _split(is_kept: np.ndarray, is_held: np.ndarray) -> Split:
    return Split(np.flatnonzero(is_kept), np.flatnonzero(is_held))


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
