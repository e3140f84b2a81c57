"""ARFF files, whose rows may be sparse, dense or both."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from cflda.formats import limits
from cflda.formats.counts.arff_rows import QUOTED, parse_row, unquote
from cflda.formats.counts.mulan import find_label_columns
from cflda.formats.documents import (
    TRUTH,
    Document,
    Documents,
    RowError,
    check_label_count,
    check_tokens,
    clean_label,
    read_count,
    whole_text,
)
from cflda.formats.lines import Lines
from cflda.formats.notes import listed, shown
from cflda.formats.options import Request
from cflda.formats.tables.column_profile import PROSE_WORDS, Look

_ATTRIBUTE = re.compile(rf"@attribute\s++({QUOTED}|[^\s{{]++)\s*+(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"""(?:[^%'"]++|{QUOTED})*+(?=%)""")
_QUOTED_VALUE = re.compile(QUOTED)
_NUMERIC = re.compile(r"(numeric|real|integer)\s*([\[(].*[\])])?", re.IGNORECASE)
# Beside fewer numbers than this, a string attribute that holds sentences is the text.
_FEWEST_WORDS = 10


class _Attribute(NamedTuple):
    name: str
    line: int
    is_text: bool
    values: dict[str, float] | None  # a nominal list, with the number that each value stands for


def read_arff(lines: Lines, request: Request) -> Documents:
    try:
        relation, attributes = _read_header(lines)
        table = _Table(lines, relation, attributes, request)
    except RowError as fault:
        raise lines.error(str(fault)) from None
    return Documents(
        lines.source,
        "arff",
        "counts" if table.words else "text",
        bool(table.labels),
        table.rows(),
        [attributes[column].name for column in table.words],
        list(table.labels.values()),
        has_ids=table.id is not None,
    )


class _Table:
    """Gives each attribute its part (word, label, text or id) and reads rows accordingly."""

    def __init__(
        self, lines: Lines, relation: str, attributes: list[_Attribute], request: Request
    ) -> None:
        self.lines, self.attributes, self.request = lines, attributes, request
        names = [attribute.name for attribute in attributes]
        is_flag = [len(attribute.values or ()) == 2 for attribute in attributes]
        labels = find_label_columns(lines.source, relation, names, is_flag, request)
        check_label_count(len(labels))
        self.labels = {} if request.labels == "ignored" else self._name_labels(labels)
        wanted = request.options.id_column
        self.id = None if wanted is None else self._column(wanted)
        others = sorted(set(range(len(names))) - {*labels, self.id})
        self.texts = [column for column in others if attributes[column].is_text]
        words = [column for column in others if not attributes[column].is_text]
        if self._is_text(words):
            if words:
                unused = listed(attributes[column].name for column in words)
                lines.source.tell(f"Left out, as the file holds text: {unused}.")
            self.texts = list(map(self._column, request.options.text_columns)) or self.texts
            words = []
        self.words = {column: word for word, column in enumerate(words)}
        if not others:
            raise lines.source.error("every attribute is a label: there are no words")
        self._place_strings()
        for column in words:
            self._check_numeric(attributes[column], "counts")
        # A value left out of a sparse row is the first of its nominal list, which needn't be 0.
        self.unwritten = {
            column: first
            for column in (*words, *self.labels)
            if (values := attributes[column].values) and values[first := next(iter(values))]
        }

    def rows(self) -> Iterator[Document]:
        for number, line in enumerate(_statements(self.lines), 1):
            with self.lines.source.at(self.lines.number, is_row=True):
                yield self._document(number, self._cells(line))

    def _column(self, wanted: str) -> int:
        numbers = {str(column + 1): column for column in range(len(self.attributes))}
        columns = numbers | {own.name: column for column, own in enumerate(self.attributes)}
        if wanted not in columns:
            raise self.lines.source.error(f"there is no attribute {shown(wanted)}")
        return columns[wanted]

    def _is_text(self, words: list[int]) -> bool:
        """Whether the strings are the documents, and the few numbers beside them something else."""
        if self.request.options.text_columns:
            return True
        if not self.texts or not 0 < len(words) < _FEWEST_WORDS:
            return False
        strings = []
        for line in _statements(self.lines.peek(50)):
            with suppress(RowError):
                values = parse_row(line)
                cells = values if isinstance(values, dict) else dict(enumerate(values))
                strings.append(" ".join(cells.get(column) or "" for column in self.texts))
        return Look(strings).mean_words >= (2 if len(words) == 1 else PROSE_WORDS + 1)

    def _name_labels(self, columns: list[int]) -> dict[int, str]:
        labels = {column: clean_label(self.attributes[column].name) for column in columns}
        if len(set(labels.values()) - {""}) < len(labels):
            raise self.lines.source.error("two labels have the same name, or one has none")
        for column in columns:
            self._check_numeric(self.attributes[column], "0 or 1")
        return labels

    def _place_strings(self) -> None:
        """Strings are the text of a file with no counts. Beside counts, a lone one is the id."""
        names = listed(self.attributes[column].name for column in self.texts)
        notices = self.lines.source.notices
        if not self.words:
            notices.append(f"Text: {names}.")
        elif len(self.texts) == 1 and self.id is None:
            self.id = self.texts[0]
            notices.append(f"Ids: {names}.")
        elif self.texts:
            notices.append(f"Left out, as they are not counts: {names}.")

    def _check_numeric(self, attribute: _Attribute, wanted: str) -> None:
        if attribute.is_text or min((attribute.values or {"": 0}).values()) < 0:
            cause = f"the values of {shown(attribute.name)} must be {wanted}"
            raise self.lines.source.error(cause, attribute.line)

    def _cells(self, line: str) -> dict[int, str | None]:
        values, width = parse_row(line), len(self.attributes)
        if isinstance(values, list):
            if len(values) > width and line.endswith(",") and not any(values[width:]):
                del values[width:]
            if len(values) != width:
                raise RowError(f"the row has {len(values):,} values for {width:,} attributes")
            return {
                column: value
                for column, value in enumerate(values)
                if value != "0" or column not in self.words
            } | {column: values[column] for column in self.unwritten}
        if values and max(values) >= width:
            raise RowError(
                f"index {shown(max(values))} is past the last attribute, which is {width - 1}"
            )
        return self.unwritten | values

    def _document(self, number: int, cells: dict[int, str | None]) -> Document:
        counts, marks = {}, {}
        for column, value in cells.items():
            if column in self.words:
                if count := self._number(column, value):
                    counts[self.words[column]] = count
            elif column in self.labels:
                marks[column] = value
        name = whole_text(cells.get(self.id) or "") if self.id is not None else ""
        start = (name or number, self.lines.number, self._labels(marks))
        if self.words:
            check_tokens(sum(counts.values()))
            return Document(*start, counts=counts)
        return Document(*start, text="\n".join(whole_text(cells.get(c) or "") for c in self.texts))

    def _labels(self, marks: dict[int, str | None]) -> tuple[str, ...] | None:
        unknown = len(marks) == len(self.labels) and not any(marks.values())
        if unknown and (self.request.labels != "required" or not self.labels):
            return None
        names = []
        for column in sorted(marks):
            mark = self._number(column, marks[column])
            if mark not in (0, 1):
                raise RowError(f"the label {shown(self.labels[column])} is {mark:g}, not 0 or 1")
            if mark:
                names.append(self.labels[column])
        return tuple(names)

    def _number(self, column: int, value: str | None) -> float:
        name, _, _, values = self.attributes[column]
        if value is None:
            raise RowError(f"the value of {shown(name)} is missing")
        if values is None:
            return read_count(value)
        if value not in values:
            raise RowError(f"{shown(name)} is {shown(value)}, but may only be {listed(values)}")
        return values[value]


def _statements(lines: Iterable[str]) -> Iterator[str]:
    """Yield the lines that say something, without their comments."""
    for line in lines:
        if "%" in line and (code := _BEFORE_COMMENT.match(line)):
            line = code[0]
        if line := line.strip():
            yield line


def _read_header(lines: Lines) -> tuple[str, list[_Attribute]]:
    relation = ""
    attributes: dict[str, _Attribute] = {}
    for line in _statements(lines):
        keyword = line.split(None, 1)[0].lower()
        if keyword == "@relation" and not attributes:
            relation = line[len(keyword) :].strip().strip("'\"")
        elif keyword == "@attribute":
            attribute = _read_attribute(line, lines.number)
            first = attributes.setdefault(attribute.name, attribute)
            if first is not attribute:
                raise RowError(f"{shown(first.name)} is already declared on line {first.line}")
            if len(attributes) > limits.MAX_COLUMNS:
                raise RowError(
                    f"there are more than the limit of {limits.MAX_COLUMNS:,} attributes"
                )
        elif line.lower() == "@data" and attributes:
            return relation, list(attributes.values())
        else:
            wanted = "@attribute or @data" if attributes else "@relation or @attribute"
            raise RowError(f"expected {wanted}, but found {shown(line)}")
    raise RowError("the file ends before its @data line")


def _read_attribute(line: str, number: int) -> _Attribute:
    declaration = _ATTRIBUTE.fullmatch(line)
    if not declaration:
        raise RowError("an attribute needs a name and a type")
    name, kind = declaration.groups()
    if _QUOTED_VALUE.fullmatch(name):
        name = whole_text(unquote(name))
    if kind[0] == "{" and kind[-1] == "}":
        return _Attribute(name, number, False, _nominal_values(kind[1:-1].strip()))
    if _NUMERIC.fullmatch(kind):
        return _Attribute(name, number, False, None)
    if kind.split()[0].lower() in ("string", "date"):
        return _Attribute(name, number, True, None)
    raise RowError(
        f"{shown(kind)} is not numeric, string or a nominal list; quote a name with spaces"
    )


@lru_cache(maxsize=16)
def _nominal_values(listing: str) -> dict[str, float]:
    """Map each value to its number, or to -1 if it stands for none."""
    values = parse_row(listing.rstrip(", ")) if listing else None
    if not isinstance(values, list) or None in values:
        raise RowError("the nominal list is empty or has a gap")
    numbers = {}
    for value in map(str, values):
        try:
            numbers[value] = read_count(value)
        except RowError:
            numbers[value] = float(TRUTH.get(value.lower(), -1))
    return numbers
