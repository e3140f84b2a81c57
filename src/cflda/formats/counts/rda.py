"""The R workspaces of mldr.datasets.

They hold a dense data frame of up to 2 GB, nearly all zeros. This reads R's serialisation
format ("R Internals", section 1.8) as a stream, and keeps only the values that aren't zero.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix

from cflda.formats import limits
from cflda.formats.documents import (
    Document,
    Documents,
    RowError,
    check_label_count,
    check_tokens,
    clean_label,
    read_count,
)
from cflda.formats.notes import shown
from cflda.formats.options import Request
from cflda.formats.source import Source

MAGIC = re.compile(rb"RD[XAB][23]\r?\n")

_SYMBOL, _PAIR, _STRING, _STRINGS, _LIST = 1, 2, 9, 16, 19
_COMPACT, _NULL, _REFERENCE = 238, 254, 255
_NUMBER_TYPES = {10: ">i4", 13: ">i4", 14: ">f8"}  # logical, integer, double
_HAS_ATTRIBUTES, _HAS_TAG, _LATIN1 = 1 << 9, 1 << 10, 1 << 14
_MAX_DEPTH = 50
_MAX_ITEMS = 4 * limits.MAX_COLUMNS
_MAX_KEPT_BYTES = 2**30


class _Numbers(NamedTuple):
    length: int
    positions: np.ndarray
    values: np.ndarray


@dataclass(slots=True)
class _Vector:
    content: Any  # _Numbers, or a list of strings or of vectors
    attributes: dict[Any, Any] = field(default_factory=dict)


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.symbols: list[str] = []
        self.items = self.kept_bytes = 0

    def workspace(self) -> dict[Any, Any]:
        if self.take(7) not in (b"RDX2\nX\n", b"RDX3\nX\n"):
            raise RowError("this is not an R workspace in the default binary format")
        version, _, _ = self.integer(), self.integer(), self.integer()
        if version == 3:
            self.take(self.length(100))  # the writer's encoding
        objects = self.item(0)
        # Only the end of a compressed stream holds its checksum.
        if self.source.stream.read(1) or not isinstance(objects, list):
            raise RowError("the workspace is damaged or empty")
        return dict(pair for pair in objects if isinstance(pair, tuple))

    def take(self, size: int) -> bytes:
        data = self.source.stream.read(size)
        if len(data) < size:
            raise RowError("the workspace is cut short")
        return data

    def integer(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def length(self, most: int) -> int:
        length = self.integer()
        if not 0 <= length <= most:
            raise RowError(f"a vector's length is damaged or past the limit of {most:,}")
        return length

    def keep(self, size: int) -> None:
        self.kept_bytes += size
        if self.kept_bytes > _MAX_KEPT_BYTES:
            raise RowError("the workspace's values are past the limit of 1 GiB")

    def item(self, depth: int) -> Any:
        flags = self.integer()
        kind = flags & 0xFF
        self.items += 1
        if depth > _MAX_DEPTH or self.items > _MAX_ITEMS:
            raise RowError("the workspace is nested too deeply or has too many objects")
        if kind == _NULL:
            return None
        if kind == _STRING:
            return self.string(flags)
        if kind == _SYMBOL:
            self.symbols.append(self.string(self.integer()))
            return self.symbols[-1]
        if kind == _REFERENCE:
            index = flags >> 8 or self.integer()
            if not 1 <= index <= len(self.symbols):
                raise RowError("the workspace is damaged")
            return self.symbols[index - 1]
        if kind == _PAIR:
            return self.pairs(flags, depth + 1)
        if kind == _COMPACT:
            vector = _Vector(self.compact(depth + 1))
        elif kind in _NUMBER_TYPES:
            vector = _Vector(self.numbers(np.dtype(_NUMBER_TYPES[kind])))
        elif kind in (_STRINGS, _LIST):
            vector = _Vector([self.item(depth + 1) for _ in range(self.length(_MAX_ITEMS))])
        else:
            raise RowError(f"the workspace holds an R object of type {kind}, which isn't data")
        if kind == _COMPACT or flags & _HAS_ATTRIBUTES:
            pairs = self.item(depth + 1)
            vector.attributes = dict(pairs) if isinstance(pairs, list) else {}
        return vector

    def string(self, flags: int) -> str:
        size = self.integer()
        if not -1 <= size <= limits.MAX_LINE:
            raise RowError("a string's length is damaged")
        self.keep(size)
        encoding = "latin-1" if flags & _LATIN1 else "utf-8"
        return "NA" if size < 0 else self.take(size).decode(encoding, "replace")

    def pairs(self, flags: int, depth: int) -> list[tuple[str, Any]]:
        """Read a linked list of tagged values."""
        if flags & _HAS_ATTRIBUTES:
            self.item(depth)
        tag = self.item(depth) if flags & _HAS_TAG else ""
        first = (tag if isinstance(tag, str) else "", self.item(depth))
        rest = self.item(depth)
        return [first, *rest] if isinstance(rest, list) else [first, *[("", rest)] * bool(rest)]

    def numbers(self, dtype: np.dtype) -> _Numbers:
        length = self.length(limits.MAX_DOCUMENTS)
        data = self.take(length * dtype.itemsize)
        positions = np.flatnonzero(np.frombuffer(data, f"u{dtype.itemsize}") != 0)
        self.keep(300 + 12 * len(positions))
        values = np.frombuffer(data, dtype)[positions].astype(np.float64)
        return _Numbers(length, positions.astype(np.int32), values)

    def compact(self, depth: int) -> Any:
        """Read one of the forms in which R 3.5 and later store ranges and wrapped vectors."""
        description, state = self.item(depth), self.item(depth)
        form = description[0][1] if isinstance(description, list) else None
        if form in ("compact_intseq", "compact_realseq"):
            terms = _dense(state)
            if (
                len(terms) == 3
                and np.isfinite(terms).all()
                and 0 <= terms[0] <= limits.MAX_DOCUMENTS
            ):
                length = int(terms[0])
                self.keep(12 * length)
                values = terms[1] + terms[2] * np.arange(length)
                return _Numbers(length, np.arange(length, dtype=np.int32), values)
        elif isinstance(state, list) and isinstance(inner := state[0][1], _Vector):
            if form == "deferred_string":
                return [f"{number:.15g}" for number in _dense(inner)]
            if isinstance(form, str) and form.startswith("wrap_"):
                return inner.content
        raise RowError("the workspace holds a compact vector of an unknown form")


def read_rda(source: Source, request: Request) -> Documents:
    """Read the whole file: it is stored by column, so no document is complete before its end."""
    source.allowance = limits.RDA_ALLOWANCE
    with source.at(None):
        sets = [x for x in _Parser(source).workspace().values() if "dataset" in _names(x)]
        if len(sets) != 1:
            raise RowError(f"the workspace must hold one mldr data set, but holds {len(sets)}")
        frame = _field(sets[0], "dataset")
        words, counts = _columns(frame, _field(sets[0], "attributesIndexes"))
        labels, marks = _columns(frame, _field(_field(sets[0], "labels"), "index"))
        check_label_count(len(labels))
        labels = [clean_label(label) for label in labels]
        if counts.shape[0] != marks.shape[0] or (marks.data != 1).any():
            raise RowError("the label columns must hold 0 or 1 for each document")
        if len(set(labels)) < len(labels):
            raise RowError("two labels have the same name")
        check_tokens(counts.data.max(initial=0))
        check_tokens(np.asarray(counts.sum(axis=1)).max(initial=0))
    labels = [] if request.labels == "ignored" else labels
    rows = _rows(counts, marks, labels)
    return Documents(source, "rda", "counts", bool(labels), rows, words, labels)


def _rows(counts: csr_matrix, marks: csr_matrix, labels: list[str]) -> Iterator[Document]:
    for row in range(counts.shape[0]):
        own = slice(*counts.indptr[row : row + 2])
        values = dict(zip(counts.indices[own].tolist(), counts.data[own].tolist(), strict=True))
        columns = marks.indices[slice(*marks.indptr[row : row + 2])]
        names = tuple(labels[column] for column in columns) if labels else None
        yield Document(row + 1, row + 1, names, counts=values)


def _strings(vector: Any) -> list[str]:
    is_list = isinstance(vector, _Vector) and isinstance(vector.content, list)
    return vector.content if is_list and all(isinstance(x, str) for x in vector.content) else []


def _names(vector: Any) -> list[str]:
    """The names of a list's elements; none for any other object."""
    if not isinstance(vector, _Vector) or not isinstance(vector.content, list):
        return []
    names = _strings(vector.attributes.get("names"))
    return names if len(names) == len(vector.content) else []


