"""Excel workbooks. A row's number stands in for its line."""

import os
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.notes import listed, shown, typed
from cflda.formats.options import ReadOptions
from cflda.formats.source import Source
from cflda.formats.tables.extras import import_extra
from cflda.formats.tables.grid import TITLE_LINES, Header, grid_table, likeliest, tell_of_titles
from cflda.formats.tables.table import Record, Table

MAGIC = b"PK\x03\x04"


def read_workbook(source: Source, options: ReadOptions) -> Table:
    stream = source.seekable()
    with _our_errors(source):
        # zipfile unpacks no more of a member than it claims.
        members = zipfile.ZipFile(stream).infolist()
        if not any(member.filename.endswith("workbook.xml") for member in members):
            raise source.error("this is a zip archive; unpack it, or save it as .xlsx or CSV")
        packed = stream.seek(0, os.SEEK_END)
        source.check_growth(sum(member.file_size for member in members), packed)
        openpyxl = import_extra("openpyxl", "excel", source)
        with warnings.catch_warnings(action="ignore"):  # of styles and other things that we skip
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        records = _records(_choose_sheet(book, options.sheet, source), source, packed)
    start = list(islice(records, TITLE_LINES))
    if not start:
        raise source.error("the sheet has no header and no documents")
    skip = 0
    if options.header:
        skip = likeliest(
            [Header.of(row.values, n, "", options) for n, row in enumerate(start)]
        ).skip
        tell_of_titles(source, [row.line for row in start[:skip]])
    rows = chain(start[skip:], records)
    return grid_table(source, "xlsx", rows, has_header=options.header, delimiter="")


def _choose_sheet(book: Any, wanted: str | None, source: Source) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if wanted is not None:
        choices = {str(n): sheet for n, sheet in enumerate(sheets.values(), 1)} | sheets
        if wanted not in choices:
            raise source.error(f"there is no sheet {shown(wanted)} among {listed(sheets)}")
        return choices[wanted]
    filled = [
        name
        for name, sheet in sheets.items()
        if sheet.sheet_state == "visible" and any(map(any, islice(_rows(sheet), 1000)))
    ]
    if len(filled) > 1:
        options = [typed("--sheet", name if name.isprintable() else "N") for name in filled[:8]]
        raise source.error(f"several sheets hold data; give {', or '.join(options)}")
    return sheets[(filled or list(sheets))[0]]


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some writers state them wrongly
    return sheet.iter_rows(values_only=True)


def _records(sheet: Any, source: Source, packed: int) -> Iterator[Record]:
    unpacked = 0
    with _our_errors(source):
        for number, row in enumerate(_rows(sheet), 1):
            cells = [_as_typed(value) for value in row]
            size = sum(map(len, cells))
            # Many cells can point to one long string, and a far cell stands for all before it.
            source.check_growth(unpacked := unpacked + size + len(cells) + 1, packed)
            if size > limits.MAX_LINE:
                cause = f"the row is longer than the limit of {limits.MAX_LINE:,} characters"
                raise source.error(cause, number)
            if any(map(str.strip, cells)):
                yield Record(number, size, cells)


def _as_typed(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    # Excel spells a carriage return so.
    return "" if value is None else str(value).replace("_x000D_", "")


@contextmanager
def _our_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:  # which ones bad bytes cause is not documented
        cause = f"the workbook or zip archive is damaged or cut short ({str(error)!r:.100})"
        raise source.error(cause) from None
