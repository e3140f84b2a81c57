"""What a value among the labels means: a name, a number for one, a vector, a share, "unknown", or
an error of the spreadsheet. A label that a model knows stays the name that it was."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from cflda.formats import limits
from cflda.formats.documents import RowError, clean_label, distinct
from cflda.formats.notes import one_of, shown, typed
from cflda.formats.options import Request
from cflda.formats.spool import read_ahead
from cflda.formats.tables.column_profile import Look, possible_names, read_share
from cflda.formats.tables.columns import Columns
from cflda.formats.tables.label_cells import NAME_KEYS, LabelCells, LabelStrings
from cflda.formats.tables.nested import paths
from cflda.formats.tables.table import Record, Table

# A workbook's formula with no saved value reads as this, and is refused only if it is used.
UNCALCULATED = "#UNCALCULATED!"
_ERRORS = {"#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
_WEIGHTED = re.compile(r"(\d+)::([\d.eE+-]+)")  # as PECOS writes a label
_VECTOR = re.compile(r"(?:array|tensor)?[\[(]*+((?:[\d\s.,;|e+-]|true|false)++)[\])]*", re.I)
# Columns with such names give opinions on one question, and not on an aspect each.
_ONE_QUESTION = re.compile("label|tag|categor|topic|class|annot|rater|coder|judge|worker", re.I)
_MOST_ASPECT_VALUES = 12
_MOST_PLAIN_CELLS = 4096
_RowOfNames = tuple[tuple[str, ...], ...]  # by column
_MINUS_ONE = {"-1", "-1.0"}


class LabelValues:
    """Reads a row's labels. None means that they are unknown."""

    def __init__(self, table: Table, columns: Columns, request: Request) -> None:
        self._headers, self._columns, self._known = table.names, columns, request.known_labels
        self._options, looks = request.options, {c: table.look(c) for c in columns.names}
        self._is_literal = request.options.label_separator == "" or table.format == "cflda"
        self._lengths = {column: self._vector_length(look) for column, look in looks.items()}
        cells = [value for c in looks if not self._lengths[c] for value in looks[c].values]
        reader = LabelStrings if table.source.is_frame else LabelCells
        self._cells = reader(request, cells, table.source)
        self._classes = {c: self._names_for(table.classes.get(table.names[c], [])) for c in looks}
        self._has_zeros = any(0 in table.look(column).shares for column in columns.marks)
        self._has_classes = any(table.names[column] in table.classes for column in looks)
        self._source, self._is_small = table.source, table.is_whole
        self._seen: set[str] = set()
        self._plain: dict[str, tuple[str, ...]] = {}  # cells with nothing more to teach, as read
        self._n_folded, self._folded = 0, set[str]()
        self._rows = Counter[_RowOfNames]()  # while the columns could be aspects
        self._are_aspects = self._minus_one_is_unknown = False
        sample = {self._tried(c, value) for c, look in looks.items() for value in look.values}
        # Commas may yet turn out to be part of a name.
        are_sure = not any(self._waits(v) for look in looks.values() for v in look.values)
        self.has_vectors = any(self._lengths.values())
        self.has_lists = bool(columns.marks) or (are_sure and any(names[1:] for names in sample))

    def studied(self, records: Iterator[Record]) -> Iterator[Record]:
        """Pass the rows on. One whose meaning depends on the others waits until all are seen."""
        for record in records:
            cell = record.values[self._columns.names[0]]
            if isinstance(cell, str) and cell in self._plain:
                yield record
            elif self._needs_rest(record.values):
                rest = self._settled(chain([record], records))
                yield from read_ahead(rest, self._source, self._is_small)
            else:
                self._study(record.values)
                is_alone = len(self._columns.names) == 1 and len(self._plain) < _MOST_PLAIN_CELLS
                if is_alone and isinstance(cell, str) and len(cell) < 200:
                    self._plain[cell] = ()
                yield record
        if isinstance(self._cells, LabelCells):
            with self._source.at(None):
                self._cells.check_names()

    def _needs_rest(self, row: Any) -> bool:
        cells = {column: row[column] for column in self._columns.names}
        if self._could_be_aspects() or any(map(self._waits, cells.values())):
            return True
        return any(not _MINUS_ONE.isdisjoint(self._tried(*cell)) for cell in cells.items())

    def _waits(self, value: Any) -> bool:
        return isinstance(self._cells, LabelCells) and self._cells.needs_rest(value)

    def _could_be_aspects(self) -> bool:
        names = self._columns.names
        if len(names) < 2 or self._is_literal or len(self._seen) > _MOST_ASPECT_VALUES:
            return False
        return not all(_ONE_QUESTION.search(self._headers[column]) for column in names)

    def _study(self, row: Any) -> None:
        names = tuple(self._tried(column, row[column]) for column in self._columns.names)
        if len(self._seen) < limits.MAX_LABELS:
            self._seen.update(*names)
        if self._could_be_aspects():
            self._rows[names] += 1
        if isinstance(self._cells, LabelCells):
            for column in self._columns.names:
                self._cells.count(row[column])

    def _settled(self, records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            self._study(record.values)
            yield record
        if self._could_be_aspects() and self._seen.isdisjoint(self._known) and self._recur():
            self._are_aspects = True
            advice = "For the values alone, give --label-separator ''."
            self._source.tell(f"Label columns share values, so a label is column=value. {advice}")
        # Among classes that count from 0 past 1. Beside only 0 and 1, it is a class too.
        numbers = {name.removesuffix(".0") for name in (self._seen | self._known) - _MINUS_ONE}
        is_counted = all(map(str.isdecimal, numbers)) and "0" in numbers and numbers - {"0", "1"}
        is_name = self._is_literal or not self._known.isdisjoint(_MINUS_ONE)
        self._minus_one_is_unknown = bool(is_counted or self._has_classes) and not is_name

    def read(self, row: Any) -> tuple[str, ...] | None:
        if marks := self._columns.marks:
            # With no 0 in any column, -1 means no.
            if self._has_zeros and all(read_share(row[column]) == -1 for column in marks):
                return None
            return tuple(own for c, own in marks.items() if row[c] != "0" and self._is(own, row[c]))
        if self._columns.blank:
            self._check_blank_columns(row)
        cell = row[self._columns.names[0]]
        if not (isinstance(cell, str) and cell in self._plain):
            return self._named(row)
        if not self._plain[cell]:
            self._plain[cell] = self._named(row) or ()
        return self._plain[cell]

    def _named(self, row: Any) -> tuple[str, ...] | None:
        found = [(c, name) for c in self._columns.names for name in self._names(c, row[c])]
        if self._are_aspects:
            return distinct([f"{self._headers[c]}={self._classes[c].get(n, n)}" for c, n in found])
        if self._minus_one_is_unknown and found and all(n in _MINUS_ONE for _, n in found):
            return None
        return tuple(dict.fromkeys(self._classes[c].get(name, name) for c, name in found))

    def _check_blank_columns(self, row: Any) -> None:
        """A column that was empty in the first rows may bring further labels."""
        for column in self._columns.blank:
            if row[column] and not self._folded_names().isdisjoint(possible_names(row[column])):
                chosen = [self._headers[c] for c in self._columns.names]
                raise RowError(
                    f"{shown(self._headers[column])} has a label too; give "
                    f"{typed('--label-column', *chosen, self._headers[column])} for all, "
                    f"or {typed('--label-column', *chosen)} to leave it out"
                )

    def _folded_names(self) -> set[str]:
        if self._n_folded != len(self._seen):
            self._n_folded, self._folded = len(self._seen), set(map(str.casefold, self._seen))
        return self._folded

    def _is(self, label: object, value: Any) -> bool:
        """Whether a mark or a share gives its label."""
        share, threshold = read_share(sound(value)), self._options.label_threshold
        if share is not None and (threshold is not None or share in (0, 1)):
            return share != 0 and share >= (threshold or 0)
        if isinstance(label, str) and value == label:  # as a form writes a tick
            return True
        if share == -1:
            raise RowError(
                f"{shown(label)} is -1, not 0 or 1; give --label-threshold 0.5 if that means no, "
                "or --label-separator '|' if the columns are ratings"
            )
        advice = "if it isn't a label, name those that are with --label-column"
        advice = advice if share is None else f"give --label-threshold 0.5, say, or {advice}"
        raise RowError(f"{shown(label)} is {shown(value)}, not 0 or 1; {advice}")

    def _names(self, column: int, value: Any) -> tuple[str, ...]:
        if (length := self._lengths[column]) and value and value != "[]":
            if not (self._options.label_names or self._classes[column] or "0" in self._known):
                raise RowError("the labels are a vector of 0 and 1; give --label-names FILE")
            if len(vector := _vector(value)) != length:
                raise RowError(f"{shown(value)} is not a vector of {length:,}, as the others are")
            return tuple(str(place) for place, own in enumerate(vector) if self._is(place, own))
        if isinstance(value, dict) and None not in map(read_share, value.values()):
            return distinct([name for name, share in value.items() if self._is(name, share)])
        if isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value)):
            inner = {path: None for path, own in paths(value) if isinstance(own, str | int)}
            if inner and (isinstance(value, dict) or inner.keys().isdisjoint(NAME_KEYS)):
                full = [f"{self._headers[column]}.{path}" for path in inner]
                raise RowError(f"the labels are objects; give {one_of('--label-column', full)}")
        is_name = not isinstance(value, str) or self._is_literal or value in self._known
        if not is_name and "::" in sound(value):
            weighted = [_WEIGHTED.fullmatch(name) for name in self._cells.read(value)]
            if all(weighted) and not any(own and own[0] in self._known for own in weighted):
                least = self._options.label_threshold or 1e-300
                return tuple(w[1] for w in weighted if w and (read_share(w[2]) or 0) >= least)
        return self._cells.read(value)

    def _tried(self, column: int, value: Any) -> tuple[str, ...]:
        with suppress(RowError):  # `read` will raise it, at its row
            return self._names(column, value)
        return ()

    def _names_for(self, classes: list[str]) -> dict[str, str]:
        """A file's own names for its numbers, unless the user has others or a model has none."""
        names = {str(number): clean_label(name[:1000]) for number, name in enumerate(classes)}
        knows_numbers = self._known.isdisjoint(names.values()) and self._known & names.keys()
        return {} if self._options.label_names or knows_numbers else names

    def _vector_length(self, look: Look) -> int:
        """How long the vectors are, if every value is one. [0, 1] alone may be two labels."""
        vectors = [[*map(read_share, _vector(v))] for v in look.filled if v not in ([], "[]")]
        is_even = len({*map(len, vectors)}) == 1 and len(vectors[0]) > 1
        is_shares = is_even and all(v is not None and 0 <= v <= 1 for own in vectors for v in own)
        is_names = self._is_literal or not self._known.isdisjoint(look.strings)
        is_names = is_names or all(vector == [0, 1] for vector in vectors)
        return len(vectors[0]) if is_shares and not is_names else 0

    def _recur(self) -> bool:
        """Whether the same few values recur within rows or leave gaps, as further labels don't."""
        n_rows = n_odd = 0
        for row, count in self._rows.items():
            if filled := [*filter(None, row)]:
                n_rows += count
                n_odd += count * (len(set(filled)) < len(filled) or not all(row[: len(filled)]))
        by_column = [{*chain(*column)} for column in zip(*self._rows, strict=True)]
        return sum(map(len, by_column)) >= 1.5 * len(self._seen) and 10 * n_odd > n_rows


def sound(value: Any) -> Any:
    """A cell, unless it is a formula that gave no value."""
    if isinstance(value, str) and (value in _ERRORS or value == UNCALCULATED):
        fault = "was never calculated" if value == UNCALCULATED else f"gave {value}"
        raise RowError(f"a formula {fault}; open the file in a spreadsheet, check it, and save it")
    return value


def _vector(value: Any) -> list[Any]:
    if isinstance(value, str) and (inside := _VECTOR.fullmatch(value.strip())):
        return re.split(r"\.?[\s,;|]+", inside[1].strip(" ."), maxsplit=limits.MAX_LABELS)
    return value if isinstance(value, list) and str not in map(type, value) else []
