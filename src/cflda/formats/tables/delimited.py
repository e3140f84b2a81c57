"""CSV and TSV files, as spreadsheets and scripts save them."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec, module_from_spec
from typing import Any

from cflda.formats import limits
from cflda.formats.documents import RowError
from cflda.formats.lines import Lines
from cflda.formats.options import ReadOptions
from cflda.formats.tables.grid import (
    TITLE_LINES,
    Header,
    grid_table,
    is_ragged,
    likeliest,
    tell_of_titles,
)
from cflda.formats.tables.table import Record, Table

# Our own instance of the csv module's parser, whose limit on a cell touches no other code.
csv: Any = module_from_spec(find_spec("_csv"))  # type: ignore[arg-type]
csv.__loader__.exec_module(csv)
csv.field_size_limit(2 * limits.MAX_LINE)

_DELIMITERS = ",;\t|"
NO_DELIMITER = "\udfff"  # no decoded line holds it
_EXCEL_HINT = re.compile(r'"?sep=([^"])"?[,;\t]*', re.IGNORECASE)
# A quote within a TSV cell that has none at its edges: a writer that quotes would have quoted it.
_STRAY_QUOTE = re.compile(r'(?:^|\t)[^"\t]++"[^"\t]')
_SINGLE_QUOTES = """--quote-char "'", or else --quote-char '"'"""
_OR_NO_QUOTES = "if quotation marks are only text in this file, give --no-quotes"


def read_delimited(lines: Lines, options: ReadOptions, format: str) -> Table:
    quote = options.quote_char or '"'
    for sign in (options.delimiter or _DELIMITERS) * (options.quotes and not options.quote_char):
        single = _widths(lines.peek(200), sign, quotechar="'", strict=True)
        plain = _widths(lines.peek(200), sign, quoting=csv.QUOTE_NONE)
        is_named = re.fullmatch(f"'[^']+'({re.escape(sign)}'[^']+')+", "".join(lines.peek(1)))
        if len({*single}) == 1 and (1 < single[0] < max([0, *plain]) or is_named):
            raise lines.source.error(f"cells seem to be in apostrophes; give {_SINGLE_QUOTES}")
    header = find_header(lines, options, format)
    above = zip(range(1, header.skip + 1), lines, strict=False)
    tell_of_titles(
        lines.source, [n for n, line in above if _is_filled(line) and not excel_hint(line)]
    )
    records = Splitter(
        lines, header.delimiter, quote * options.quotes, bool(options.quote_char)
    ).records()
    format = "tsv" if header.delimiter == "\t" else "csv"
    return grid_table(lines.source, format, records, options, header.delimiter)


def find_header(lines: Lines, options: ReadOptions, format: str) -> Header:
    """Find the header's line and the delimiter together: each is the evidence for the other."""
    start = lines.peek(TITLE_LINES + 1000)
    filled = [n for n, line in enumerate(start) if _is_filled(line)][:TITLE_LINES]
    stated = options.delimiter or (excel_hint(start[filled[0]]) if filled else None)
    delimiters = stated or ("\t" + _DELIMITERS if format == "tsv" else _DELIMITERS)
    if not (filled := [n for n in filled if not excel_hint(start[n])]):
        raise lines.source.error("the file has no header and no documents")
    quote, rest = options.quote_char or '"', [*filter(str.strip, start[filled[0] :])]
    if not options.header:
        # Rows may differ in length, but in a sentence a space follows a comma.
        signs = {s: sum(s in line.replace(f"{s} ", "") for line in rest) for s in _DELIMITERS}
        sign = max(signs, key=lambda s: (s == "\t" and signs[s] > 0, signs[s], s in rest[0]))
        sign = sign if signs[sign] == len(rest) or is_ragged(options) else NO_DELIMITER
        delimiter = stated or steady_delimiter(rest, format, quote) or sign
        return Header(filled[0], delimiter, 0, 0, is_sure=True)
    readings = ([_as_header(start, n, sign, options) for sign in delimiters] for n in filled)
    header = likeliest([max(own, key=lambda row: (row.roles, row.width)) for own in readings])
    if not header.roles and not stated and (steady := steady_delimiter(start, format, quote)):
        return _as_header(start, filled[0], steady, options)
    is_padded = any(sign in start[header.skip] for sign in _DELIMITERS)
    if header.width == 1 and not stated and not is_padded:
        # One column needs no quotes around its commas, and spreadsheets often write none.
        return header._replace(delimiter=NO_DELIMITER)
    return header


def steady_delimiter(start: list[str], format: str = "csv", quote: str = '"') -> str | None:
    """The sign that splits nearly all of the first rows into equally many cells, if one does."""
    is_tabbed = format == "tsv" and any("\t" in line for line in start[:200] if line.strip())
    for sign in "\t" if is_tabbed else "\t,;|":
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
            widths = _widths(start, sign, quoting=quoting, quotechar=quote)
            usual = max(widths, key=widths.count, default=0)
            if min(usual, *widths[:1], 2) == 2 and widths.count(usual) >= 0.8 * len(widths):
                return sign
    return "\t" if is_tabbed else None


def _widths(start: list[str], sign: str, **dialect: Any) -> list[int]:
    return list(map(len, _rows([*filter(str.strip, start[:200])], sign, **dialect)))


