"""Joining the measurements of all data sets into one CSV file of each kind."""

import json
from collections import defaultdict
from pathlib import Path

from cflda.atomic import write_text
from cflda.study.report.csv_files import Record, csv_text


def gather(parts: list[Path], output: Path) -> None:
    """Write to the folder `output` the rows that each of `parts` holds under each name."""
    tables: dict[str, list[Record]] = defaultdict(list)
    for part in parts:
        for name, rows in json.loads(part.read_bytes()).items():
            tables[name] += rows
    output.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        if rows:
            write_text(output / f"{name}.csv", csv_text(rows))
