"""The in-memory form of a labelled corpus."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import Self
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.counting import Counting
from cflda.features.tokenizer import Tokenizer
from cflda.state import Upgradable

__getattr__ = import_module("cflda.legacy.modules").old_names_of(__name__)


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
    cardinality : float
        The mean number of labels of a document.
    """

    X: csr_matrix
    Y: csr_matrix
    vocabulary: list[str]
    labels: list[str]
    tokenizer: Tokenizer | None = None
    texts: list[str] | None = None
    counting: Counting | None = None  # how its words were chosen
    text_columns: tuple[str, ...] = ()
    label_uris: dict[str, str] | None = None
    counts_checksum: int | None = None  # of the counts that came with the texts
    blank_rows: np.ndarray | None = None
    # Y and the labels before spellings were merged, as a model or descriptions may tell them apart.
    spellings: tuple[csr_matrix, list[str]] | None = None

    def __post_init__(self) -> None:
        """A copy with other counts, such as shuffled rows, no longer has these texts or blanks."""
        if self.texts is not None:
            X = csr_matrix(self.X)
            checksum = crc32((X @ np.sqrt(np.arange(1, X.shape[1] + 1))).tobytes())
            if self.counts_checksum not in (None, checksum):
                object.__setattr__(self, "texts", None)
                object.__setattr__(self, "blank_rows", None)
            object.__setattr__(self, "counts_checksum", checksum)

    def take(self, rows: np.ndarray) -> Self:
        """Some of the documents, by their positions."""
        texts = None if self.texts is None else [self.texts[row] for row in rows]
        return replace(
            self,
            X=self.X[rows],
            Y=self.Y[rows],
            texts=texts,
            counts_checksum=None,
            blank_rows=None if self.blank_rows is None else self.blank_rows[rows],
            spellings=None,
        )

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
