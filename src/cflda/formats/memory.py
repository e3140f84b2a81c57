"""Texts and labels that a program holds: lists, arrays, series, frames and generators."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import zip_longest
from numbers import Integral, Real
from typing import Any

import numpy as np

from cflda.errors import DataError, InputError
from cflda.formats.dates import read_dates
from cflda.formats.documents import Document, Documents, RowError, is_missing
from cflda.formats.notes import Alert, listed, shown
from cflda.formats.options import ReadOptions, Request
from cflda.formats.source import Named
from cflda.formats.tables.column_profile import Look, read_mark
from cflda.formats.tables.frames import frame_columns, frame_table
from cflda.formats.tables.groups import date_cell, group_name
from cflda.formats.tables.html_cells import visible_text
from cflda.formats.tables.label_cells import LabelStrings, is_left_empty, plain_list
from cflda.formats.tables.names import WEAK_LABEL_NAMES, header_key
from cflda.formats.tables.records import MISSING_TEXTS, table_documents


def from_texts(
    texts: Any, labels: Any = None, separator: str | None = None, known: Iterable[str] = ()
) -> Documents:
    """Pair texts and labels by position, as a stream."""
    source = Named("texts")
    if labels is None:
        return Documents(source, "memory", "text", False, _texts(texts, source))
    request = Request(ReadOptions(label_separator=separator), "required", frozenset(known))
    cells, declared = _label_cells(labels)
    _check_order(texts, labels)
    reader = LabelStrings(request, cells, source)

    def rows() -> Iterator[Document]:
        ended = object()
        for place, (document, cell) in enumerate(zip_longest(unlabelled, cells, fillvalue=ended)):
            if not isinstance(document, Document) or cell is ended:
                raise InputError("There must be as many sets of labels as there are texts.")
            try:
                names = reader.read(cell)
                yield document._replace(labels=names, is_blank=not names and is_left_empty(cell))
            except RowError as fault:
                raise InputError(f"labels[{place}]: {fault}.") from None

    unlabelled = _texts(texts, source)
    return Documents(source, "memory", "text", True, rows(), [], declared)


def given_groups(groups: Any, texts: Any, n_documents: int) -> list[str | None]:
    """The name of each document's group, by position."""
    return list(map(group_name, _one_for_each("groups", groups, texts, n_documents)))


def given_dates(dates: Any, texts: Any, n_documents: int) -> np.ndarray:
    """Each document's date in seconds, by position."""
    values, source = _one_for_each("dates", dates, texts, n_documents), Named("dates")
    try:
        return read_dates([date_cell(value, source, place) for place, value in enumerate(values)])
    except DataError as fault:
        cause = fault.cause.rpartition("; ")[0] if "--date-format" in fault.cause else fault.cause
        raise InputError(f"dates[{fault.line}]: {cause}. Give datetimes, or ISO dates.") from None


def _one_for_each(name: str, given: Any, texts: Any, n_documents: int) -> list[Any]:
    _check_order(texts, given, name)
    values = list(_one_column(name, given))
    if len(values) != n_documents:
        raise InputError(f"There are {n_documents:,} documents, but {len(values):,} {name}.")
    return values


def _texts(texts: Any, source: Named) -> Iterator[Document]:
    if (columns := frame_columns(texts)) is None:
        return _numbered(_one_column("texts", texts), source)
    if len(columns) == 1:
        rows = _numbered(next(iter(columns.values())), source)
        return (row._replace(text=visible_text(row.text or "")) for row in rows)
    table = frame_table(columns)
    table.source.notices = source.notices
    return table_documents(table, Request(labels="ignored")).rows


def _numbered(texts: Iterable[Any], source: Named) -> Iterator[Document]:
    missing = 0
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            if not is_missing(text):
                kind = type(text).__name__
                raise InputError(f"texts[{number - 1}] is of type {kind}, not a string.")
            text, missing = "", missing + 1
        yield Document(number, number, None, text)
    source.tally(MISSING_TEXTS, missing, Alert)


