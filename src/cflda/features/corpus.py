"""The in-memory form of a labelled corpus."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix

from cflda.state import Upgradable

if TYPE_CHECKING:  # An edit to these must not train a study of word counts again.
    from cflda.features.counting import Counting
    from cflda.features.tokenizer import Tokenizer

__getattr__ = import_module("cflda.legacy.modules").old_names_of(__name__)

_BY_DOCUMENT = ("texts", "blank_rows", "groups", "dates")


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Upgradable):
    """Word counts and label sets, with the names of their columns.

    Attributes
    ----------
    X : CSR matrix, documents × words
        The counts.
    Y : CSR matrix, documents × labels
        1 where a document has a label.
    vocabulary, labels : list of str
        The names of the columns.
    tokenizer : Tokenizer or None
        The one that made the counts, if they came from text.
    texts : list of str, or None
        The texts, if the counts came from them.
    blank_rows : boolean array, or None
        Which documents had their labels left empty, rather than given as none. None if none had.
    groups, dates : list and array, or None
        For each document: its group's name or None, and its time in seconds from 1970 or NaN.
    cardinality : float
        The mean number of labels of a document.
    """

    X: csr_matrix
    Y: csr_matrix
    vocabulary: list[str]
    labels: list[str]
    tokenizer: "Tokenizer | None" = None
    texts: list[str] | None = None
    counting: "Counting | None" = None  # how its words were chosen
    text_columns: tuple[str, ...] = ()
    label_uris: dict[str, str] | None = None
    label_parents: dict[str, list[str]] | None = None  # by child, from the file of names
    counts_checksum: int | None = None  # of the counts that came with the texts
    blank_rows: np.ndarray | None = None
    groups: list[str | None] | None = None
    dates: np.ndarray | None = None
    group_column: str | None = None  # where the groups came from
    # Y and the labels before spellings were merged, as a model or descriptions may tell them apart.
    spellings: tuple[csr_matrix, list[str]] | None = None

    def __post_init__(self) -> None:
        """A copy with other counts, such as shuffled rows, keeps nothing that goes by the rows."""
        if self.texts is not None:
            X = csr_matrix(self.X)
            checksum = crc32((X @ np.sqrt(np.arange(1, X.shape[1] + 1))).tobytes())
            if self.counts_checksum not in (None, checksum):
                vars(self).update(dict.fromkeys(_BY_DOCUMENT))
            object.__setattr__(self, "counts_checksum", checksum)

    def take(self, rows: np.ndarray) -> Self:
        """Some of the documents, by their positions."""
        parts = {name: _taken(getattr(self, name), rows) for name in _BY_DOCUMENT}
        X, Y = self.X[rows], self.Y[rows]
        return replace(self, X=X, Y=Y, counts_checksum=None, spellings=None, **parts)

    def with_words(self, columns: np.ndarray) -> Self:
        """Only these of its words, by their columns."""
        vocabulary = [self.vocabulary[column] for column in columns]
        return replace(self, X=self.X[:, columns], vocabulary=vocabulary, counts_checksum=None)

    @property
    def cardinality(self) -> float:
        """The mean number of labels of a document."""
        return self.Y.nnz / max(self.Y.shape[0], 1)

    def __repr__(self) -> str:
        documents, words = self.X.shape
        return f"Corpus({documents} documents, {words} words, {len(self.labels)} labels)"


def _taken(values: Any, rows: np.ndarray) -> Any:
    if isinstance(values, list):
        return [values[row] for row in rows]
    return None if values is None else values[rows]
