"""A file as a stream of documents, and the checks that every format shares."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.notes import shown
from cflda.formats.source import Named, RowError
from cflda.labels import shared_keys

_BATCH_SIZE = 4_000_000  # characters, or their worth in counts
TRUTH = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "t", "y"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "f", "n"), False),
}


class Answer(NamedTuple):
    """Marks a row as one person's answer on a task, which others may have answered too."""

    task: str = ""  # tells apart tasks with the same text
    asked: tuple[str, ...] | None = None  # the labels that were judged; None for all


class DateCell(NamedTuple):
    """A date as it is written, and where. It is read once the whole column is known."""

    text: str
    source: Named
    line: int

    def error(self, cause: str) -> DataError:
        return self.source.error(f"{shown(self.text)} {cause}", self.line)


class Document(NamedTuple):
    id: str | int  # the file's own, or the row's number from 1
    line: int
    labels: tuple[str, ...] | None  # None where the file gives none, or they are ignored
    text: str | None = None
    counts: dict[int, float] | None = None  # by index into the stream's vocabulary
    answer: Answer | None = None
    kept: dict[str, object] | None = None  # the cells of `keep_columns`
    is_bad: bool = False  # stands for a row that went to `on_bad_row`; no batch holds it
    is_blank: bool = False  # its labels were left empty, and nobody said that there are none
    group: str | None = None
    date: DateCell | None = None
    is_confirmed: bool = False  # its labels were doubted, and someone has looked again

    @property
    def size(self) -> int:
        """In characters, or their worth in counts."""
        return len(self.text or "") + 10 * len(self.counts or ())


@dataclass(eq=False)
class Documents:
    """An open file's documents, to be iterated once. Use it in a `with` block."""

    file: Named
    format: str
    kind: Literal["text", "counts"]
    has_labels: bool
    rows: Iterator[Document]
    vocabulary: list[str] = field(default_factory=list)
    label_names: list[str] = field(default_factory=list)  # where a header declares them
    has_ids: bool = False
    unlabelled: str = "the file has no labels"  # why, and what to do, if it has none
    text_columns: tuple[str, ...] = ()  # where a header names them
    label_uris: dict[str, str] = field(default_factory=dict)  # by the name that each was given
    label_parents: dict[str, list[str]] = field(default_factory=dict)  # by child
    has_vectors: bool = False  # so that its labels are places, which count from 0
    is_own: bool = False  # written by cflda for people to label, and read by its own header
    listed_apart: set[str] = field(default_factory=set)  # from further lists; see `apart_keys`
    columns: tuple[str, ...] = ()  # all of a table's
    group_column: str | None = None  # its name, if it is read
    date_column: str | None = None
    date_format: str | None = None
    hints: dict[str, str] = field(default_factory=dict)  # notices for data to train on

    def apart_keys(self) -> set[str]:
        """The keys of the spellings that the header, or another list of labels, keeps apart."""
        return self.listed_apart | shared_keys(self.label_names)

    @property
    def source(self) -> str:
        return self.file.name

    @property
    def notices(self) -> list[str]:
        """What was guessed, a line each. Reading may add more."""
        return self.file.notices

    @property
    def size(self) -> int | None:
        return self.file.size

    def position(self) -> int:
        """How much of `size` has been read."""
        return self.file.position()

    def batches(self, size: int = 1000) -> Iterator[list[Document]]:
        """Yield lists of `size` documents, or fewer where they are long or the input pauses."""
        batch, weight = [], 0
        for document in self.rows:
            if not document.is_bad:
                batch.append(document)
            weight += document.size
            is_full = len(batch) >= size or weight >= _BATCH_SIZE
            if batch and (is_full or self.file.pauses_after(document.line)):
                yield batch
                batch, weight = [], 0
        if batch:
            yield batch

    def close(self) -> None:
        self.file.close()

    def __iter__(self) -> Iterator[Document]:
        return self.rows

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def distinct(names: list[str]) -> tuple[str, ...]:
    """Each name once, in its one spelling."""
    check_label_count(len(names))
    return tuple(name for name in dict.fromkeys(map(clean_label, names)) if name)


def clean_label(name: str) -> str:
    """Give one spelling to names that look the same: composed accents, single spaces."""
    if len(name) > limits.MAX_LABEL_LENGTH:
        most = f"{limits.MAX_LABEL_LENGTH:,} characters"
        raise RowError(f"the label {shown(name)} is longer than the limit of {most}")
    if not name.isascii():
        name = unicodedata.normalize("NFC", whole_text(name))
        name = name.replace("\u200b", "").replace("\ufeff", "").strip("\u200e\u200f")
    return " ".join(name.split())


def whole_text(text: str) -> str:
    """Join escaped surrogate pairs and replace lone halves, which can't be printed or saved."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def is_missing(value: object) -> bool:
    """None, or what NumPy and pandas write for no value."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def read_count(value: str) -> float:
    try:
        count = float(value)
    except ValueError:
        count = math.nan
    if not 0 <= count < math.inf or "_" in value:
        raise RowError(f"{shown(value)} is not a count: a number of 0 or more")
    return count


def check_tokens(total: float) -> None:
    if total > limits.MAX_TOKENS:
        raise RowError(f"the document has more than the limit of {limits.MAX_TOKENS:,} tokens")


def check_label_count(count: int) -> None:
    if count > limits.MAX_LABELS:
        raise RowError(f"there are more than the limit of {limits.MAX_LABELS:,} labels")