def _rows(lines: list[str], sign: str, **dialect: Any) -> list[list[str]]:
    with suppress(csv.Error, ValueError):
        return list(csv.reader((f"{own[:100_000]}\n" for own in lines), delimiter=sign, **dialect))
    return []


def _is_filled(line: str) -> bool:
    return bool(line.strip(_DELIMITERS + ' "'))


def excel_hint(line: str) -> str | None:
    """The delimiter that a line such as sep=; states."""
    hint = _EXCEL_HINT.fullmatch(line.strip(" "))
    return hint[1] if hint else None


def _as_header(start: list[str], skip: int, delimiter: str, options: ReadOptions) -> Header:
    dialect = {"skipinitialspace": delimiter != " ", "quotechar": options.quote_char or '"'}
    rows = _rows(start[skip : skip + 10], delimiter, **dialect)
    return Header.of(rows[0] if rows else [], skip, delimiter, options)


class Splitter:
    """Splits lines into rows of cells. A quoted cell may span lines.

    Many TSV files have no quoting, so that a text may begin with a quotation mark.
    A line has quoted cells if it holds the `opening`, which starts with the quote.
    """

    def __init__(self, lines: Lines, delimiter: str, opening: str, is_told: bool = False) -> None:
        self._is_told = is_told  # that cells are quoted
        self.source, self.delimiter, self.opening = lines.source, delimiter, opening
        start = [line for line in lines.peek(1000) if line.strip()]
        self._n_tabs = start[0].rstrip("\t").count("\t") if start else 0
        self._is_unquoted = any(
            self._is_plain_row(line) and '""' not in line and _STRAY_QUOTE.search(line)
            for line in start
        )
        self._unread = ((lines.number, line) for line in lines)
        self._first = lines.number + 1  # the header's line, without which nothing can be read
        self._put_back: deque[tuple[int, str]] = deque()

    def records(self) -> Iterator[Record]:
        while numbered := self._next_line():
            number, line = numbered
            if len(line) > (most := limits.MAX_COLUMNS) and line.count(self.delimiter) >= most:
                raise self.source.error(f"the row is past the limit of {most:,} cells", number)
            if self.opening and self.opening in line:
                yield from self._quoted_record(number, line)
            else:
                yield Record(number, len(line), line.split(self.delimiter))

    def _quoted_record(self, number: int, line: str) -> Iterator[Record]:
        """A fault within one line costs only that row. After more, the next row's start is lost."""
        taken = [(number, line)]
        try:
            yield Record(number, *self._quoted(taken))
        except RowError:
            with self.source.at(number, is_row=not taken[1:] and number > self._first):
                raise

    def _next_line(self) -> tuple[int, str] | None:
        return self._put_back.popleft() if self._put_back else next(self._unread, None)

    def _quoted(self, taken: list[tuple[int, str]]) -> tuple[int, list[str]]:
        [(_, first)] = taken
        try:
            cells = self._parse(taken)
        except RowError:
            if not self._is_plain_row(first) or (self.delimiter != "\t" and len(taken) > 1):
                raise
            cells = []
        is_sure = cells and not (len(taken) > 1 and self._could_be_rows(taken))
        if is_sure or (not self._is_unquoted and len(cells) == first.count("\t") + 1):
            if not (is_sure or self._is_told):
                raise RowError(
                    f"the lines from here to {taken[-1][0]:,} could be one row or several; give "
                    """--quote-char '"' if a quoted cell spans them, or else --no-quotes"""
                )
            return sum(len(line) for _, line in taken), cells
        self._is_unquoted = True
        self._put_back.extendleft(reversed(taken[1:]))
        return len(first), first.split(self.delimiter)

    def _parse(self, taken: list[tuple[int, str]]) -> list[str]:
        dialect = {"skipinitialspace": self.delimiter != " ", "quotechar": self.opening[0]}
        reader = csv.reader(self._feed(taken), delimiter=self.delimiter, strict=True, **dialect)
        try:
            return next(reader)
        except csv.Error:
            if len(taken) > 1:
                cause = f"a quote that opens here is not closed, or one on line {taken[-1][0]}"
                raise RowError(f"{cause} should be doubled; {_OR_NO_QUOTES}") from None
            cause = 'text follows a closing quote; write a quote in a cell as ""'
            raise RowError(f"{cause}; {_OR_NO_QUOTES}") from None

    def _is_plain_row(self, line: str) -> bool:
        is_tabbed = self.delimiter in ("\t", NO_DELIMITER)
        return is_tabbed and line.rstrip("\t").count("\t") <= self._n_tabs <= line.count("\t")

    def _could_be_rows(self, taken: list[tuple[int, str]]) -> bool:
        return self.delimiter == "\t" and all(self._is_plain_row(line) for _, line in taken)

    def _feed(self, taken: list[tuple[int, str]]) -> Iterator[str]:
        size = 0
        while size <= limits.MAX_LINE:
            yield taken[-1][1] + "\n"
            is_a_row = self._is_unquoted and self._could_be_rows(taken[:1])
            if is_a_row or not (numbered := self._next_line()):
                raise RowError(f"a quote that opens here is never closed; {_OR_NO_QUOTES}")
            taken.append(numbered)
            # Each line costs memory of its own, so a million empty ones are too many as well.
            size += max(len(numbered[1]), 64)
        most = f"{limits.MAX_LINE:,} characters"
        raise RowError(f"a quote that opens here is not closed within the limit of {most}")
