"""What CSV files and workbooks share: title lines, a header, and rows of cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, islice
from typing import NamedTuple

from cflda.formats import limits
from cflda.formats.notes import Alert
from cflda.formats.options import ReadOptions
from cflda.formats.source import Named, RowError
from cflda.formats.tables.column_profile import Look
from cflda.formats.tables.names import header_evidence, header_key
from cflda.formats.tables.surveys import full_header
from cflda.formats.tables.table import Record, Table

TITLE_LINES = 30
NO_TABLE = "this is not a table, nor any other format that is read; save it as CSV or JSON Lines"
_ROWS_FOR_SHAPE = 50


class Header(NamedTuple):
    """A row, as a candidate for the header."""

    skip: int  # lines above it
    delimiter: str
    width: int  # cells that aren't empty
    roles: int  # how many of text, labels and id it names
    is_sure: bool

    @classmethod
    def of(cls, cells: list[str], skip: int, delimiter: str, options: ReadOptions) -> "Header":
        width = sum(bool(cell.strip()) for cell in cells)
        return cls(skip, delimiter, width, *header_evidence(cells, options))


def likeliest(rows: list[Header]) -> Header:
    """A familiar word may be a document's label, so it counts only below narrower rows."""
    widening = [
        row for place, row in enumerate(rows) if all(row.width > up.width for up in rows[:place])
    ]
    named = [row for row in rows if row.is_sure or (row.roles and row in widening)]
    if not named:
        return next((row for row in widening if row.width > 1), rows[0])
    # A title such as "Topics, 2024" has a familiar word too.
    return next((row for row in named if row.roles > 1 and row in widening), named[0])


def tell_of_titles(source: Named, lines: list[int]) -> None:
    if lines:
        span = f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"
        source.tell(f"Skipped {span}, above the header.")


def grid_table(
    source: Named, format: str, records: Iterator[Record], options: ReadOptions, delimiter: str
) -> Table:
    """The first record is the header. Without one, columns are named by their numbers.

    A workbook has no `delimiter`, and so no row that a stray one or a line break has broken.
    """
    header = next(records) if options.header else None
    start, size = [], 0
    for record in islice(records, _ROWS_FOR_SHAPE):
        start.append(record)
        if (size := size + record.size) > limits.MAX_LINE:
            break
    further, ticks = 0, dict[int, set[str]]()
    if header:
        first = [name.strip() for name in header.values]
        names, further, ticks = full_header(first, [row.values for row in start])
        while names and not names[-1]:
            names.pop()
    else:
        widths = [len(row.values) for row in start if any(map(str.strip, row.values))] or [1]
        # A delimiter in a text that isn't quoted must not add a column.
        usual = max(widths, key=lambda w: (widths.count(w), -w))
        width = usual if delimiter and not is_ragged(options) else max(widths)
        names = [str(number) for number in range(1, width + 1)]
    headings, start = start[:further], start[further:]
    source.tally("Further rows of the header", further)
    rows = _Rows(source, names, delimiter, start, options).documents(chain(start, records))
    if header and headings:
        repeats = [row.values for row in (header, *headings)]
        rows = _survey_answers(rows, repeats, ticks)
    return Table(source, format, header.line if header and not further else None, names, rows)


def _survey_answers(
    rows: Iterator[Record], headings: list[list[str]], ticks: dict[int, set[str]]
) -> Iterator[Record]:
    """Write a tick as 1, and leave out the headings of exports that were pasted together."""
    for row in rows:
        if row.values not in headings:
            for column, spellings in ticks.items():
                cell = row.values[column]  # a list where a row runs past the header
                if cell and isinstance(cell, str) and header_key(cell) in spellings:
                    row.values[column] = "1"
            yield row


