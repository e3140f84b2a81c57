"""--keep-column: columns of the input that are copied to the output."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from cflda.display.as_json import json_line
from cflda.errors import DataError
from cflda.formats.data_file import DataFile
from cflda.formats.documents import Document, Documents, is_missing
from cflda.formats.options import ReadOptions, Request
from cflda.formats.reading import open_rows
from cflda.tagging.tagger import Tagger

PREFIX = "input_"


class KeptColumns:
    """The columns to copy. One whose name the output uses gets `PREFIX` before it."""

    def __init__(self, columns: list[str] | None, is_taken: Callable[[str], bool]) -> None:
        self.columns = columns or []
        self._names: dict[str, str] = {}
        for column in self.columns:
            name = column
            while is_taken(name) or (name != column and name in self.columns):
                name = PREFIX + name
            self._names[column] = name
        self.names = list(self._names.values())

    def values(self, document: Document) -> dict[str, Any]:
        """A document's cells as JSON can hold them, by their names in the output."""
        return {self._names[column]: _plain(cell) for column, cell in (document.kept or {}).items()}

    def are_copies(
        self, names: list[str], data: list[str], reading: ReadOptions, tagger: Tagger
    ) -> bool:
        """Whether an earlier output's further columns are the input's, which nobody added."""
        others = tuple(name.removeprefix(PREFIX) for name in names if name not in self.names)
        if not others:
            return True
        if data[0] == "-" or not (Path(data[0]).is_file() or Path(data[0]).is_dir()):
            return False  # A pipe can be read only once.
        texts = tuple(tagger.card["text_columns"])
        request = Request(reading, "ignored", trained_on=texts, keep_columns=others)
        try:
            with open_rows(data[0], request) as documents:
                for document in islice(documents, 1):
                    _with_kept(document, documents, others)
        except DataError:
            return False
        return True


class KeepingFile(DataFile):
    """A file whose texts can be kept as the column `text`, even if it isn't a table."""

    @contextmanager
    def open(self, *arguments: Any, **options: Any) -> Iterator[Documents]:
        with super().open(*arguments, **options) as documents:
            if columns := self.keep_columns:
                documents.rows = (_with_kept(row, documents, columns) for row in documents.rows)
            yield documents


def as_cell(value: Any) -> Any:
    """One of `KeptColumns.values`, as a table can hold it."""
    if isinstance(value, list | dict):
        return json_line(value)
    return "" if value is None else value


def _with_kept(document: Document, documents: Documents, columns: tuple[str, ...]) -> Document:
    if document.kept is not None or document.is_bad:
        return document
    if document.text is None or set(columns) != {"text"}:
        but = "" if document.text is None else ' but "text"'
        cause = f"a file in {documents.format} format has no column to keep{but}"
        raise DataError(documents.source, cause)
    return document._replace(kept={"text": document.text})


def _plain(value: Any) -> Any:
    """Dates, decimals and the like become text."""
    if isinstance(value, dict):
        return {str(key): _plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if is_missing(value):
        return None
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_number else str(value)
