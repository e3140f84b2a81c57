"""`cflda predict`."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import chain, islice
from typing import TextIO

from cflda.cli.inputs import watched_file
from cflda.cli.options import Reading, Rule
from cflda.cli.output.files import check_output, open_output
from cflda.cli.output.messages import json_line, rounded
from cflda.cli.output.table import SEPARATOR, label_joiner, row_writer
from cflda.errors import InputError
from cflda.tagging.tagger import Tagger

RowWriter = Callable[[str | int, dict[str, float]], object]


def write_tags(
    model_path: str,
    data: list[str],
    output: str,
    rule: Rule,
    reading: Reading,
    jobs: int | None,
    *,
    as_csv: bool,
) -> None:
    """Write one row a document, in the file's order, holding one batch at a time."""
    check_output(output, model_path, *data, *reading.files, stream=True)
    if output.lower().endswith((".xlsx", ".xls", ".ods", ".tsv", ".gz", ".bz2", ".xz", ".zip")):
        raise InputError(f"{output}: predict writes plain .csv or .jsonl files.")
    tagger = Tagger.load(model_path, n_jobs=jobs or -1)
    with (
        open_output(output) as stream,
        watched_file(data, reading, "Tagging", show_progress=not stream.isatty()) as file,
    ):
        # A file that can't be read stops the command before any header is written.
        first = list(islice(rest := tagger.stream(file, **asdict(rule)), 1))
        write = _csv_writer(stream, tagger.labels) if as_csv else _json_writer(stream)
        is_piped = not stream.seekable() or "-" in data
        for tagged in chain(first, rest):
            write(tagged.id, rounded(tagged.tags))
            if is_piped:
                stream.flush()


def _json_writer(stream: TextIO) -> RowWriter:
    def write(id: str | int, tags: dict[str, float]) -> None:
        stream.write(json_line({"id": id, "labels": list(tags), "scores": tags}) + "\n")

    return write


def _csv_writer(stream: TextIO, labels: list[str]) -> RowWriter:
    write_row, join = row_writer(stream), label_joiner(labels)
    write_row(["id", "labels", "scores"])

    def write(id: str | int, tags: dict[str, float]) -> None:
        values = list(tags.values())
        scores = values[0] if len(values) == 1 else SEPARATOR.join(map(str, values))
        write_row([id, join(list(tags)), scores])

    return write
