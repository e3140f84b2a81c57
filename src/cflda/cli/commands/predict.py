"""`cflda predict`."""

import math
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple, TextIO

from cflda.cli.inputs import watched_file
from cflda.cli.options import Reading, Rule
from cflda.cli.output.files import check_output, open_output
from cflda.cli.output.messages import json_line, say, tags_object
from cflda.cli.output.table import SEPARATOR, label_joiner, row_writer
from cflda.cli.rows import PairedFile
from cflda.errors import DataError
from cflda.formats.documents import is_missing
from cflda.formats.notes import counted
from cflda.formats.relabelling import Relabelling
from cflda.tagging.tagger import Tagger

OWN_COLUMNS = ("id", "labels", "scores", "error")


class Output(NamedTuple):
    """Where the rows go, and what they hold."""

    path: str
    as_csv: bool
    kept: list[str]
    reports_errors: bool


def write_tags(
    model_path: str,
    data: list[str],
    output: Output,
    rule: Rule,
    reading: Reading,
    jobs: int | None,
    encoder: str | None,
) -> int:
    """Write one row a document, in the file's order, a batch at a time. Returns the bad rows."""
    path = output.path
    check_output(path, model_path, *data, *reading.files, stream=True, plain=".csv or .jsonl")
    tagger = Tagger.load(model_path, n_jobs=jobs or -1, encoder=encoder)
    names = Relabelling(reading.relabel or {})
    for notice in names.unused(tagger.labels):
        say(f"Note: {notice}")
    with open_output(path) as stream:
        kind = _CsvWriter if output.as_csv else _JsonWriter
        is_piped = not stream.seekable() or "-" in data
        writer = kind(stream, output, names.labels(tagger.labels), is_piped=is_piped)
        report = writer.error if output.reports_errors else None
        paired = partial(PairedFile, tagger=tagger, report=report, keep_columns=output.kept)
        shown = not stream.isatty()
        with watched_file(data, reading, "Tagging", show_progress=shown, kind=paired) as file:
            for document, tagged in file.pairs(**asdict(rule)):
                kept = {_named(name): _plain(own) for name, own in (document.kept or {}).items()}
                writer.write(tags_object(tagged.id, names.tags(tagged.tags)) | kept)
        writer.begin()
    if writer.n_errors:
        say(f"Error: {counted(writer.n_errors, 'row')} couldn't be read. The output says why.")
    return writer.n_errors


class _JsonWriter:
    def __init__(
        self, stream: TextIO, output: Output, labels: list[str], *, is_piped: bool
    ) -> None:
        self.stream, self.output, self.labels, self.is_piped = stream, output, labels, is_piped
        self.n_errors = 0

    def begin(self) -> None:
        """Write any header. It waits for a row, so that a file that can't be read gets none."""

    def write(self, record: dict[str, Any]) -> None:
        self.begin()
        self._put(record)
        if self.is_piped:
            self.stream.flush()

    def error(self, error: DataError) -> None:
        self.n_errors += 1
        self.write({"error": error.cause, "file": error.source, "line": error.line})

    def _put(self, record: dict[str, Any]) -> None:
        self.stream.write(json_line(record) + "\n")


class _CsvWriter(_JsonWriter):
    _columns: tuple[str, ...] = ()

    def begin(self) -> None:
        if not self._columns:
            last = ["error"] * self.output.reports_errors
            kept = dict.fromkeys(map(_named, self.output.kept))
            self._columns = ("id", "labels", "scores", *kept, *last)
            self._write_row, self._join = row_writer(self.stream), label_joiner(self.labels)
            self._write_row(self._columns)

    def _put(self, record: dict[str, Any]) -> None:
        if "error" in record:
            record = {"error": str(DataError(record["file"], record["error"], record["line"]))}
        else:
            values = list(record["scores"].values())
            scores = values[0] if len(values) == 1 else SEPARATOR.join(map(str, values))
            record = record | {"labels": self._join(record["labels"]), "scores": scores}
        cells = (record.get(column) for column in self._columns)
        self._write_row(json_line(c) if isinstance(c, list | dict) else _or_blank(c) for c in cells)


def _named(column: str) -> str:
    return f"input_{column}" if column in OWN_COLUMNS else column


def _or_blank(cell: Any) -> Any:
    return "" if cell is None else cell


def _plain(value: Any) -> Any:
    """A cell as JSON can hold it. Dates, decimals and the like become text."""
    if isinstance(value, dict):
        return {str(key): _plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if is_missing(value):
        return None
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_number else str(value)
