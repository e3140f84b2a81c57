"""A document's labels, from a list, a delimited string, or a list written out in a cell."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from cflda.formats import limits
from cflda.formats.documents import RowError, check_label_count, distinct, is_missing
from cflda.formats.notes import Doubt, listed, shown, typed
from cflda.formats.options import Request
from cflda.formats.source import Named
from cflda.formats.tables.column_profile import is_blank, read_mark
from cflda.formats.tables.commas import CommaSplitter

_SEPARATORS = "|;\n\t,"  # a later one may be part of a name where an earlier one separates
_RARE_SEPARATORS = (" and ", *"/+#& ")  # only between names that also occur alone
_SPELLED: dict[str | None, str] = {"\\n": "\n", "\\t": "\t", "tab": "\t"}  # easier to type
_MISSING = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N"})
_REGIONS = ("africa", "apac", "asia", "emea", "eu", "europe", "latam", "oceania")
_QUOTED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_ITEM = re.compile(rf"""\s*+(?:({_QUOTED})\s*+,?|([^,'"\[\]{{}}][^,"\[\]{{}}]*+)(?:,|\Z))""")
# As Python, JSON, NumPy, R and PostgreSQL print them. "(other)" is a name, and not a list.
_LIST = re.compile(r"""\[(.*)\]|\{(.*)\}|(?:c|set)?\((\s*(?:['"].*)?)\)""", re.DOTALL)
# As Stack Exchange writes tags, and Annif URIs.
ANGLES = "<>"
_IN_ANGLES = re.compile(r"(?:<[^<>]++>\s*+)++")
NAME_KEYS = ("uri", "name", "label")
_PRINTED_LIST = re.compile(r"""\[\s*(['"].*)?\]""", re.DOTALL)
_SURE_SIGN = re.compile(r"[|;\n\t,]|> ?<")  # unlike the slash of "TCP/IP"
_CACHED = 4096
_LONGEST_COUNTED = 10_000


class LabelCells:
    """Reads a file's cells of labels, all with the same separator."""

    def __init__(self, request: Request, sample: Iterable[Any], source: Named) -> None:
        self._known, self._source = request.known_labels, source
        self._separator = _SPELLED.get(given := request.options.label_separator, given)
        self._is_guess = self._separator is None
        self._names = set(self._known)
        self._read_as_none: set[str] = set()
        self._whole: set[str] = set()  # the names that were read
        self._cache: dict[str, tuple[str, ...]] = {}
        self._commas = CommaSplitter(self._known)
        if self._is_guess:
            self._study([cell.strip() for cell in sample if isinstance(cell, str)])

    def read(self, value: Any) -> tuple[str, ...]:
        if not isinstance(value, str):
            return distinct(listed_labels(value))
        if value in self._cache:
            return self._cache[value]
        labels = distinct(self._split(value.strip()))
        if len(self._cache) < _CACHED and len(value) < 200:
            self._cache[value] = labels
        return labels

    def needs_rest(self, value: Any) -> bool:
        """Whether the file's other cells decide how this one is split."""
        may_be_commas = self._is_guess and self._separator in (None, ",")
        return may_be_commas and isinstance(value, str) and ", " in value and value[0] not in "[{"

    def count(self, value: Any) -> None:
        """Learn from a cell, before any that `needs_rest` is read for good."""
        if self._is_guess and self._separator in (None, ",") and isinstance(value, str):
            self._commas.count(value.strip()[:_LONGEST_COUNTED])
            if "," in value:
                self._cache.clear()

    def check_names(self) -> None:
        """At the file's end: a name may be made of others that came only after it."""
        for name in sorted(self._whole):
            self._check_whole(name)

    def _study(self, cells: list[str]) -> None:
        """Choose the separator from the sample, and learn the names that stand alone."""
        cells = [cell for cell in cells if cell not in self._known and not _LIST.fullmatch(cell)]
        self._adopt(_likely_separator(cells))
        for cell in cells:
            pieces = [piece.strip() for piece in self._pieces(cell, 100)]
            self._names.update(pieces if len(pieces) > 1 else set(pieces) - _MISSING)

    def _adopt(self, separator: str | None) -> None:
        self._separator = separator
        if separator:
            self._source.tell(f"Labels are separated by {separator!r}.")

    def _split(self, cell: str) -> list[str]:
        if cell in self._known or self._separator == "":
            return [cell]
        if (items := written_list(cell)) is not None:
            return items
        if self._is_guess and cell in _MISSING and cell not in self._names:
            self._read_as_none.add(cell)
            self._check_na()
            advice = "with --label-separator it is a name"
            self._source.tell(f"{shown(cell)} is read as no label; {advice}.")
            return []
        if self._separator is None and _IN_ANGLES.fullmatch(cell):
            if cell.count("<") > 1:
                raise RowError(_one_or_several(cell, ANGLES))
            return [cell[1:-1] if cell[1:-1] in self._known else cell]
        if self._separator is None:
            self._adopt(_likely_separator([cell]))
        pieces = self._pieces(cell, limits.MAX_LABELS)
        check_label_count(len(pieces))
        if self._is_guess:
            for piece in pieces:
                self._check_whole(piece.strip())
        return pieces

    def _pieces(self, cell: str, most: int) -> list[str]:
        if self._separator == ANGLES:
            if not _IN_ANGLES.fullmatch(cell):
                return [cell]
            names = [piece.strip()[1:] for piece in cell.split(">", most)[:-1]]
            return [f"<{name}>" if f"<{name}>" in self._known else name for name in names]
        if self._separator == " ":
            return cell.split(None, most)
        if self._separator == "," and cell.count(",") < most:
            return self._commas.split(cell)
        return cell.split(self._separator, most) if self._separator else [cell]

    def _check_whole(self, name: str) -> None:
        """Refuse a name that is more likely several, joined by a separator we didn't choose."""
        if name in self._known or len(name) > limits.MAX_LABEL_LENGTH:
            return
        if name in self._read_as_none:
            raise RowError(
                f"{shown(name)} is a label here, but alone in a cell it was read as none; "
                f"{_separator_option(self._separator or '')} makes it a label everywhere"
            )
        outranking = "" if self._separator == ANGLES else _SEPARATORS
        outranking = outranking.partition(self._separator or "|")[0]
        for sign in (*_SEPARATORS, *(() if self._separator else _RARE_SEPARATORS)):
            if sign in name and sign != self._separator:
                parts = {part.strip() for part in name.split(sign)} - {""}
                if sign in outranking or (len(parts) > 1 and parts <= self._names):
                    raise RowError(_one_or_several(name, sign, self._separator or ""))
        if name not in self._whole and len(self._whole) < limits.MAX_LABELS:
            self._names.add(name)
            if _could_be_region(name):
                self._check_na()
            self._whole.add(name)

    def _check_na(self) -> None:
        """Among regions or codes in capitals, NA is as likely North America as R's blank."""
        if "NA" in self._read_as_none:
            codes = sorted(filter(_could_be_region, self._names))
            if codes and 4 * len(codes) >= len(self._names):
                option = _separator_option(self._separator or "")
                raise RowError(
                    f"'NA' could be a label, as {shown(codes[0])} is, or stand for none; give "
                    f"{option} if it is a label, and else empty those cells"
                )


def _could_be_region(name: str) -> bool:
    return (name.isupper() and len(name) > 1) or name.casefold() in _REGIONS


def _likely_separator(cells: list[str]) -> str | None:
    if any(cell.count("<") > 1 and _IN_ANGLES.fullmatch(cell) for cell in cells):
        return ANGLES
    return next((sign for sign in _SEPARATORS if any(sign in cell for cell in cells)), None)


def _one_or_several(name: str, sign: str, otherwise: str = "") -> str:
    return (
        f"{shown(name)} could be one label or several; give {_separator_option(sign)} to split it, "
        f"or {_separator_option(otherwise)} to keep it whole"
    )


def _separator_option(sign: str) -> str:
    return typed("--label-separator", {"\n": "\\n", "\t": "tab"}.get(sign, sign))


def is_left_empty(cell: Any) -> bool:
    """Whether a cell that gives no labels is a blank, and not a list or marks that say so.

    NA and the like are blanks that a program wrote, and so is the [""] of a split empty string.
    """
    if isinstance(cell, str):
        return not cell.strip() or cell.strip() in _MISSING
    if isinstance(cell, list | tuple):
        return bool(cell) and all(map(is_blank, cell))
    return is_missing(cell)


def listed_labels(value: Any) -> list[str]:
    """The names in a list, or in a lone number."""
    items = value if isinstance(value, list) else [value]
    check_label_count(len(items))
    return _not_a_vector([_name(item) for item in items if not is_missing(item)])


def _name(item: Any) -> str:
    if isinstance(item, dict):  # as GitHub, Trello and Annif write a label
        item = next((item[key] for key in NAME_KEYS if item.get(key) is not None), item)
    if not isinstance(item, str | Real):
        raise RowError(f"a label must be a name or a number, not {shown(type(item).__name__)}")
    if isinstance(item, float) and item.is_integer():
        return str(int(item))
    return str(item).lower() if isinstance(item, bool) else str(item)


def _not_a_vector(names: list[str]) -> list[str]:
    if len(set(names)) < len(names) and set(names) <= {"0", "1", "0.0", "1.0", "true", "false"}:
        raise RowError("the labels are a vector of 0 and 1, but other rows have none as long")
    return names


def written_list(cell: str) -> list[str] | None:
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
    with suppress(ValueError):
        return str(json.loads(item))
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(item))
    except (SyntaxError, ValueError):
        raise RowError(f"the label {shown(item)} has a broken escape") from None


class LabelStrings:
    """Labels in memory: a string is split only if asked to, or if its parts also occur alone."""

    def __init__(self, request: Request, cells: Iterable[Any], source: Named) -> None:
        self._known, self._source = request.known_labels, source
        is_given = request.options.label_separator is not None
        self._given = LabelCells(request, (), source) if is_given else None
        self._alone, strings = set(self._known), set()
        for cell in cells:
            if isinstance(cell, str):
                strings.add(cell)
            else:
                with suppress(RowError):  # `read` will raise it, at its document
                    self._alone.update(self.read(cell))
        self._alone.update(" ".join(cell.split()) for cell in strings)
        if not self._given and (whole := sorted(filter(self._looks_joined, strings))):
            for cell in whole:
                if sign := _SURE_SIGN.search(cell.strip()):
                    separator = ANGLES if sign[0][0] == ">" else sign[0]
                    raise source.error(
                        f"{shown(cell)} could be one label or several; give "
                        f'label_separator={separator!r} to split it, or "" to keep it whole'
                    )
            doubt = f"Labels such as {listed(whole, 3)} look like several, but are kept whole."
            advice = 'Give label_separator to split them, or label_separator="" if they are right.'
            source.tell(Doubt(f"{doubt} {advice}"))

    def read(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            return self._given.read(value) if self._given else distinct(self._split(value.strip()))
        is_names = type(value) is list and all(type(item) is str for item in value)
        return distinct(_not_a_vector(value) if is_names else listed_labels(_plain(value)))

    def _split(self, cell: str) -> list[str]:
        if cell in self._known:
            return [cell]
        if _PRINTED_LIST.fullmatch(cell) and (items := written_list(cell)) is not None:
            return items
        for sign in f"{_SEPARATORS}#":
            parts = [" ".join(part.split()) for part in cell.split(sign) if part.strip()]
            if len(parts) > 1 and self._alone.issuperset(parts):
                return parts
        return [cell]

    def _looks_joined(self, cell: str) -> bool:
        if cell in self._known or _PRINTED_LIST.fullmatch(cell := cell.strip()):
            return False
        parts = {part.strip() for part in re.split(r"[,#/+]|> ?<", cell)} - {""}
        words = set(cell.split())
        is_likely = (
            bool(re.search(r".[|;\n\t].|> ?<", cell))
            or (len(parts) > 1 and not self._alone.isdisjoint(parts))
            or (len(words) > 1 and words <= self._alone)
        )
        return is_likely and len(self._split(cell)) == 1


def _plain(value: Any) -> Any:
    """One document's labels as a list."""
    if isinstance(value, Mapping):
        # Not only 0 and 1 is what `tag` returns: labels with their scores.
        is_marks = None not in map(read_mark, value.values())
        return [str(name) for name in value if read_mark(value[name]) or not is_marks]
    is_several = isinstance(value, Iterable) and not isinstance(value, bytes)
    items = plain_list(value) if is_several else [value]
    items = [item.item() if isinstance(item, np.generic) else item for item in items]
    return [str(item) if isinstance(item, bool) else item for item in items]


def plain_list(values: Any) -> list[Any]:
    """A column of NumPy, pandas, polars or pyarrow, or any iterable, as Python's own values."""
    if str(getattr(values, "dtype", "")) == "datetime64[ns]":  # NumPy would give plain numbers
        values = values.astype("datetime64[us]")
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, method):
            return getattr(values, method)()
    return list(values)
