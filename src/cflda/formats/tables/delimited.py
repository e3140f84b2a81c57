"""CSV and TSV files, as spreadsheets and scripts save them."""

import csv
import re
from collections import deque
from collections.abc import Iterator

from cflda.formats import limits
from cflda.formats.documents import RowError
from cflda.formats.lines import Lines
from cflda.formats.notes import Alert
from cflda.formats.options import ReadOptions
from cflda.formats.tables.grid import TITLE_LINES, Header, grid_table, likeliest, tell_of_titles
from cflda.formats.tables.table import Record, Table

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\udfff"  # no decoded line holds it
_EXCEL_HINT = re.compile(r'"?sep=([^"])"?[,;\t]*', re.IGNORECASE)
# A quote within a TSV cell that has none at its edges: a writer that quotes would have quoted it.
_STRAY_QUOTE = re.compile(r'(?:^|\t)[^"\t]++"[^"\t]')
_OR_NO_QUOTES = "if quotation marks are only text in this file, give --no-quotes"


def read_delimited(lines: Lines, options: ReadOptions, format: str) -> Table:
    header = find_header(lines, options, format)
    above = zip(range(1, header.skip + 1), lines, strict=False)
    tell_of_titles(lines.source, [n for n, line in above if _is_filled(line) and not _hint(line)])
    records = _Splitter(lines, header.delimiter, quotes=options.quotes).records()
    format = "tsv" if header.delimiter == "\t" else "csv"
    return grid_table(
        lines.source, format, records, has_header=options.header, delimiter=header.delimiter
    )


def find_header(lines: Lines, options: ReadOptions, format: str) -> Header:
    """Find the header's line and the delimiter together: each is the evidence for the other."""
    start = lines.peek(TITLE_LINES + 1000)
    filled = [n for n, line in enumerate(start) if _is_filled(line)][:TITLE_LINES]
    stated = options.delimiter or (_hint(start[filled[0]]) if filled else None)
    delimiters = stated or ("\t" + _DELIMITERS if format == "tsv" else _DELIMITERS)
    if not (filled := [n for n in filled if not _hint(start[n])]):
        raise lines.source.error("the file has no header and no documents")
    if not options.header:
        delimiter = stated or steady_delimiter(start[filled[0] :], format) or _NO_DELIMITER
        return Header(filled[0], delimiter, 0, 0, is_sure=True)
    rows = [
        max((_as_header(start, n, sign, options) for sign in delimiters), key=_merit)
        for n in filled
    ]
    header = likeliest(rows)
    if not header.roles and not stated and (steady := steady_delimiter(start, format)):
        return _as_header(start, filled[0], steady, options)
    is_padded = any(sign in start[header.skip] for sign in _DELIMITERS)
    if header.width == 1 and not stated and not is_padded:
        # One column needs no quotes around its commas, and spreadsheets often write none.
        return header._replace(delimiter=_NO_DELIMITER)
    return header


def steady_delimiter(start: list[str], format: str = "csv") -> str | None:
    """The sign that splits nearly all of the first rows into equally many cells, if one does."""
    text = [line[:100_000] + "\n" for line in start[:200] if line.strip()]
    for sign in "\t" + ("" if format == "tsv" and any("\t" in line for line in text) else ",;|"):
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
            try:
                widths = [len(row) for row in csv.reader(text, delimiter=sign, quoting=quoting)]
            except csv.Error:
                continue
            usual = max(widths, key=widths.count, default=0)
            if min(usual, *widths[:1], 2) == 2 and widths.count(usual) >= 0.8 * len(widths):
                return sign
    return "\t" if format == "tsv" and any("\t" in line for line in text) else None


def _is_filled(line: str) -> bool:
    return bool(line.strip(_DELIMITERS + ' "'))


def _hint(line: str) -> str | None:
    hint = _EXCEL_HINT.fullmatch(line.strip(" "))
    return hint[1] if hint else None


def _as_header(start: list[str], skip: int, delimiter: str, options: ReadOptions) -> Header:
    text = [line[:100_000] + "\n" for line in start[skip : skip + 10]]
    try:
        cells = next(csv.reader(text, delimiter=delimiter, skipinitialspace=delimiter != " "))
    except csv.Error:
        cells = []
    return Header.of(cells, skip, delimiter, options)


def _merit(header: Header) -> tuple[int, int]:
    return header.roles, header.width


