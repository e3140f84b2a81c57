"""The in-memory form of a labelled corpus."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from scipy.sparse import csr_matrix

if TYPE_CHECKING:
    from cflda.features.counting import Counting
    from cflda.features.tokenizer import Tokenizer


class Origin(NamedTuple):
    """The texts that gave some counts, for other views to read."""

    X: csr_matrix
    texts: list[str]
    counting: "Counting | None" = None  # only pickles from the time of format 2 have it here


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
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
    cardinality : float
        The mean number of labels of a document.
    """

    X: csr_matrix
    Y: csr_matrix
    vocabulary: list[str]
    labels: list[str]
    tokenizer: "Tokenizer | None" = None
    origin: Origin | None = None
    counting: "Counting | None" = None  # how its words were chosen
    text_columns: tuple[str, ...] = ()
    label_uris: dict[str, str] | None = None

    def __setstate__(self, fields: dict[str, Any]) -> None:
        origin = fields.get("origin")
        vars(self).update({"counting": origin and origin.counting} | fields)

    @property
    def texts(self) -> list[str] | None:
        # A copy with other counts, such as shuffled rows, no longer has these texts.
        return self.origin.texts if self.origin and self.origin.X is self.X else None

    @property
    def cardinality(self) -> float:
        """The mean number of labels of a document."""
        return self.Y.nnz / max(self.Y.shape[0], 1)

    def __repr__(self) -> str:
        documents, words = self.X.shape
        return f"Corpus({documents} documents, {words} words, {len(self.labels)} labels)"