def _one_column(name: str, values: Any) -> Iterable[Any]:
    if isinstance(values, Mapping):
        raise InputError(f"{name} is a dict, whose keys would be read. Give list({name}.values()).")
    is_one = isinstance(values, str | bytes) or getattr(values, "shape", None) == ()
    if is_one or not isinstance(values, Iterable):
        hint = " For one document, give a list of one." * isinstance(values, str)
        raise InputError(f"Expected a list of {name}, not one {type(values).__name__}.{hint}")
    if getattr(values, "shape", (0, 0))[1:] == (1,):
        values = np.asarray(values).ravel()
    return values if isinstance(values, Iterator | list | tuple) else plain_list(values)


def _label_cells(labels: Any) -> tuple[list[Any], list[str]]:
    """One value for each document, and the labels that a frame's columns declare."""
    if (columns := frame_columns(labels)) is None:
        return _unwrapped(list(_one_column("labels", labels))), []
    others = [name for name, values in columns.items() if not _is_marks(values)]
    if len(columns) == 1 and (others or header_key(*columns) in WEAK_LABEL_NAMES):
        return _unwrapped(next(iter(columns.values()))), []
    if others:
        raise InputError(
            "A frame of labels has one column of names, or a column of 0 and 1 for each label. "
            f"This one has other values under {listed(others)}."
        )
    cells: list[Any] = []
    for row in zip(*columns.values(), strict=True):
        marked = [name for name, mark in zip(columns, row, strict=True) if read_mark(mark)]
        cells.append(None if is_left_empty(row) else marked)
    return cells, [" ".join(name.split()) for name in columns]


def _unwrapped(cells: list[Any]) -> list[Any]:
    """The labels within records such as {"topic": "a"}, or spaCy's {"cats": {"a": 1, "b": 0}}."""
    cells = [_with_plain_numbers(cell) if isinstance(cell, Mapping) else cell for cell in cells]
    dicts = {place: cell for place, cell in enumerate(cells) if isinstance(cell, dict)}
    values = [value for cell in dicts.values() for value in cell.values()]
    has_one_key = len({key for cell in dicts.values() for key in cell}) == 1
    # Under the same lone key, a whole number past 1 is a class, and not a label's score.
    has_classes = any(isinstance(value, Integral) and value not in (0, 1) for value in values)
    if all(map(_is_mark_or_score, values)) and not (has_one_key and has_classes):
        return cells
    inner = list(cells)
    for place, cell in dicts.items():
        inner[place] = value = next(iter(cell.values()), None)
        is_unclear = isinstance(value, Mapping) and None in map(read_mark, value.values())
        if is_unclear or (not has_one_key and not all(map(_is_mark_or_score, cell.values()))):
            raise InputError(
                f"labels[{place}]: can't tell which labels {shown(cell, 60)} gives. Give a list of "
                "names, or a dict with 0 or 1 for each name."
            )
    return inner


def _with_plain_numbers(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_plain_numbers(inner) for key, inner in value.items()}
    return value.item() if isinstance(value, np.generic) else value


def _is_mark_or_score(value: Any) -> bool:
    return isinstance(value, Real) or read_mark(value) is not None


def _is_marks(values: list[Any]) -> bool:
    return all(read_mark(value) is not None for value in Look(values).filled)


def _check_order(texts: Any, labels: Any, name: str = "labels") -> None:
    if isinstance(texts, Set) or isinstance(labels, Set):
        raise InputError(f"A set has no order, so texts and {name} can't be paired. Give lists.")
    is_pandas = hasattr(texts, "loc") and hasattr(labels, "loc")
    if is_pandas and not texts.index.equals(labels.index) and {*texts.index} == {*labels.index}:
        raise InputError(
            f"The texts and the {name} have the same index in different orders. To pair them by "
            f"index, give {name}.loc[texts.index], or by position, {name}.reset_index(drop=True) "
            "and texts.reset_index(drop=True)."
        )
