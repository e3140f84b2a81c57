"""What CSV files and workbooks share: title lines, a header, and rows of cells."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from cflda.formats import limits
from cflda.formats.notes import Alert
from cflda.formats.options import ReadOptions
from cflda.formats.source import Named
from cflda.formats.tables.looks import Look
from cflda.formats.tables.names import header_evidence
from cflda.formats.tables.table import Record, Table

TITLE_LINES = 30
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
    source: Named, format: str, records: Iterator[Record], *, has_header: bool, delimiter: str
) -> Table:
    """The first record is the header. Without one, columns are named by their numbers.

    A workbook has no `delimiter`, and so no row that a stray one or a line break has broken.
    """
    header = next(records) if has_header else None
    start, size = [], 0
    for record in islice(records, _ROWS_FOR_SHAPE):
        start.append(record)
        if (size := size + record.size) > limits.MAX_LINE:
            break
    if header:
        names = [name.strip() for name in header.values]
        while names and not names[-1]:
            names.pop()
    else:
        widths = [len(row.values) for row in start if any(map(str.strip, row.values))] or [1]
        # A delimiter in a text that isn't quoted must not add a column.
        width = max(widths, key=lambda w: (widths.count(w), -w)) if delimiter else max(widths)
        names = [str(number) for number in range(1, width + 1)]
    rows = _Rows(source, names, delimiter, start, has_header).documents(chain(start, records))
    return Table(source, format, header and header.line, names, rows)


class _Rows:
    """Gives each row that holds a document a cell for every column."""

    def __init__(
        self, source: Named, names: list[str], delimiter: str, start: list[Record], has_header: bool
    ) -> None:
        self.source, self.names, self.delimiter, self.has_header = (
            source,
            names,
            delimiter,
            has_header,
        )
        self.whole = [row.values for row in start if len(row.values) >= len(names)]
        self._looks: list[Look] = []

    def documents(self, records: Iterator[Record]) -> Iterator[Record]:
        width = len(self.names)
        empty, repeated, short, first_short = 0, 0, 0, 0
        for record in records:
            cells = record.values
            if not any(map(str.strip, cells)) and not (
                width == 1 and cells == [""] and record.size
            ):
                empty += len(cells) > 1
            elif len(cells) > width and any(map(str.strip, cells[width:])):
                advice = f"quote a cell that holds {self.delimiter!r}"
                raise self._misfit(record, advice if self.delimiter else "give its column a name")
            elif len(cells) < width:
                if self.delimiter and not self._may_end_early(cells):
                    raise self._misfit(record, "is the row cut short, or a line break not quoted?")
                short += bool(self.delimiter)
                first_short = first_short or record.line
                yield record._replace(values=cells + [""] * (width - len(cells)))
            elif self._repeats_header(cells):
                repeated += 1
            else:
                yield record
        if empty:
            self.source.tell(f"Skipped rows with only empty cells: {empty:,}.")
        if repeated:
            self.source.tell(f"Skipped rows that repeat the header: {repeated:,}.")
        if short:
            self.source.tell(
                Alert(
                    f"Rows without their last cells, which are read as empty: {short:,}, from line "
                    f"{first_short:,}. A text with a line break must be quoted."
                )
            )

    def _repeats_header(self, cells: list[str]) -> bool:
        names = self.names
        is_possible = self.has_header and len(names) > 1 and cells[0].strip() == names[0]
        return is_possible and [*map(str.strip, cells[: len(names)])] == names

    def _may_end_early(self, cells: list[str]) -> bool:
        """Excel may leave out a row's last empty cells. Half of a broken row fits less well."""
        if not self.whole:
            return self.has_header and len(cells) > 1
        self._looks = self._looks or [
            Look(list(values)) for values in zip(*self.whole, strict=False)
        ]
        longest = max(range(len(self.names)), key=lambda column: self._looks[column].size)
        # Where every 0 is written out, a missing cell is a lost one.
        lost = [look for look in self._looks[len(cells) : len(self.names)] if look.is_marks]
        is_code = [
            look.mean_words <= 1 and all(map(_has_digit, look.strings)) for look in self._looks
        ]
        return (
            longest < len(cells)
            and not any(len(look.filled) == len(look.values) for look in lost)
            and all(
                _has_digit(c) or not c.strip()
                for c, code in zip(cells, is_code, strict=False)
                if code
            )
        )

    def _misfit(self, record: Record, advice: str) -> Exception:
        others = "the header has" if self.has_header else "most rows have"
        cause = (
            f"{others} {len(self.names):,} cells and this row has {len(record.values):,}; {advice}"
        )
        return self.source.error(cause, record.line)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell[:100]))
