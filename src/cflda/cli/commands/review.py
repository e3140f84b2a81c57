"""`cflda review`."""

from io import StringIO
from pathlib import Path
from typing import NamedTuple, TextIO

from rich.text import Text

from cflda.cli.inputs import watched_file
from cflda.cli.options import Reading
from cflda.cli.output.checksum import checksum, matches_checksum
from cflda.cli.output.files import Kind, Outputs
from cflda.cli.output.highlights import as_json_object, as_terminal_text
from cflda.cli.output.messages import json_line, rounded, say
from cflda.cli.output.table import editable_writer, written_rows
from cflda.cli.output.terminal import OutputConsole, interruptibly
from cflda.escaping import terminal_text
from cflda.tagging.display.pages import is_page, sections, shortened, write_page
from cflda.tagging.review import Disagreement, Review
from cflda.tagging.tagger import Tagger

IN_A_TERMINAL, IN_A_FILE = 10, 100
HEADER = ["id", "text", "labels", "suggested", "kind", "surprise", "words", "checksum"]
NO_LABEL = "[]"  # In a correction, a blank changes nothing.


def _is_untouched(path: Path) -> bool:
    """Its labels come filled in, so only the checksum shows that one was corrected."""
    rows = written_rows(path)
    return next(rows) in (HEADER, HEADER[:-1]) and (not any(rows) or matches_checksum(path))


TABLE = Kind("a review's table", _is_untouched, suffixes=".csv")
PAGE = Kind("a review's page", lambda path: is_page(path, "A review of "))


class Forms(NamedTuple):
    """What to write in place of the terminal's view."""

    html: str | None
    csv: str | None
    json: bool
    force: bool


def show_review(
    model_path: str,
    data: list[str],
    reading: Reading,
    forms: Forms,
    limit: int | None,
    training: bool | None,
    jobs: int | None,
    encoder: str | None,
) -> None:
    """Review labelled documents, and write the result in each form that is asked for."""
    outputs = Outputs([model_path, *data, *reading.files, encoder], force=forms.force)
    page = None if forms.html is None else outputs.claim(forms.html, PAGE)
    table = None if forms.csv is None else outputs.claim(forms.csv, TABLE)
    if forms.json:
        outputs.claim("-", PAGE)
    paths = [output.name for output in (page, table) if output]
    tagger = Tagger.load(model_path, n_jobs=jobs or -1, encoder=encoder)
    most = limit or (IN_A_FILE if paths or forms.json else IN_A_TERMINAL)
    with watched_file(data, reading, "Reviewing") as file:
        review = interruptibly(lambda: tagger.review(file, limit=most, training=training))
    if page:
        with page.open() as stream:
            write_page(stream, "review.html", data, review=review, model=tagger.name)
    if table:
        _write_table(unsigned := StringIO(), review, "")
        with table.open() as stream:
            _write_table(stream, review, checksum(unsigned.getvalue()))
    if forms.json:
        print(json_line(_as_json(review)))
    elif not paths:
        _print(review)
    if files := [path for path in paths if path != "-"]:
        say(f"Wrote {' and '.join(files)}.")
    if table and table.name != "-":
        say(f"Correct the column labels. Write {NO_LABEL} for no label: a blank changes nothing.")


def _print(review: Review) -> None:
    console = OutputConsole()
    for title, remark, items in sections(review):
        console.print(Text().append(title, "bold underline").append(f"\n{remark}\n"))
        for heading, why, remarks in items:
            lines = as_terminal_text(why, {label: f"{said}: " for label, said in remarks.items()})
            console.print(Text().append(terminal_text(heading), "bold").append("\n") + lines)
        if not items:
            console.print("There are none.\n")


def _write_table(stream: TextIO, review: Review, last_cell: str) -> None:
    """`labels` is the column to correct. With `id` and `text`, it reads as training data."""
    rows = [(kind, each) for kind in ("suspect", "mistake") for each in getattr(review, f"{kind}s")]
    names = (label for _, each in rows for label in each.labels + each.suggested)
    write_row = editable_writer(stream, HEADER, names)
    for number, (kind, each) in enumerate(rows, 1):
        why = shortened(each.explanation)
        words = "; ".join(f"{label}: {', '.join(own)}" for label, own in why.words.items() if own)
        labels = each.labels or NO_LABEL, each.suggested or NO_LABEL
        last = last_cell if number == len(rows) else ""
        write_row([each.id, why.text or "", *labels, kind, round(each.surprise, 2), words, last])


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
