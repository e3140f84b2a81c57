"""CSV in which users' text stays text."""

import csv
from collections.abc import Callable, Iterable
from typing import TextIO

from cflda.cli.output.messages import json_line
from cflda.escaping import spreadsheet_text, terminal_text

# Not a semicolon, which is the column separator of many spreadsheets.
SEPARATOR = "|"


def row_writer(stream: TextIO) -> Callable[[Iterable[str | float]], object]:
    """Quoting every text keeps a lone carriage return, or a semicolon, within its cell."""
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    on_terminal = stream.isatty()

    def cell(value: str | float) -> str | float:
        if not isinstance(value, str):
            return value
        return spreadsheet_text(terminal_text(value) if on_terminal else value)

    return lambda values: writer.writerow(map(cell, values))


def label_joiner(labels: Iterable[str]) -> Callable[[list[str]], str]:
    """How to put some of these labels in one cell, so that it can be read again."""
    return json_line if any(SEPARATOR in label for label in labels) else SEPARATOR.join
