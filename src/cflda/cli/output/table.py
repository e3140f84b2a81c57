"""CSV in which users' text stays text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from cflda.display.as_json import json_line
from cflda.escaping import guarded, spreadsheet_text, terminal_text
from cflda.formats.documents import RowError
from cflda.formats.options import Request
from cflda.formats.source import Named
from cflda.formats.tables.label_cells import LabelCells

# Not a semicolon, which is the column separator of many spreadsheets.
SEPARATOR = "|"
# As `row_writer` writes them. Spreadsheets quote less, or differ in line ends or encoding.
_CELL = re.compile(r'"(?:[^"]++|"")*+"|[-+.e\d]++|True|False')
_ROW = re.compile(f"(?:{_CELL.pattern})(?:,(?:{_CELL.pattern}))*+\n")


def row_writer(
    stream: TextIO, guard: Callable[[str], str] = spreadsheet_text
) -> Callable[[Iterable[str | float]], object]:
    """Quoting every text keeps a lone carriage return, or a semicolon, within its cell."""
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    on_terminal = stream.isatty()

    def cell(value: str | float) -> str | float:
        if not isinstance(value, str):
            return value
        return guard(terminal_text(value) if on_terminal else value)

    return lambda values: writer.writerow(map(cell, values))


def written_rows(path: Path) -> Iterator[list[str]]:
    """The rows of a file from `row_writer`. Raises `ValueError` if another program saved it."""
    with path.open(encoding="utf-8", newline="\n") as file:
        lines, quotes, width = [], 0, None
        for line in file:
            lines.append(line)
            quotes += line.count('"')
            if quotes % 2:  # The line ends within a cell.
                continue
            cells = _CELL.findall(row := "".join(lines))
            if not _ROW.fullmatch(row) or len(cells) != (width := width or len(cells)):
                break
            yield [cell[1:-1].replace('""', '"') if cell[0] == '"' else cell for cell in cells]
            lines.clear()
    if lines:
        raise ValueError("The table was saved by another program.")


def label_joiner(labels: Iterable[str]) -> Callable[[list[str]], str]:
    """How to put some of these labels in one cell, so that it can be read again."""
    return json_line if any(SEPARATOR in label for label in labels) else SEPARATOR.join


def editable_writer(
    stream: TextIO, header: Sequence[str], labels: Iterable[str]
) -> Callable[[Iterable[str | float | list[str]]], object]:
    """Start a table that people edit, and that reads back as it was written.

    `formats/tools/own.py` must know the header. A list in a row holds some of these `labels`.
    """
    write_row = row_writer(stream, guarded)
    join = SEPARATOR.join if _read_back(sorted(set(labels))) else json_line
    write_row(header)
    return lambda row: write_row(join(cell) if isinstance(cell, list) else cell for cell in row)


def _read_back(labels: list[str]) -> bool:
    """Whether each label reads as itself, alone in a cell and beside others."""
    if any(label.startswith(("[", "{", "(", "c(", "set(")) for label in labels):
        return False
    cells = LabelCells(Request(), labels, Named(""))
    try:
        return all(cells.read(label) == (label,) for label in labels)
    except RowError:
        return False
