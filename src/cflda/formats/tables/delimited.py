"""CSV and TSV files, as spreadsheets and scripts save them."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from cflda.formats import limits
from cflda.formats.documents import Documents, RowError
from cflda.formats.lines import Lines
from cflda.formats.options import ReadOptions, Request
from cflda.formats.tables.columns import ColumnChooser, header_evidence
from cflda.formats.tables.records import Record, take_sample, text_documents

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\udfff"  # no decoded line holds it
_EXCEL_HINT = re.compile(r'"?sep=([^"])"?[,;\t]*', re.IGNORECASE)
_TITLE_LINES = 30


class _Header(NamedTuple):
    skip: int  # lines above it
    delimiter: str
    width: int  # cells that aren't empty
    roles: int  # how many of text, labels and id it names
    is_sure: bool


def read_table(lines: Lines, request: Request, format: str) -> Documents:
    source = lines.source
    header = _find_header(lines, request.options, format)
    above = zip(range(1, header.skip + 1), lines, strict=False)
    titles = [n for n, line in above if line.strip(_DELIMITERS + ' "') and not _hint(line)]
    if titles:
        span = f"line {titles[0]}" if len(titles) == 1 else f"lines {titles[0]} to {titles[-1]}"
        source.notices.append(f"Skipped {span}, above the header.")
    splitter = _Splitter(lines, header.delimiter)
    line, _, names = next(splitter.records())
    names = [name.strip() for name in names]
    while names and not names[-1]:
        names.pop()
    splitter.width = len(names)
    records = _rows(splitter, names)
    sample = take_sample(records)
    by_column = defaultdict(
        list, enumerate(map(list, zip(*(row.values for row in sample), strict=False)))
    )
    columns = ColumnChooser(source, line, names, by_column, request).choose()
    labels = [] if columns.names is None else by_column[columns.names]
    format = "tsv" if header.delimiter == "\t" else "csv"
    return text_documents(source, format, columns, labels, chain(sample, records), request)


def _hint(line: str) -> str | None:
    hint = _EXCEL_HINT.fullmatch(line.strip(" "))
    return hint[1] if hint else None


def _find_header(lines: Lines, options: ReadOptions, format: str) -> _Header:
    """Find the header's line and the delimiter together: each is the evidence for the other."""
    start = lines.peek(_TITLE_LINES + 1000)
    filled = [n for n, line in enumerate(start) if line.strip(_DELIMITERS + ' "')][:_TITLE_LINES]
    stated = options.delimiter or (_hint(start[filled[0]]) if filled else None)
    delimiters = stated or ("\t" + _DELIMITERS if format == "tsv" else _DELIMITERS)
    rows = [
        max((_as_header(start, n, sign, options) for sign in delimiters), key=_merit)
        for n in filled
        if not _hint(start[n])
    ]
    if not rows:
        raise lines.source.error("the file has no header and no documents")
    header = _likeliest(rows)
    is_padded = any(sign in start[header.skip] for sign in _DELIMITERS)
    if header.width == 1 and not stated and not is_padded:
        # One column needs no quotes around its commas, and spreadsheets often write none.
        return header._replace(delimiter=_NO_DELIMITER)
    return header


def _likeliest(rows: list[_Header]) -> _Header:
    """A familiar word may be a document's label, so it counts only below narrower rows."""
    widening = [
        row for place, row in enumerate(rows) if all(row.width > up.width for up in rows[:place])
    ]
    named = [row for row in rows if row.is_sure or (row.roles and row in widening)]
    if not named:
        return next((row for row in widening if row.width > 1), rows[0])
    # A title such as "Topics, 2024" has a familiar word too.
    return next((row for row in named if row.roles > 1 and row in widening), named[0])


def _as_header(start: list[str], skip: int, delimiter: str, options: ReadOptions) -> _Header:
    text = [line[:100_000] + "\n" for line in start[skip : skip + 10]]
    try:
        cells = next(csv.reader(text, delimiter=delimiter, skipinitialspace=delimiter != " "))
    except csv.Error:
        cells = []
    width = sum(bool(cell.strip()) for cell in cells)
    return _Header(skip, delimiter, width, *header_evidence(cells, options))


