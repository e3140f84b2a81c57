"""A view turns texts into a matrix, and can say where in a text each column stands."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.counting import Counting
from cflda.state import Uncached

# The name of the view that every model has.
WORDS = "words"
# Beside the views of texts: each one's number of tokens, known or not.
LENGTHS = "lengths"

Matrix: TypeAlias = csr_matrix | np.ndarray
ViewNames = str | tuple[str, ...]
# The same documents by the name of each view and, if they are texts, their `LENGTHS`.
Views = Mapping[str, Any]


class Place(NamedTuple):
    """One occurrence of a column, at `text[start:end]`."""

    column: int
    start: int
    end: int


class View(Uncached, ABC):
    """A way to read texts. To be saved, it is a frozen dataclass under `stored`.

    A tagger is given one with its settings, and keeps the trained one that `learn` returns.
    """

    @abstractmethod
    def learn(self, texts: Sequence[str], counting: Counting) -> tuple[Self, Matrix]:
        """Return the view as it is after reading the training texts, with their matrix."""

    @property
    @abstractmethod
    def n_columns(self) -> int:
        """The matrix's width."""

    @abstractmethod
    def transform(self, texts: Sequence[str]) -> Matrix:
        """Documents × columns, sparse or dense."""

    def locate(self, text: str) -> Iterable[Place]:
        """The `column`, `start` and `end` of all that `transform` counts in this text."""
        return ()

    def check(self) -> None:
        """Raise `ValueError` unless a view from a file is sound."""


def named(by_view: Mapping[str, Any], names: ViewNames) -> Any:
    """What belongs to one view, or a tuple for several."""
    return by_view[names] if isinstance(names, str) else tuple(by_view[name] for name in names)


def rows_of(views: Views, rows: np.ndarray | slice) -> Views:
    """Some of the documents, in every view."""
    return {name: X[rows] for name, X in views.items()}