def _field(vector: Any, name: str) -> Any:
    if name not in _names(vector):
        raise RowError(f"this is not an mldr data set: it has no {name!r}")
    return vector.content[_names(vector).index(name)]


def _numbers(vector: Any) -> _Numbers:
    if strings := _strings(vector):  # some sets store 0 and 1 so
        counts = {text: read_count(text) for text in set(strings)}
        dense = np.array([counts[text] for text in strings])
        return _Numbers(len(dense), np.flatnonzero(dense).astype(np.int32), dense[dense != 0])
    if not isinstance(vector, _Vector) or not isinstance(vector.content, _Numbers):
        raise RowError("a column that should hold numbers doesn't")
    length, positions, values = vector.content
    if "levels" in vector.attributes:  # a factor, such as {0,1}: its values number its levels
        levels = np.array([read_count(level) for level in _strings(vector.attributes["levels"])])
        if len(values) < length or not ((values >= 1) & (values <= len(levels))).all():
            raise RowError("a factor has a missing value")
        values = levels[values.astype(int) - 1]
    return _Numbers(length, positions[values != 0], values[values != 0])


def _dense(vector: Any) -> np.ndarray:
    length, positions, values = _numbers(vector)
    dense = np.zeros(length)
    dense[positions] = values
    return dense


def _columns(frame: Any, indexes: Any) -> tuple[list[str], csr_matrix]:
    """Return the names and values of the frame's columns that `indexes` numbers from 1."""
    names, wanted = _names(frame), _dense(indexes)
    inside = ((wanted >= 1) & (wanted <= len(names))).all()
    if not len(wanted) or not inside or len(np.unique(wanted.astype(int))) < len(wanted):
        raise RowError("the column numbers don't fit the data frame")
    chosen = (wanted.astype(int) - 1).tolist()
    columns = [_numbers(frame.content[index]) for index in chosen]
    for index, column in zip(chosen, columns, strict=True):
        if column.length != columns[0].length:
            raise RowError(f"the column {shown(names[index])} differs in length from the others")
        if not (column.values >= 0).all():
            raise RowError(f"the column {shown(names[index])} has a negative or missing value")
    matrix = csc_matrix(
        (
            np.concatenate([column.values for column in columns]),
            np.concatenate([column.positions for column in columns]),
            np.cumsum([0, *(len(column.values) for column in columns)]),
        ),
        shape=(columns[0].length, len(columns)),
    )
    return [names[index] for index in chosen], matrix.tocsr()
