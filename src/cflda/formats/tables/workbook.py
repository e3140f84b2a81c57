"""Excel workbooks. A row's number stands in for its line."""

import os
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import iterparse

from cflda.formats.notes import listed, one_of, shown
from cflda.formats.options import ReadOptions
from cflda.formats.source import Source
from cflda.formats.tables.grid import TITLE_LINES, Header, grid_table, likeliest, tell_of_titles
from cflda.formats.tables.label_values import UNCALCULATED
from cflda.formats.tables.table import Record, Table

MAGIC = b"PK\x03\x04"
# Excel spells control characters so, and an underscore that would start such a spelling.
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_")


def read_workbook(source: Source, options: ReadOptions) -> Table:
    records = _records(source, options.sheet)
    if not (start := list(islice(records, TITLE_LINES))):
        raise source.error("the sheet has no header and no documents")
    rows = [Header.of(row.values, n, "", options) for n, row in enumerate(start)]
    skip = likeliest(rows).skip if options.header else 0
    tell_of_titles(source, [row.line for row in start[:skip]])
    return grid_table(source, "xlsx", chain(start[skip:], records), options, "")


def _records(source: Source, wanted: str | None) -> Iterator[Record]:
    stream = source.seekable()
    with source.library("openpyxl", "excel", "workbook or zip archive") as openpyxl:
        # zipfile unpacks no more of a member than it claims.
        members = (archive := zipfile.ZipFile(stream)).infolist()
        if not (books := [own for own in members if own.filename.endswith("workbook.xml")]):
            raise source.error("this is a zip archive; unpack it, or save it as .xlsx or CSV")
        packed, unpacked = stream.seek(0, os.SEEK_END), 0
        source.check_growth(sum(member.file_size for member in members), packed)
        with warnings.catch_warnings(action="ignore"):  # of styles and other things that we skip
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        sheet = _choose_sheet(book, wanted, source)
        is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(books[0]))
        spans, above = _spans(sheet, bool(is_stale), openpyxl), dict[int, tuple[int, str]]()
        for number, row in enumerate(_rows(sheet), 1):
            cells, starting = [_as_typed(value) for value in row], spans.get(number, [])
            is_filled = any(map(str.strip, cells))
            above = {column: own for column, own in above.items() if own[0] >= number}
            cells += [""] * (max([0, *above, *(own[0] for own in starting)]) - len(cells))
            for column, last, value in starting:
                above[column] = last, above.get(column, (0, value))[1] or cells[column - 1]
            cells = [above[c][1] if c in above else cell for c, cell in enumerate(cells, 1)]
            size = source.check_size(sum(map(len, cells)), number)
            # Many cells can point to one long string, and a far cell stands for all before it.
            source.check_growth(unpacked := unpacked + size + len(cells) + 1, packed)
            if is_filled:
                yield Record(number, size, cells)


def _spans(sheet: Any, is_stale: bool, openpyxl: Any) -> dict[int, list[tuple[int, int, str]]]:
    """Merged cells and formulas with no value, by row: the column, the last row, and any stand-in.

    A program that writes a formula leaves its value out, or writes 0 and marks the book as stale.
    """
    spans: dict[int, list[tuple[int, int, str]]] = {}
    for _, part in iterparse(sheet._get_source()):  # openpyxl gives neither as it streams
        tag, place, stand_in = part.tag.rpartition("}")[2], None, ""
        if tag == "c" and part.find("{*}f") is not None:
            value, stand_in = part.findtext("{*}v"), UNCALCULATED
            is_saved = (value or part.get("t") == "str") and not (is_stale and value == "0")
            place = None if is_saved else part.get("r")
        if place := part.get("ref") if tag == "mergeCell" else place:
            column, row, _, last = openpyxl.utils.range_boundaries(place)
            spans.setdefault(row, []).append((column, last, stand_in))
        elif tag == "row":
            part.clear()
    return spans


def _choose_sheet(book: Any, wanted: str | None, source: Source) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if wanted is not None:
        choices = {str(n): sheet for n, sheet in enumerate(sheets.values(), 1)} | sheets
        if wanted not in choices:
            raise source.error(f"there is no sheet {shown(wanted)} among {listed(sheets)}")
        return choices[wanted]
    visible = [name for name, sheet in sheets.items() if sheet.sheet_state == "visible"]
    filled = [name for name in visible if any(map(any, islice(_rows(sheets[name]), 1000)))]
    if len(filled) > 1:
        raise source.error(f"several sheets hold data; give {one_of('--sheet', filled)}")
    return sheets[(filled or list(sheets))[0]]


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some writers state them wrongly
    return sheet.iter_rows(values_only=True)


def _as_typed(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else re.sub("_x000D_\n?", "\n", str(value))
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)
