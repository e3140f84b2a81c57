"""`cflda pick`."""

from typing import NamedTuple, TextIO
from xml.sax.saxutils import quoteattr

from cflda.cli.inputs import watched_file
from cflda.cli.options import Reading
from cflda.cli.output.files import check_output, open_output
from cflda.cli.output.messages import json_line, say
from cflda.cli.output.table import editable_writer
from cflda.cli.output.terminal import interruptibly
from cflda.errors import InputError
from cflda.formats.notes import counted
from cflda.formats.tools.own import LABELS_TO_FILL
from cflda.tagging.picking import Pick, pick
from cflda.tagging.tagger import Tagger

# The tasks' data and predictions use its names.
LABELLING_CONFIG = """<View>
  <Text name="text" value="$text"/>
  <Choices name="labels" toName="text" choice="multiple">
{choices}  </Choices>
</View>
"""


class Outputs(NamedTuple):
    """Where the picks go and in which form, and where Label Studio's config does."""

    path: str
    as_tasks: bool
    config: str | None


def write_picks(
    model_path: str,
    pool: list[str],
    n: int,
    outputs: Outputs,
    reading: Reading,
    jobs: int | None,
    encoder: str | None,
) -> None:
    """Write the picks, most doubtful first, in a form that `train` reads once it is filled in."""
    paths = [path for path in (outputs.path, outputs.config) if path is not None]
    for path in paths:
        check_output(path, model_path, *pool, *reading.files, stream=True, plain=".csv or .json")
    if len(set(paths)) < len(paths):
        raise InputError("The picks and the labelling config must go to different places.")
    tagger = Tagger.load(model_path, n_jobs=jobs or -1, encoder=encoder)
    with watched_file(pool, reading, "Picking") as file:
        picks = interruptibly(lambda: pick(tagger._model, file, n))
    with open_output(outputs.path) as stream:
        (_write_tasks if outputs.as_tasks else _write_table)(stream, picks, tagger)
    if outputs.config is not None:
        choices = "".join(f"    <Choice value={quoteattr(name)}/>\n" for name in tagger.labels)
        with open_output(outputs.config) as stream:
            stream.write(LABELLING_CONFIG.format(choices=choices))
    if files := [path for path in paths if path != "-"]:
        say(f"Picked {counted(len(picks), 'text')}. Wrote {' and '.join(files)}.")


def _write_table(stream: TextIO, picks: list[Pick], tagger: Tagger) -> None:
    write_row = editable_writer(stream, ["id", "text", LABELS_TO_FILL, "suggested"], tagger.labels)
    for each in picks:
        write_row([each.document.id, each.document.text or "", "", list(each.suggested)])


def _write_tasks(stream: TextIO, picks: list[Pick], tagger: Tagger) -> None:
    def task(each: Pick) -> str:
        value = {"choices": list(each.suggested)}
        result = {"from_name": "labels", "to_name": "text", "type": "choices", "value": value}
        prediction = {
            "model_version": f"cflda {tagger.name}",
            "score": round(max(each.suggested.values(), default=0), 4),
            "result": [result] if each.suggested else [],
        }
        data = {"text": each.document.text, "pool_id": each.document.id}
        return json_line({"data": data, "predictions": [prediction]})

    stream.write("[\n" + ",\n".join(map(task, picks)) + "\n]\n")