def _merit(header: _Header) -> tuple[int, int]:
    return header.roles, header.width


class _Splitter:
    """Splits lines into rows of cells. A quoted cell may span lines."""

    def __init__(self, lines: Lines, delimiter: str) -> None:
        self.lines, self.delimiter = lines, delimiter
        self.width = 0  # the header's, once it is known
        self._unread = iter(lines)

    def records(self) -> Iterator[Record]:
        for line in self._unread:
            number = self.lines.number
            try:
                if len(line) > limits.MAX_COLUMNS:
                    self._check_width(line.count(self.delimiter))
                if '"' in line:
                    yield Record(number, *self._quoted(line))
                else:
                    yield Record(number, len(line), line.split(self.delimiter))
            except RowError as fault:
                raise self.lines.source.error(str(fault), number) from None

    def _check_width(self, width: int) -> None:
        if width >= limits.MAX_COLUMNS:
            raise RowError(f"the row has more than the limit of {limits.MAX_COLUMNS:,} cells")

    def _quoted(self, first: str) -> tuple[int, list[str]]:
        taken: list[str] = []
        reader = csv.reader(
            self._feed(first, taken),
            delimiter=self.delimiter,
            skipinitialspace=self.delimiter != " ",
            strict=True,
        )
        # The csv module has one limit for the whole process, so put it back.
        usual_limit = csv.field_size_limit(limits.MAX_LINE)
        try:
            cells = next(reader)
        except csv.Error:
            if len(taken) > 1:
                raise RowError(
                    f"a quote that opens here is not closed, or one on line {self.lines.number} "
                    "should be doubled"
                ) from None
            if not self._is_plain_row(first):
                raise RowError(
                    'text follows a closing quote; write a quote in a cell as ""'
                ) from None
            cells = first.split(self.delimiter)
        finally:
            csv.field_size_limit(usual_limit)
        if len(taken) > 1 and self.delimiter == "\t" and all(map(self._is_plain_row, taken)):
            raise RowError(
                f"a quote that opens here closes on line {self.lines.number}, so these lines "
                "could be one row or several; quote the cell and double its own quotes"
            )
        return sum(map(len, taken)), cells

    def _is_plain_row(self, line: str) -> bool:
        """Many TSV files have no quoting, so that a text may begin with a quotation."""
        return self.delimiter in ("\t", _NO_DELIMITER) and line.count("\t") + 1 == self.width

    def _feed(self, first: str, taken: list[str]) -> Iterator[str]:
        size = 0
        for line in chain([first], self._unread):
            # Each line costs memory of its own, so a million empty ones are too many as well.
            size += max(len(line), 16)
            if size > limits.MAX_LINE:
                raise RowError(
                    "a quote that opens here is not closed within the limit of "
                    f"{limits.MAX_LINE:,} characters"
                )
            taken.append(line)
            yield line + "\n"
        raise RowError("a quote that opens here is never closed")


def _rows(splitter: _Splitter, names: list[str]) -> Iterator[Record]:
    """Yield the rows that hold documents, each with a cell for every column."""
    source, width = splitter.lines.source, len(names)
    empty, repeated = 0, 0
    for record in splitter.records():
        cells = record.values
        if not any(map(str.strip, cells)) and not (width == 1 and cells == [""] and record.size):
            empty += len(cells) > 1
        elif len(cells) < width or any(map(str.strip, cells[width:])):
            cause = f"the header has {width:,} cells and this row has {len(cells):,}; " + (
                f"quote a cell that holds {splitter.delimiter!r}"
                if len(cells) > width
                else "is the row cut short, or a line break not quoted?"
            )
            raise source.error(cause, record.line)
        elif (
            width > 1 and cells[0].strip() == names[0] and [*map(str.strip, cells[:width])] == names
        ):
            repeated += 1
        else:
            yield record
    if empty:
        source.notices.append(f"Skipped rows with only empty cells: {empty:,}.")
    if repeated:
        source.notices.append(f"Skipped rows that repeat the header: {repeated:,}.")
