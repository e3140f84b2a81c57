"""The cells of the small files that go with the data: corrections, new names and descriptions."""

import re
from itertools import islice

from cflda.formats import limits
from cflda.formats.lines import Lines
from cflda.formats.options import ReadOptions, Request
from cflda.formats.source import Source
from cflda.formats.tables import parquet, workbook
from cflda.formats.tables.delimited import Splitter, read_delimited
from cflda.formats.tables.jsonl import read_jsonl
from cflda.formats.tables.table import Record, Table

Rows = list[tuple[int, list[str]]]  # each with its line
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)


def open_table(source: Source, request: Request, format: str) -> tuple[Table, Request]:
    """The table of a file whose documents were read in this format."""
    options = request.options
    if source.head.startswith(parquet.MAGIC):
        return parquet.ParquetTable(source), request.with_options(header=True)
    if source.head.startswith(workbook.MAGIC):
        return workbook.read_workbook(source, options), request
    lines = Lines(source, options.encoding, options.encoding_errors)
    if format == "jsonl":
        return read_jsonl(lines, request)
    return read_delimited(lines, options, format), request


def is_workbook(source: Source) -> bool:
    return source.head.startswith(workbook.MAGIC)


def workbook_rows(source: Source) -> Rows:
    """Every filled row, with any title and header."""
    table = workbook.read_workbook(source, ReadOptions(header=False))
    return _filled(list(islice(table.records(range(len(table.names))), 10 * limits.MAX_LABELS)))


def delimited_rows(lines: Lines, signs: str = "\t;,|") -> Rows:
    """The same for text. Without a sure header, the delimiter is the sign in most lines."""
    start = [re.sub(r'"[^"]*"', "", line) for line in lines.peek(1000)]
    delimiter = max(signs, key=lambda sign: sum(sign in line for line in start))
    if hint := _EXCEL_HINT.fullmatch("".join(lines.peek(1)).strip(" ")):
        delimiter = hint[1]
        next(iter(lines))
    return _filled(list(Splitter(lines, delimiter, '"').records()))


def whole_file(lines: Lines) -> list[str]:
    """All lines, which stay unread."""
    found = lines.peek(10 * limits.MAX_LABELS, limits.MAX_LINE)
    if len(found) == 10 * limits.MAX_LABELS or sum(map(len, found)) >= limits.MAX_LINE:
        raise lines.source.error("the file is longer than the limit for a list of labels")
    return found


def _filled(records: list[Record]) -> Rows:
    rows = [(record.line, [cell.strip() for cell in record.values]) for record in records]
    return [(line, cells) for line, cells in rows if any(cells)]