class _Splitter:
    """Splits lines into rows of cells. A quoted cell may span lines.

    Many TSV files have no quoting, so that a text may begin with a quotation mark.
    """

    def __init__(self, lines: Lines, delimiter: str, *, quotes: bool) -> None:
        self.source, self.delimiter, self.quotes = lines.source, delimiter, quotes
        start = [line for line in lines.peek(1000) if line.strip()]
        self._n_tabs = start[0].rstrip("\t").count("\t") if start else 0
        self._is_unquoted = any(
            self._is_plain_row(line) and '""' not in line and _STRAY_QUOTE.search(line)
            for line in start
        )
        self._unread = ((lines.number, line) for line in lines)
        self._put_back: deque[tuple[int, str]] = deque()

    def records(self) -> Iterator[Record]:
        while numbered := self._next_line():
            number, line = numbered
            try:
                if (
                    len(line) > limits.MAX_COLUMNS
                    and line.count(self.delimiter) >= limits.MAX_COLUMNS
                ):
                    raise RowError(
                        f"the row has more than the limit of {limits.MAX_COLUMNS:,} cells"
                    )
                if self.quotes and '"' in line:
                    yield Record(number, *self._quoted(number, line))
                else:
                    yield Record(number, len(line), line.split(self.delimiter))
            except RowError as fault:
                raise self.source.error(str(fault), number) from None

    def _next_line(self) -> tuple[int, str] | None:
        return self._put_back.popleft() if self._put_back else next(self._unread, None)

    def _quoted(self, number: int, first: str) -> tuple[int, list[str]]:
        taken = [(number, first)]
        try:
            cells = self._parse(taken)
        except RowError:
            if not self._is_plain_row(first) or (self.delimiter != "\t" and len(taken) > 1):
                raise
            cells = []
        if cells and not (len(taken) > 1 and self._could_be_rows(taken)):
            return sum(len(line) for _, line in taken), cells
        if cells and not self._is_unquoted and len(cells) == first.count("\t") + 1:
            self.source.tell(
                Alert(
                    f"Lines {number:,} to {taken[-1][0]:,} are read as one row with a quoted cell. "
                    "If quotation marks are only text in this file, give --no-quotes."
                )
            )
            return sum(len(line) for _, line in taken), cells
        self._is_unquoted = True
        self._put_back.extendleft(reversed(taken[1:]))
        return len(first), first.split(self.delimiter)

    def _parse(self, taken: list[tuple[int, str]]) -> list[str]:
        reader = csv.reader(
            self._feed(taken),
            delimiter=self.delimiter,
            skipinitialspace=self.delimiter != " ",
            strict=True,
        )
        # The csv module has one limit for the whole process, so put it back.
        usual_limit = csv.field_size_limit(2 * limits.MAX_LINE)
        try:
            return next(reader)
        except csv.Error:
            if len(taken) > 1:
                cause = f"a quote that opens here is not closed, or one on line {taken[-1][0]}"
                raise RowError(f"{cause} should be doubled; {_OR_NO_QUOTES}") from None
            cause = 'text follows a closing quote; write a quote in a cell as ""'
            raise RowError(f"{cause}; {_OR_NO_QUOTES}") from None
        finally:
            csv.field_size_limit(usual_limit)

    def _is_plain_row(self, line: str) -> bool:
        is_tabbed = self.delimiter in ("\t", _NO_DELIMITER)
        return is_tabbed and line.rstrip("\t").count("\t") <= self._n_tabs <= line.count("\t")

    def _could_be_rows(self, taken: list[tuple[int, str]]) -> bool:
        return self.delimiter == "\t" and all(self._is_plain_row(line) for _, line in taken)

    def _feed(self, taken: list[tuple[int, str]]) -> Iterator[str]:
        size = 0
        while size <= limits.MAX_LINE:
            yield taken[-1][1] + "\n"
            is_a_row = (
                self._is_unquoted and self.delimiter == "\t" and self._is_plain_row(taken[0][1])
            )
            if is_a_row or not (numbered := self._next_line()):
                raise RowError(f"a quote that opens here is never closed; {_OR_NO_QUOTES}")
            taken.append(numbered)
            # Each line costs memory of its own, so a million empty ones are too many as well.
            size += max(len(numbered[1]), 64)
        raise RowError(
            "a quote that opens here is not closed within the limit of "
            f"{limits.MAX_LINE:,} characters"
        )
