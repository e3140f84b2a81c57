"""A document's labels, from a list, a delimited string, or a list written out in a cell."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from typing import Any

from cflda.formats import limits
from cflda.formats.documents import TRUTH, RowError, check_label_count, clean_label
from cflda.formats.options import Request
from cflda.formats.source import shown

_SEPARATORS = "|;\n\t,"  # a later one may be part of a name where an earlier one separates
_MARKS = TRUTH | {"": False, "x": True, "✓": True, "✔": True}
_MISSING = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N"})
_QUOTED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_ITEM = re.compile(rf"""\s*+(?:({_QUOTED})\s*+,?|([^,'"\[\]{{}}][^,"\[\]{{}}]*+)(?:,|\Z))""")
# As Python, JSON, NumPy, R and PostgreSQL print them. "(other)" is a name, and not a list.
_LIST = re.compile(r"""\[(.*)\]|\{(.*)\}|(?:c|set)?\((\s*(?:['"].*)?)\)""", re.DOTALL)
_SAY_HOW = "say what separates labels with --label-separator ('' for nothing)"
_CACHED = 4096


def read_mark(value: Any) -> bool | None:
    """Read a cell of a 0/1 column. None means that it is neither."""
    if isinstance(value, str):
        value = value.strip().lower()
        if value in _MARKS:
            return _MARKS[value]
        try:
            value = float(value.replace(",", ".") if value[1:] in (",0", ",00") else value)
        except ValueError:
            return None
    if value is None:
        return False
    return bool(value) if isinstance(value, int | float) and value in (0, 1) else None


class LabelCells:
    """Reads one column's cells, all with the same separator."""

    def __init__(self, request: Request, sample: Iterable[Any], notices: list[str]) -> None:
        self._known, self._notices = request.known_labels, notices
        given = request.options.label_separator
        self._separator = {"\\n": "\n", "\\t": "\t", "tab": "\t", None: None}.get(given, given)
        self._is_guess = given is None
        self._names = set(self._known)
        self._cache: dict[str, tuple[str, ...]] = {}
        if self._is_guess:
            self._study([cell.strip() for cell in sample if isinstance(cell, str)])

    def read(self, value: Any) -> tuple[str, ...]:
        if not isinstance(value, str):
            return _distinct(_from_json(value))
        if value in self._cache:
            return self._cache[value]
        labels = _distinct(self._split(value.strip()))
        if len(self._cache) < _CACHED and len(value) < 200:
            self._cache[value] = labels
        return labels

    def _study(self, cells: list[str]) -> None:
        """Choose the separator from the sample, and learn the names that stand alone."""
        cells = [cell for cell in cells if cell not in self._known and not _LIST.fullmatch(cell)]
        self._adopt(next((s for s in _SEPARATORS if any(s in cell for cell in cells)), None))
        for cell in cells:
            pieces = cell.split(self._separator, 100) if self._separator else [cell]
            self._names.update(piece.strip() for piece in pieces)

    def _adopt(self, separator: str | None) -> None:
        self._separator = separator
        if separator:
            self._notices.append(f"Labels are separated by {separator!r}.")

    def _split(self, cell: str) -> list[str]:
        if cell in self._known or self._separator == "":
            return [cell]
        if (items := _written_list(cell)) is not None:
            return items
        if self._is_guess and cell in _MISSING:
            notice = f"{shown(cell)} is read as no label; with --label-separator it is a name."
            if notice not in self._notices:
                self._notices.append(notice)
            return []
        if self._separator is None:
            self._adopt(next((sign for sign in _SEPARATORS if sign in cell), None))
        if self._separator == " ":
            cell = " ".join(cell.split(None, limits.MAX_LABELS))
        pieces = cell.split(self._separator, limits.MAX_LABELS) if self._separator else [cell]
        check_label_count(len(pieces))
        if self._is_guess:
            for piece in pieces:
                self._check_whole(piece.strip())
        return pieces

    def _check_whole(self, name: str) -> None:
        """Refuse a name that is more likely several, joined by a separator we didn't choose."""
        if name in self._known or len(name) > limits.MAX_LABEL_LENGTH:
            return
        outranking = _SEPARATORS.partition(self._separator or "|")[0]
        for sign in _SEPARATORS + ("" if self._separator else " /+"):
            if sign in name:
                parts = {part.strip() for part in name.split(sign)} - {""}
                if sign in outranking or (len(parts) > 1 and parts <= self._names):
                    raise RowError(f"{shown(name)} could be one label or several; {_SAY_HOW}")
        if len(self._names) < limits.MAX_LABELS:
            self._names.add(name)


def _distinct(names: list[str]) -> tuple[str, ...]:
    check_label_count(len(names))
    return tuple(name for name in dict.fromkeys(map(clean_label, names)) if name)


def _from_json(value: Any) -> list[str]:
    if isinstance(value, dict):
        marks = {name: read_mark(mark) for name, mark in value.items()}
        if None in marks.values():
            raise RowError("an object of labels must map each name to 0 or 1")
        return [name for name, mark in marks.items() if mark]
    items = value if isinstance(value, list) else [value]
    check_label_count(len(items))
    return _not_a_vector([_name(item) for item in items if item is not None and item == item])


def _name(item: Any) -> str:
    if isinstance(item, list | dict):
        raise RowError(f"a label must be a name or a number, not {shown(type(item).__name__)}")
    if isinstance(item, float) and item.is_integer():
        return str(int(item))
    return str(item).lower() if isinstance(item, bool) else str(item)


def _not_a_vector(names: list[str]) -> list[str]:
    if len(set(names)) < len(names) and set(names) <= {"0", "1", "0.0", "1.0", "true", "false"}:
        raise RowError("the labels are a vector of 0 and 1; give their names, or a column for each")
    return names


def _written_list(cell: str) -> list[str] | None:
    """Read a list that was printed into a cell, or return None if the cell isn't one."""
    brackets = _LIST.fullmatch(cell)
    inside = brackets[brackets.lastindex or 0].strip() if brackets else ""
    items: list[str] = []
    end = 0
    while item := _ITEM.match(inside, end):
        items.append(_unquote(item[1]) if item[1] else item[2].strip())
        check_label_count(len(items))
        end = item.end()
    if brackets and end == len(inside):
        if len(items) == 1 and re.fullmatch(r"[\d\s]+", inside):  # NumPy prints no commas
            items = inside.split(None, limits.MAX_LABELS)
        return _not_a_vector(items)
    if re.match(r"""[\[{]\s*['"\[{]""", cell):
        raise RowError(f"{shown(cell)} starts as a list of labels, but isn't a whole one")
    return None


def _unquote(item: str) -> str:
    if "\\" not in item:
        return item[1:-1]
    try:
        return str(json.loads(item))
    except ValueError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(item))
    except (SyntaxError, ValueError):
        raise RowError(f"the label {shown(item)} has a broken escape") from None