@dataclass
class _Rows:
    """Gives each row that holds a document a cell for every column."""

    source: Named
    names: list[str]
    delimiter: str
    start: list[Record]
    options: ReadOptions

    def documents(self, records: Iterator[Record]) -> Iterator[Record]:
        width, ragged = len(self.names), is_ragged(self.options)
        empty, repeated, short, first_short = 0, 0, 0, 0
        cut: Record | None = None  # the row above, if it was short
        for record in records:
            cells, is_one_empty = record.values, width == 1 and record.size
            if cut and any(map(str.strip, cells)):
                self._check_not_one_row(cut, record)
                cut = None
            if not any(map(str.strip, cells)) and not (is_one_empty and cells == [""]):
                empty += len(cells) > 1
            elif self._repeats_header(cells):
                repeated += 1
            elif len(cells) == width:
                yield record
            elif ragged and len(cells) > width:
                yield record._replace(values=[*cells[: width - 1], cells[width - 1 :]])
            else:
                with self.source.at(record.line, is_row=True):
                    is_short = len(cells) < width and bool(self.delimiter) and not ragged
                    if "".join(cells[width:]).strip() or (is_short and not self._may_end(cells)):
                        raise RowError(self._misfit(cells))
                    short, first_short = short + is_short, first_short or is_short * record.line
                    cut = record if is_short else None
                    yield record._replace(values=cells + [""] * (width - len(cells)))
        self.source.tally("Skipped rows with only empty cells", empty)
        self.source.tally("Skipped rows that repeat the header", repeated)
        if short:
            rows = f"Rows without their last cells, which are read as empty: {short:,}, from line"
            self.source.tell(Alert(f"{rows} {first_short:,}."))

    def _check_not_one_row(self, short: Record, below: Record) -> None:
        """Refuse two lines that are a whole row too, with a line break in its text."""
        is_told = self.options.quote_char or not self.options.quotes
        is_whole = len(short.values) + len(below.values) - 1 == len(self.names)
        if is_told or not is_whole or not self._looks or _is_codes(self._looks[0]):
            return
        has_quoted_breaks = any("\n" in cell for look in self._looks for cell in look.strings)
        if self._looks[len(short.values) - 1].is_prose and not has_quoted_breaks:
            raise self.source.error(
                f"this row lacks its last cells, or its text goes on in line {below.line:,}; put "
                """a text with a line break in quotes, or give --quote-char '"' if all such are""",
                short.line,
            )

    def _repeats_header(self, cells: list[str]) -> bool:
        names = self.names
        is_possible = self.options.header and len(names) > 1 and cells[0].strip() == names[0]
        return is_possible and [*map(str.strip, cells[: len(names)])] == names

    @cached_property
    def _looks(self) -> list[Look]:
        whole = [row.values for row in self.start if len(row.values) >= len(self.names)]
        return [Look(list(values)) for values in zip(*whole, strict=False)][: len(self.names)]

    def _may_end(self, cells: list[str]) -> bool:
        """Excel may leave out a row's last empty cells. Half of a broken row fits less well."""
        if not (looks := self._looks):
            return self.options.header and len(cells) > 1
        # Where every 0 is written out, a missing cell is a lost one.
        is_lost = any(own.is_marks and own.filled == own.values for own in looks[len(cells) :])
        codes = filter(str.strip, compress(cells, map(_is_codes, looks)))
        has_text = max(looks, key=lambda look: look.size) in looks[: len(cells)]
        return has_text and not is_lost and all(map(_is_code, codes))

    def _misfit(self, cells: list[str]) -> str:
        widths, width = [len(row.values) for row in self.start], len(self.names)
        if 2 * widths.count(1) > len(widths) and not header_evidence(self.names, self.options)[1]:
            return NO_TABLE
        advice = "it may be cut short, or have a line break that is not quoted"
        if len(cells) > width:
            advice = f"quote a cell that holds {self.delimiter!r}"
            advice = advice if self.delimiter else "give its column a name"
            advice += ', or give --quote-char "\'"' * any(own.startswith("'") for own in cells)
        first = min({width, *widths} - {0, 1}, default=0)
        ends = Look([cell for row in self.start for cell in row.values[first - 1 :]])
        if first and not (ends.is_prose or ends.is_marks):
            advice += f"; if each further cell is a label, give --label-column {first}-"
        others = "the header has" if self.options.header else "most rows have"
        return f"{others} {width:,} cells and this row has {len(cells):,}; {advice}"


def is_ragged(options: ReadOptions) -> bool:
    """Whether the labels run to the end of each row, as `3-` says."""
    return any(name.endswith("-") and name[:-1].isdecimal() for name in options.label_columns)


def _is_codes(look: Look) -> bool:
    return look.mean_words <= 1 and all(map(_is_code, look.strings))


def _is_code(cell: str) -> bool:
    """One word with a digit, as an id or a date is."""
    return any(map(str.isdigit, cell[:100])) and " " not in cell.strip()
