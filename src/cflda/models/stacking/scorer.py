"""What a stack asks of its parts. A new scorer is a `Learner` and the `Scorer` that it gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.view import WORDS, View, ViewNames, Views
from cflda.features.words import WordView
from cflda.models.credit import Credit, SpanCredit, WordCredit
from cflda.models.splitter import Splitter
from cflda.state import Uncached


@dataclass(frozen=True)
class Task:
    """What a learner is told about the labels and the texts.

    Attributes
    ----------
    labels : list of str
        The names of the columns of `Y`. A label may have no document.
    descriptions : dict
        The text that says what a label means, for those that have one.
    views, matrices : dict
        By name: each trained view, and the training documents in it.
    unlabelled : list of str
        Texts of the same kind, whose labels nobody knows.
    """

    labels: list[str]
    descriptions: Mapping[str, str]
    views: Mapping[str, View]
    matrices: Views
    unlabelled: Sequence[str] = ()


class Scorer(Uncached, ABC):
    """A trained part of a stack. To be saved, it is a frozen dataclass under `stored`."""

    @abstractmethod
    def scores(self, X: Any) -> np.ndarray:
        """Documents × labels, on any scale where larger is likelier."""

    def shortlist_scores(self, X: Any, labels: np.ndarray) -> np.ndarray:
        """The scores of each document's `labels`. With many labels, a scorer should do better."""
        return np.take_along_axis(self.scores(X), labels, axis=1)

    def explain(self, text: str, row: Any, view: Any, labels: np.ndarray) -> Credit | None:
        """A `SpanCredit`: what stretches of the text add to its scores for `labels`. Or None.

        `row` is the text's matrix in the trained `view`.
        """
        return None

    @abstractmethod
    def check(self, n_columns: Any, n_labels: int) -> None:
        """Raise `ValueError` unless a scorer from a file fits a view and labels of these sizes."""


class CreditingScorer(Scorer):
    """A scorer that explains by its view's columns, which the view then finds in the text."""

    @abstractmethod
    def credit(self, document: Any, labels: np.ndarray) -> WordCredit:
        """What each column of one row adds to its scores for `labels`, in the scores' units."""

    def explain(self, text: str, row: Any, view: Any, labels: np.ndarray) -> Credit:
        found = self.credit(row, labels)
        # Words have names, also where there is no text.
        return found if isinstance(view, WordView) else located(found, text, view)


def located(credit: WordCredit, text: str, view: View) -> SpanCredit:
    """Each column's credit, shared among its places in the text."""
    position = {column: place for place, column in enumerate(credit.words.tolist())}
    found = [(position[column], *at) for column, *at in view.locate(text) if column in position]
    places, starts, ends = np.array(found, int).reshape(-1, 3).T
    return SpanCredit(starts, ends, credit.credit[places] / np.bincount(places)[places, None])


class ProposingScorer(Scorer):
    """A scorer that also adds candidates to a shortlist."""

    @abstractmethod
    def propose(self, X: Any) -> np.ndarray:
        """Documents × k label numbers. It is not asked where all labels are candidates."""


class Learner(ABC):
    """How to train one scorer. A stack calls `fit` once for each fold, on several threads.

    Attributes
    ----------
    view : str or tuple of str
        The view that it reads: "words" unless it says otherwise. With several, `X` is a tuple.
    """

    view: ViewNames = WORDS

    def told(self, task: Task) -> Self:
        """This learner with what it takes from the labels' names and descriptions."""
        return self

    def tuned(self, X: Any, Y: csr_matrix, seed: int, n_jobs: int | None) -> Self:
        """This learner with its settings chosen, once for all folds."""
        return self

    def _tuned_on_folds(
        self, X: Any, Y: csr_matrix, splitter: Splitter, seed: int, n_jobs: int | None
    ) -> Self:
        """`tuned`, for a learner that holds documents out as the stack does."""
        return self.tuned(X, Y, seed, n_jobs)

    @abstractmethod
    def fit(self, X: Any, Y: csr_matrix, seed: int, n_jobs: int | None) -> Scorer:
        """Learn from the view's matrix and a 0/1 matrix of labels, and change neither."""
