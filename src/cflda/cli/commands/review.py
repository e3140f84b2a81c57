"""`cflda review`."""

from typing import NamedTuple, TextIO

from rich.text import Text

from cflda.cli.inputs import watched_file
from cflda.cli.options import Reading
from cflda.cli.output.files import check_output, open_output
from cflda.cli.output.highlights import as_json_object, as_terminal_text
from cflda.cli.output.messages import json_line, rounded, say
from cflda.cli.output.table import editable_writer
from cflda.cli.output.terminal import OutputConsole, interruptibly
from cflda.errors import InputError
from cflda.escaping import terminal_text
from cflda.tagging.display.pages import sections, shortened, write_page
from cflda.tagging.review import Disagreement, Review
from cflda.tagging.tagger import Tagger

IN_A_TERMINAL, IN_A_FILE = 10, 100


class Outputs(NamedTuple):
    """What to write in place of the terminal's view."""

    html: str | None
    csv: str | None
    json: bool


def show_review(
    model_path: str,
    data: list[str],
    reading: Reading,
    outputs: Outputs,
    limit: int | None,
    training: bool | None,
    jobs: int | None,
    encoder: str | None,
) -> None:
    """Review labelled documents, and write the result in each form that is asked for."""
    paths = [path for path in (outputs.html, outputs.csv) if path is not None]
    for path in paths:
        check_output(path, model_path, *data, *reading.files, stream=True)
    if len({*paths, *["-"] * outputs.json}) < len(paths) + outputs.json:
        raise InputError("--html, --csv and --json must each write to another place.")
    tagger = Tagger.load(model_path, n_jobs=jobs or -1, encoder=encoder)
    most = limit or (IN_A_FILE if paths or outputs.json else IN_A_TERMINAL)
    with watched_file(data, reading, "Reviewing") as file:
        review = interruptibly(lambda: tagger.review(file, limit=most, training=training))
    if outputs.html is not None:
        with open_output(outputs.html) as stream:
            write_page(stream, "review.html", data, review=review, model=tagger.name)
    if outputs.csv is not None:
        with open_output(outputs.csv) as stream:
            _write_table(stream, review)
    if outputs.json:
        print(json_line(_as_json(review)))
    elif not paths:
        _print(review)
    if files := [path for path in paths if path != "-"]:
        say(f"Wrote {' and '.join(files)}.")


def _print(review: Review) -> None:
    console = OutputConsole()
    for title, remark, items in sections(review):
        console.print(Text().append(title, "bold underline").append(f"\n{remark}\n"))
        for heading, why, remarks in items:
            lines = as_terminal_text(why, {label: f"{said}: " for label, said in remarks.items()})
            console.print(Text().append(terminal_text(heading), "bold").append("\n") + lines)
        if not items:
            console.print("There are none.\n")


def _write_table(stream: TextIO, review: Review) -> None:
    """`labels` is the column to correct. With `id` and `text`, it reads as training data."""
    rows = [(kind, each) for kind in ("suspect", "mistake") for each in getattr(review, f"{kind}s")]
    header = ["id", "text", "labels", "suggested", "kind", "surprise", "words"]
    names = (label for _, each in rows for label in each.labels + each.suggested)
    write_row = editable_writer(stream, header, names)
    for kind, each in rows:
        why = shortened(each.explanation)
        words = "; ".join(f"{label}: {', '.join(own)}" for label, own in why.words.items() if own)
        labels = each.labels, each.suggested
        write_row([each.id, why.text or "", *labels, kind, round(each.surprise, 2), words])


def _as_json(review: Review) -> dict[str, object]:
    def described(found: Disagreement) -> dict[str, object]:
        assert found.explanation
        why = as_json_object(shortened(found.explanation))
        return {
            "id": found.id,
            "text": found.explanation.text,
            "labels": found.labels,
            "suggested": found.suggested,
            "doubted": rounded(found.doubted),
            "lacking": rounded(found.lacking),
            **rounded({"surprise": found.surprise}),
            **{key: why[key] for key in ("words", "against", "spans")},
        }

    return {
        "new_documents": review.new_documents,
        "training_documents": review.training_documents,
        "mistakes": list(map(described, review.mistakes)),
        "confusions": [c._asdict() | {"example": described(c.example)} for c in review.confusions],
        "suspects": list(map(described, review.suspects)),
    }
