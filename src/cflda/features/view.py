"""A view turns texts into a matrix, and can say where in a text each column stands."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from scipy.sparse import csr_matrix

if TYPE_CHECKING:
    from cflda.features.counting import Counting

# The name of the view that every model has.
WORDS = "words"
# Beside the views of texts: each one's number of tokens, known or not.
LENGTHS = "lengths"


class Place(NamedTuple):
    """One occurrence of a column, at `text[start:end]`."""

    column: int
    start: int
    end: int


class View(ABC):
    """A trained view. To be saved, it is a frozen dataclass under `cflda.state.stored`."""

    @classmethod
    @abstractmethod
    def learn(cls, texts: Sequence[str], counting: "Counting") -> tuple[Self, csr_matrix]:
        """Choose the columns from the training texts, and return the view with their matrix."""

    @property
    @abstractmethod
    def n_columns(self) -> int:
        """The matrix's width."""

    @abstractmethod
    def transform(self, texts: Sequence[str]) -> csr_matrix:
        """Documents × columns, with no negative value."""

    @abstractmethod
    def locate(self, text: str) -> Iterable[Place]:
        """Where each column that `transform` counts in this text comes from."""

    def check(self) -> None:  # noqa: B027 - the types of a simple view's fields are check enough
        """Raise `ValueError` unless a view from a file is sound."""
