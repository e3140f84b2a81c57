"""The in-memory form of a labelled corpus."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from scipy.sparse import csr_matrix

if TYPE_CHECKING:
    from cflda.corpus.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Word counts and label sets, with the names of their columns."""

    X: csr_matrix  # documents × words
    Y: csr_matrix  # documents × labels, 0 or 1
    vocabulary: list[str]
    labels: list[str]
    tokenizer: "Tokenizer | None" = None  # the one that made the counts, if they came from text

    @property
    def cardinality(self) -> float:
        """The mean number of labels of a document."""
        return self.Y.nnz / max(self.Y.shape[0], 1)

    def __repr__(self) -> str:
        documents, words = self.X.shape
        return f"Corpus({documents} documents, {words} words, {len(self.labels)} labels)"
