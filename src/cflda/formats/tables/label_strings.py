"""Labels that a program holds in memory, where one string may be one label or several."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from cflda.formats.documents import RowError
from cflda.formats.notes import Doubt, listed
from cflda.formats.options import ReadOptions, Request
from cflda.formats.source import Named
from cflda.formats.tables.label_cells import LabelCells, distinct, listed_labels, written_list
from cflda.formats.tables.looks import read_mark

_SEPARATORS = "|;\n\t,#"
_PRINTED_LIST = re.compile(r"""\[\s*(['"].*)?\]""", re.DOTALL)


class LabelStrings:
    """Splits a string only where the parts also occur alone, or the caller names the separator."""

    def __init__(self, request: Request, cells: Iterable[Any], source: Named) -> None:
        self._known, self._source = request.known_labels, source
        self._given = None
        if (separator := request.options.label_separator) is not None:
            options = ReadOptions(label_separator=separator)
            self._given = LabelCells(request._replace(options=options), (), source)
        self._alone, strings = set(self._known), set()
        for cell in cells:
            if isinstance(cell, str):
                strings.add(cell)
            else:
                with suppress(RowError):  # `read` will raise it, at its document
                    self._alone.update(self.read(cell))
        self._alone.update(" ".join(cell.split()) for cell in strings)
        if not self._given and (whole := sorted(filter(self._looks_joined, strings))):
            source.tell(
                Doubt(
                    f"Labels such as {listed(whole, 3)} look like several, but are kept whole. "
                    'Give label_separator to split them, or label_separator="" if they are right.'
                )
            )

    def read(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            return self._given.read(value) if self._given else distinct(self._split(value.strip()))
        return distinct(listed_labels(_plain(value)))

    def _split(self, cell: str) -> list[str]:
        if cell in self._known:
            return [cell]
        if _PRINTED_LIST.fullmatch(cell) and (items := written_list(cell)) is not None:
            return items
        for sign in _SEPARATORS:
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
    """One document's labels as a list, an object of 0 and 1, or a lone value."""
    if isinstance(value, Mapping):
        # Not only 0 and 1 is what `tag` returns: labels with their scores.
        is_marks = None not in map(read_mark, value.values())
        return {str(name): value[name] if is_marks else 1 for name in value}
    items = (
        plain_list(value)
        if isinstance(value, Iterable) and not isinstance(value, bytes)
        else [value]
    )
    items = [item.item() if isinstance(item, np.generic) else item for item in items]
    return [str(item) if isinstance(item, bool) else item for item in items]


def plain_list(values: Any) -> list[Any]:
    """A column of NumPy, pandas, polars or pyarrow, or any iterable, as Python's own values."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, method):
            return getattr(values, method)()
    return list(values)
