"""The tables that the steps write, and read from each other."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cflda.atomic import write_text

Record = dict[str, Any]


def read_rows(*paths: Path) -> list[dict[str, str]]:
    """The rows of these tables, as text. A file that isn't there has none."""
    rows: list[dict[str, str]] = []
    for path in filter(Path.exists, paths):
        with path.open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file)
    return rows


def write_records(path: Path, columns: Sequence[str], rows: Sequence[Record]) -> None:
    """With these columns, and any others that some row has."""
    every = list(dict.fromkeys([*columns, *(column for row in rows for column in row)]))
    write_csv(path, every, ([row.get(column, "") for column in every] for row in rows))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table atomically, with the same line ends everywhere."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    write_text(path, text.getvalue())


def write_part(path: Path, dataset: str, tables: Mapping[str, Iterable[Record]]) -> None:
    """Store one data set's rows of each named table of evidence."""
    named = {name: [{"dataset": dataset} | row for row in rows] for name, rows in tables.items()}
    write_text(path, json.dumps(named))
