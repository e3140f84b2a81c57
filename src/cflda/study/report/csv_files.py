"""Reading and writing the report's CSV files."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from cflda.errors import DataError
from cflda.escaping import spreadsheet_text

Record = dict[str, Any]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(path, error.strerror or str(error)) from None
    except UnicodeDecodeError:
        raise DataError(path, "it isn't UTF-8 text") from None


def read_records(
    path: Path,
    columns: Mapping[str, Callable[[str], Any]],
    *,
    key: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> list[Record]:
    """Read these columns, each through its function. No two rows may agree in all of `key`.

    An `optional` column that the file lacks reads as empty.
    """
    reader = csv.DictReader(io.StringIO(read_text(path)))
    if missing := [name for name in columns if name not in (*(reader.fieldnames or ()), *optional)]:
        raise DataError(path, f"there is no column {missing[0]}", line=1)
    records = []
    lines: dict[tuple[Any, ...], int] = {}
    for row in reader:
        line = reader.line_num
        if None in row or None in row.values():
            raise DataError(path, "the row and the header differ in length", line)
        record = {}
        for name, convert in columns.items():
            try:
                record[name] = convert(row.get(name, ""))
            except ValueError:
                raise DataError(path, f"{name} can't be {row[name]!r}", line) from None
        if key and (first := lines.setdefault(tuple(record[name] for name in key), line)) != line:
            raise DataError(path, f"the row repeats line {first}", line)
        records.append(record)
    return records


def grouped(records: Iterable[Record], *keys: str) -> dict[Any, list[Record]]:
    """The records by their value of one key, or their values of several, as they first come."""
    groups: dict[Any, list[Record]] = {}
    for record in records:
        groups.setdefault(itemgetter(*keys)(record), []).append(record)
    return groups


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def optional_number(text: str) -> float | None:
    return None if text in ("", "nan") else number(text)


def optional_score(text: str) -> float | None:
    value = optional_number(text)
    if value is not None and not 0 <= value <= 1:
        raise ValueError(text)
    return value


def flag(text: str) -> bool:
    if text.lower() not in ("0", "1", "false", "true"):
        raise ValueError(text)
    return text.lower() in ("1", "true")


def csv_text(records: Sequence[Record]) -> str:
    """Records with the same keys as CSV. Six decimals hide the last bits, which vary by CPU."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(records[0])
    writer.writerows([_field(value) for value in record.values()] for record in records)
    return out.getvalue()


def _field(value: object) -> object:
    if isinstance(value, str):
        return spreadsheet_text(value)
    return f"{value:z.6f}".rstrip("0").rstrip(".") if isinstance(value, float) else value


def read_provenance(folder: Path, required: tuple[str, ...]) -> Record:
    """What a report folder says of the run that made it."""
    path = folder / "provenance.json"
    try:
        provenance = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise DataError(path, error.msg, error.lineno) from None
    for key in required:
        if not isinstance(provenance, dict) or key not in provenance:
            raise DataError(path, f"there is no {key!r}")
    return provenance
