"""What a value among the labels means: a name, a number for one, a vector, a share, "unknown", or
an error of the spreadsheet. A label that a model knows stays the name that it was."""

import re
from contextlib import suppress
from itertools import chain
from typing import Any

from cflda.formats import limits
from cflda.formats.documents import RowError, clean_label, distinct
from cflda.formats.notes import Doubt, one_of, shown
from cflda.formats.options import Request
from cflda.formats.tables.column_profile import Look, read_share
from cflda.formats.tables.columns import Columns
from cflda.formats.tables.label_cells import NAME_KEYS, LabelCells, LabelStrings
from cflda.formats.tables.nested import paths
from cflda.formats.tables.table import Table

# A workbook's formula with no saved value reads as this, and is refused only if it is used.
UNCALCULATED = "#UNCALCULATED!"
_ERRORS = {"#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
_WEIGHTED = re.compile(r"(\d+)::([\d.eE+-]+)")  # as PECOS writes a label
_VECTOR = re.compile(r"(?:array|tensor)?[\[(]*+((?:[\d\s.,;|e+-]|true|false)++)[\])]*", re.I)
# Columns with such names give opinions on one question, and not on an aspect each.
_ONE_QUESTION = re.compile("label|tag|categor|topic|class|annot|rater|coder|judge|worker", re.I)
_MOST_ASPECT_VALUES = 12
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
        sample = [[self._tried(column, v) for v in look.values] for column, look in looks.items()]
        names = {name for column in sample for own in column for name in own}
        self._are_aspects = not names & self._known and self._recur(sample, names)
        if self._are_aspects:
            advice = "For the values alone, give --label-separator ''."
            table.source.tell(f"Label columns share values, so a label is column=value. {advice}")
        self._has_zeros = any(0 in table.look(column).shares for column in columns.marks)
        self._has_classes = any(table.names[column] in table.classes for column in looks)
        self._plain = set() if self._has_classes else names - _MINUS_ONE  # that mean themselves
        self._seen, self._source, self._kept_minus_one = {*names, *self._known}, table.source, False

    def read(self, row: Any) -> tuple[str, ...] | None:
        if marks := self._columns.marks:
            # With no 0 in any column, -1 means no.
            if self._has_zeros and all(read_share(row[column]) == -1 for column in marks):
                return None
            return tuple(own for c, own in marks.items() if row[c] != "0" and self._is(own, row[c]))
        own = {column: self._names(column, row[column]) for column in self._columns.names}
        if len(own) == 1 and self._plain.issuperset(names := own[self._columns.names[0]]):
            return names
        found = [(column, name) for column, names in own.items() for name in names]
        if self._are_aspects:
            return distinct([f"{self._headers[c]}={self._classes[c].get(n, n)}" for c, n in found])
        if not self._is_literal and self._is_unknown({name for _, name in found}):
            return None
        return tuple(dict.fromkeys(self._classes[c].get(name, name) for c, name in found))

    def _is_unknown(self, names: set[str]) -> bool:
        """-1 among classes that count from 0 past 1. Beside only 0 and 1, it is a class too."""
        is_minus_one = bool(names) and names <= _MINUS_ONE and self._known.isdisjoint(names)
        is_late = self._kept_minus_one and not names <= self._seen
        self._seen |= names if len(self._seen) < limits.MAX_LABELS else set()
        if not (is_minus_one or is_late):
            return False
        numbers = {name.removesuffix(".0") for name in self._seen - _MINUS_ONE}
        is_counted = all(map(str.isdecimal, numbers)) and "0" in numbers and numbers - {"0", "1"}
        if is_late and is_counted:
            doubt = "-1 is read as a label. If it means not labelled, take its rows out."
            self._source.tell(Doubt(doubt))
        elif is_minus_one and not self._kept_minus_one:
            self._kept_minus_one = not (is_counted or self._has_classes)
        return is_minus_one and not self._kept_minus_one

    def _is(self, label: object, value: Any) -> bool:
        """Whether a mark or a share gives its label."""
        share, threshold = read_share(sound(value)), self._options.label_threshold
        if share is not None and (threshold is not None or share in (0, 1)):
            return share != 0 and share >= (threshold or 0)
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

    def _recur(self, sample: list[list[tuple[str, ...]]], names: set[str]) -> bool:
        """Whether the same few values recur within rows or leave gaps, as further labels don't."""
        rows = [(row, own) for row in zip(*sample, strict=False) if (own := [*filter(None, row)])]
        n_odd = sum(len(set(own)) < len(own) or not all(row[: len(own)]) for row, own in rows)
        is_shared = sum(len({*chain(*column)}) for column in sample) >= 1.5 * len(names)
        is_one = all(_ONE_QUESTION.search(self._headers[column]) for column in self._columns.names)
        is_few = len(names) <= _MOST_ASPECT_VALUES and not (is_one or self._is_literal)
        return is_few and is_shared and 10 * n_odd > len(rows)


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
