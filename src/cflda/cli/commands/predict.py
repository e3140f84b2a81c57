"""`cflda predict`."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import typer

from cflda.cli.inputs import load_tagger, outputs_of, watched_file
from cflda.cli.kept import KeptColumns, as_cell
from cflda.cli.output.files import Kind
from cflda.cli.output.messages import say
from cflda.cli.output.table import SEPARATOR, label_joiner, row_writer, written_rows
from cflda.cli.rows import PairedFile
from cflda.cli.verbs import Predict
from cflda.display.as_json import json_line, passage_objects, tags_object
from cflda.errors import DataError, InputError
from cflda.formats.documents import Document
from cflda.formats.notes import counted
from cflda.formats.relabelling import Relabelling
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.tagger import Tagger

SOME_ROWS_WERE_BAD = 3  # the exit status
HEADER = ["id", "labels", "scores"]
PLACE = ["start", "end"]  # of a passage


def run(options: Predict) -> None:
    """Write one row a document, in the file's order, a batch at a time."""
    data, reading, reports_errors = options.data, options.reading, options.on_error == "report"
    as_csv = options.csv or (options.output.lower().endswith(".csv") and not options.json)
    tagger = load_tagger(options.model)
    of_passages = (PLACE if as_csv else ["passages"]) if options.passages else []
    own_columns = [*HEADER, *of_passages, "error"]
    kept = KeptColumns(options.keep, lambda name: name in own_columns)
    are_copies = partial(kept.are_copies, data=data, reading=reading, tagger=tagger)
    is_untouched = partial(_is_untouched, are_copies, own_columns)
    kind = Kind("a file of tags", is_untouched, suffixes=".csv or .jsonl")
    tags = outputs_of(options).claim(options.output, kind)
    names = Relabelling(reading.relabel or {})
    for notice in names.unused(tagger.labels):
        say(f"Note: {notice}")
    with tags.open() as stream:
        columns = [*HEADER, *of_passages, *kept.names, *(["error"] if reports_errors else [])]
        labels = names.labels(tagger.labels)
        table = _Table(stream, columns, labels, options.passages) if as_csv else None
        is_piped, n_errors = not stream.seekable() or "-" in data, 0

        def write(record: dict[str, Any]) -> None:
            if table:
                table.write(record)
            else:
                stream.write(json_line(record) + "\n")
            if is_piped:
                stream.flush()

        def write_error(error: DataError) -> None:
            nonlocal n_errors
            n_errors += 1
            parts = {"error": error.cause, "file": error.source, "line": error.line}
            write({"error": str(error)} if table else parts)

        report = write_error if reports_errors else None
        paired = partial(PairedFile, tagger=tagger, report=report, keep_columns=kept.columns)
        shown = not stream.isatty()
        with watched_file(data, reading, "Tagging", show_progress=shown, kind=paired) as file:
            for document, tagged in file.pairs(options.cutoff):
                record = tags_object(tagged.id, names.tags(tagged.tags))
                if options.passages:
                    record["passages"] = _passages(tagger, document, options.cutoff, names)
                write(record | kept.values(document))
        if table:
            table.begin()
    if n_errors:
        say(f"Error: {counted(n_errors, 'row')} couldn't be read. The output says why.")
        raise typer.Exit(SOME_ROWS_WERE_BAD)


def _passages(
    tagger: Tagger, document: Document, cutoff: Cutoff, names: Relabelling
) -> list[dict[str, Any]]:
    if document.text is None:
        raise InputError("--passages needs texts, and these documents are word counts.")
    [found] = tagger.passages([document.text], **asdict(cutoff))
    return passage_objects([own | {"tags": names.tags(own["tags"])} for own in found])


class _Table:
    """Tags as CSV."""

    def __init__(
        self, stream: TextIO, columns: list[str], labels: list[str], has_places: bool
    ) -> None:
        self._write_row, self._join = row_writer(stream), label_joiner(labels)
        self._columns, self._has_places, self._is_begun = columns, has_places, False

    def begin(self) -> None:
        """Write the header. It waits for a row, so that a file that can't be read gets none."""
        if not self._is_begun:
            self._is_begun = True
            self._write_row(self._columns)

    def write(self, record: dict[str, Any]) -> None:
        """With passages, the whole document's row has no place, and theirs follow it."""
        self.begin()
        self._write(record)
        for passage in record.get("passages", ()) if self._has_places else ():
            self._write(record | passage)

    def _write(self, record: dict[str, Any]) -> None:
        if "error" not in record:
            values = list(record["scores"].values())
            scores = values[0] if len(values) == 1 else SEPARATOR.join(map(str, values))
            record = record | {"labels": self._join(record["labels"]), "scores": scores}
        self._write_row(as_cell(record.get(column)) for column in self._columns)


def _is_untouched(
    are_copies: Callable[[list[str]], bool], own_columns: list[str], path: Path
) -> bool:
    """Each label still has its score, and every further column is one of the input's."""
    with path.open(encoding="utf-8", newline="\n") as file:
        if file.read(1) == "{":
            file.seek(0)
            columns = list({key: None for line in file for key in _written_keys(line)})
        else:
            rows = written_rows(path)
            columns = next(rows)
            if columns[:3] != HEADER or not all(_are_paired(*row[1:3]) for row in rows):
                return False
    return are_copies([name for name in columns if name not in own_columns])


def _written_keys(line: str) -> list[str]:
    """The columns in a line of JSON that `run` wrote. Raises `ValueError` for any other line."""
    record = json.loads(line)
    if json_line(record) + "\n" == line:
        match record:
            case {"id": _, "labels": labels, "scores": dict(scores)} if labels == list(scores):
                return list(record)
            case {"error": _, "file": _, "line": _, **rest} if not rest:
                return []
    raise ValueError("The line was edited.")


def _are_paired(labels: str, scores: str) -> bool:
    n_scores = len([float(score) for score in scores.split(SEPARATOR) if score])
    if len(labels.split(SEPARATOR) if labels else []) == n_scores:
        return True
    return labels.startswith("[") and len(json.loads(labels)) == n_scores
