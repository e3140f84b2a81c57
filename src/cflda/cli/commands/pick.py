"""`cflda pick`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TextIO
from xml.sax.saxutils import quoteattr

from cflda.cli import verbs
from cflda.cli.inputs import load_tagger, outputs_of, watched_file
from cflda.cli.kept import KeepingFile, KeptColumns, as_cell
from cflda.cli.output.checksum import checksum, matches_checksum
from cflda.cli.output.files import Kind
from cflda.cli.output.messages import say
from cflda.cli.output.table import editable_writer, written_rows
from cflda.cli.output.terminal import interruptibly
from cflda.display.as_json import json_line
from cflda.escaping import unguarded
from cflda.formats.notes import counted
from cflda.formats.tables.names import header_key
from cflda.formats.tools.own import LABELS_TO_FILL
from cflda.tagging.picking import Pick, pick
from cflda.tagging.tagger import Tagger

HEADER = ["id", "text", LABELS_TO_FILL, "suggested"]
TASK_DATA = ["text", "pool_id"]
# A kept column of such a name would be taken for ours when the answers are read.
OWN_KEYS = {header_key(name) for name in [*HEADER, *TASK_DATA, "labels"]}
# The tasks' data and predictions use its names.
LABELLING_CONFIG = """<View>
  <Text name="text" value="$text"/>
  <Choices name="labels" toName="text" choice="multiple">
{choices}  </Choices>
{comment}</View>
"""


def run(options: verbs.Pick) -> None:
    """Write the picks, most doubtful first, in a form that `train` reads once it is filled in."""
    tagger = load_tagger(options.model)
    pool, reading = options.pool, options.reading
    kept = KeptColumns(options.keep, lambda name: header_key(name) in OWN_KEYS)
    are_copies = partial(kept.are_copies, data=pool, reading=reading, tagger=tagger)
    is_untouched = partial(_is_untouched, are_copies)
    outputs = outputs_of(options)
    picked = outputs.claim(
        options.output, Kind("a file of picks", is_untouched, suffixes=".csv or .json")
    )
    config = None
    if options.labelling_config is not None:
        kind = Kind(
            "a labelling config", partial(_is_untouched_config, tagger.labels), suffixes=".xml"
        )
        config = outputs.claim(options.labelling_config, kind)
    keeping = partial(KeepingFile, keep_columns=kept.columns)
    with watched_file(pool, reading, "Picking", kind=keeping) as file:
        picks = interruptibly(lambda: pick(tagger._model, file, options.n))
    as_tasks = options.tasks or options.output.lower().endswith(".json")
    with picked.open() as stream:
        (_write_tasks if as_tasks else _write_table)(stream, picks, tagger, kept)
    if config:
        comment = "  <!-- {} -->\n".format
        unsigned = _config(tagger.labels, comment(""))
        with config.open() as stream:
            stream.write(_config(tagger.labels, comment(checksum(unsigned))))
    if files := [output.name for output in (picked, config) if output and output.name != "-"]:
        say(f"Picked {counted(len(picks), 'text')}. Wrote {' and '.join(files)}.")


def _write_table(stream: TextIO, picks: list[Pick], tagger: Tagger, kept: KeptColumns) -> None:
    write_row = editable_writer(stream, [*HEADER, *kept.names], tagger.labels)
    for each in picks:
        cells = map(as_cell, kept.values(each.document).values())
        write_row([each.document.id, each.document.text or "", "", list(each.suggested), *cells])


def _write_tasks(stream: TextIO, picks: list[Pick], tagger: Tagger, kept: KeptColumns) -> None:
    tasks = []
    for each in picks:
        value = {"choices": list(each.suggested)}
        result = {"from_name": "labels", "to_name": "text", "type": "choices", "value": value}
        prediction = {
            "model_version": f"cflda {tagger.name}",
            "score": round(max(tagger.bounded(each.suggested).values(), default=0), 4),
            "result": [result] if each.suggested else [],
        }
        data = {"text": each.document.text, "pool_id": each.document.id}
        tasks.append({"data": data | kept.values(each.document), "predictions": [prediction]})
    stream.write(_tasks_text(tasks))


def _tasks_text(tasks: list[Any]) -> str:
    return "[\n" + ",\n".join(map(json_line, tasks)) + "\n]\n"


def _config(labels: list[str], comment: str) -> str:
    choices = "".join(f"    <Choice value={quoteattr(name)}/>\n" for name in labels)
    return LABELLING_CONFIG.format(choices=choices, comment=comment)


def _is_untouched_config(labels: list[str], path: Path) -> bool:
    text = path.read_text("utf-8")
    return text.startswith("<View>") and (matches_checksum(path) or text == _config(labels, ""))


def _is_untouched(are_copies: Callable[[list[str]], bool], path: Path) -> bool:
    """Nothing is filled in or annotated, and every further column is one of the pool's."""
    with path.open(encoding="utf-8", newline="") as file:
        if file.read(2) == "[\n":
            tasks = json.loads(text := "[\n" + file.read())
            if text != _tasks_text(tasks) or not all(map(_is_new_task, tasks)):
                return False
            columns = {name: None for task in tasks for name in task["data"]}
            return are_copies([name for name in columns if name not in TASK_DATA])
    rows = written_rows(path)
    header, to_fill = next(rows), HEADER.index(LABELS_TO_FILL)
    if header[: len(HEADER)] != HEADER or any(row[to_fill] for row in rows):
        return False
    return are_copies([unguarded(name) for name in header[len(HEADER) :]])


def _is_new_task(task: Any) -> bool:
    match task:
        case {"data": {"pool_id": _}, "predictions": [{"model_version": str(model)}], **rest}:
            return model.startswith("cflda ") and not rest
    return False
