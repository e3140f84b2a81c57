"""`cflda compare`, when it is given model files."""

from pathlib import Path
from typing import Any, TextIO

import typer

from cflda.cli.inputs import outputs_of, watched_file
from cflda.cli.output.files import Kind
from cflda.cli.output.messages import listed, say
from cflda.cli.output.table import label_joiner, row_writer, written_rows
from cflda.cli.output.terminal import interruptibly, print_table
from cflda.cli.verbs import Compare
from cflda.display.as_json import json_line
from cflda.escaping import terminal_text
from cflda.formats.notes import counted, shown
from cflda.tagging.comparison import (
    Comparison,
    Difference,
    DocumentChange,
    LabelChange,
    compare,
    distinct_names,
)
from cflda.tagging.tagger import Tagger

IN_A_TERMINAL = 5  # labels or documents in a list
A_MODEL_IS_WORSE = 4  # the exit status
HEADER = ["model", *DocumentChange._fields]


def _is_untouched(path: Path) -> bool:
    rows = written_rows(path)
    return next(rows) == HEADER and all(rows)


CHANGES = Kind("a table of changed tags", _is_untouched, streams=False)


def show_saved_comparison(options: Compare) -> None:
    """Print how the later models differ from the first."""
    paths, training, encoder = options.files, options.training, options.encoder
    table = None if options.csv is None else outputs_of(options, *paths).claim(options.csv, CHANGES)
    names = distinct_names(paths)
    taggers = {n: _load(p, training.jobs or -1, encoder) for n, p in zip(names, paths, strict=True)}
    with watched_file(options.data, options.reading, "Tagging") as file:
        result = interruptibly(lambda: compare(taggers, file, seed=training.seed))
    if options.json:
        print(json_line(_plain(result)))
    else:
        _print(result)
    if table:
        with table.open() as stream:
            _write_changes(stream, result)
        say(f"Wrote {table.name}.")
    if options.fail_if_worse and any(own.verdict == "worse" for own in result.differences.values()):
        raise typer.Exit(A_MODEL_IS_WORSE)


def _load(path: str, n_jobs: int, encoder: str | None) -> Tagger:
    tagger = Tagger.load(path, n_jobs=n_jobs)
    is_moved = encoder is not None and tagger.get_params()["encoder"]
    return Tagger.load(path, n_jobs=n_jobs, encoder=encoder) if is_moved else tagger


def _plain(value: Any) -> Any:
    if isinstance(value, Comparison | Difference):
        return _plain(vars(value))
    if isinstance(value, tuple):
        return value._asdict()  # type: ignore[attr-defined]
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


def _print(result: Comparison) -> None:
    rows = [[name, *(f"{x:.3f}" for x in own[:4])] for name, own in result.models.items()]
    header = ["Model", "Micro-F1", "Macro-F1", "Precision", "Recall"]
    known = [(own.training_documents, own.near_copies) for own in result.models.values()]
    if any(map(any, known)):
        header += ["Trained on", "Near-copies"]
        rows = [[*row, *(f"{n:,}" for n in own)] for row, own in zip(rows, known, strict=True)]
    print_table([header, *rows], "<".ljust(len(header), ">"))
    against = f"{next(iter(result.models))} on {counted(result.documents, 'document')}"
    for name, own in result.differences.items():
        gains = [change.fewer_errors for change in own.changed]
        lines = [
            "",
            f"{name} against {against}: {own.verdict}.",
            f"  Micro-F1 {_interval(*own.micro_f1)}",
            f"  Macro-F1 {_interval(*own.macro_f1)}",
            f"  Better F1: {_labels(own.better_labels)}",
            f"  Worse F1: {_labels(own.worse_labels)}",
            f"  Other tags for {counted(len(gains), 'document')}: {sum(x > 0 for x in gains):,} "
            f"better, {sum(x < 0 for x in gains):,} worse.",
            *map(_document, own.changed[:IN_A_TERMINAL]),
        ]
        print("\n".join(map(terminal_text, lines)))


def _interval(difference: float, low: float, high: float, p: float) -> str:
    return f"{difference:+.3f}, with a 95% interval of {low:+.3f} to {high:+.3f}; p = {p:.2g}"


def _labels(changes: list[LabelChange]) -> str:
    each = [f"{own.label} {own.before:.2f} → {own.after:.2f}" for own in changes]
    return listed(each, IN_A_TERMINAL) or "no label"


def _document(change: DocumentChange) -> str:
    labels, before, after = (listed(own) or "none" for own in change[2:5])
    text = "" if change.text is None else f" {shown(change.text, 60)}"
    return f"    {change.id}{text} is {labels}: {before} → {after}"


def _write_changes(stream: TextIO, result: Comparison) -> None:
    rows = [(name, each) for name, own in result.differences.items() for each in own.changed]
    join = label_joiner(label for _, each in rows for own in each[2:5] for label in own)
    write_row = row_writer(stream)
    write_row(HEADER)
    for name, each in rows:
        write_row([name, each.id, each.text or "", *map(join, each[2:5]), each.fewer_errors])
