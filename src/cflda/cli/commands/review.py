"""`cflda review`."""

from io import StringIO
from pathlib import Path
from typing import TextIO

from rich.text import Text

from cflda.cli import verbs
from cflda.cli.inputs import load_tagger, outputs_of, watched_file
from cflda.cli.output.checksum import checksum, matches_checksum
from cflda.cli.output.files import Kind
from cflda.cli.output.highlights import as_terminal_text
from cflda.cli.output.messages import say
from cflda.cli.output.table import editable_writer, written_rows
from cflda.cli.output.terminal import OutputConsole, interruptibly
from cflda.display.as_json import json_line, rounded
from cflda.display.pages import is_page, write_page
from cflda.escaping import terminal_text
from cflda.tagging.review import Disagreement, Review

IN_A_TERMINAL = 10  # of each list
HEADER = ["id", "text", "labels", "suggested", "kind", "surprise", "words", "checksum"]
NO_LABEL = "[]"  # In a correction, a blank changes nothing.


def _is_untouched(path: Path) -> bool:
    """Its labels come filled in, so only the checksum shows that one was corrected."""
    rows = written_rows(path)
    return next(rows) in (HEADER, HEADER[:-1]) and (not any(rows) or matches_checksum(path))


TABLE = Kind("a review's table", _is_untouched, suffixes=".csv")
PAGE = Kind("a review's page", lambda path: is_page(path, "A review of "))


def run(options: verbs.Review) -> None:
    """Review labelled documents, and write the result in each form that is asked for."""
    outputs = outputs_of(options)
    page = None if options.html is None else outputs.claim(options.html, PAGE)
    table = None if options.csv is None else outputs.claim(options.csv, TABLE)
    if options.json:
        outputs.claim("-", PAGE)
    paths = [output.name for output in (page, table) if output]
    tagger = load_tagger(options.model)
    most = options.limit
    with watched_file(options.data, options.reading, "Reviewing") as file:
        review = interruptibly(lambda: tagger.review(file, limit=most, training=options.training))
    if page:
        with page.open() as stream:
            write_page(stream, "review.html", options.data, review=review, model=tagger.name)
    if table:
        _write_table(unsigned := StringIO(), review, "")
        with table.open() as stream:
            _write_table(stream, review, checksum(unsigned.getvalue()))
    if options.json:
        print(json_line(_as_json(review)))
    elif not paths:
        _print(review, most or IN_A_TERMINAL)
    if files := [path for path in paths if path != "-"]:
        say(f"Wrote {' and '.join(files)}.")
    if table and table.name != "-":
        say(f"Correct the column labels. Write {NO_LABEL} for no label: a blank changes nothing.")


def _print(review: Review, most: int) -> None:
    console = OutputConsole()
    for title, remark, items in review.sections():
        console.print(Text().append(title, "bold underline").append(f"\n{remark}\n"))
        for heading, why, remarks in items[:most]:
            lines = as_terminal_text(why, {label: f"{said}: " for label, said in remarks.items()})
            console.print(Text().append(terminal_text(heading), "bold").append("\n") + lines)
        if items[most:]:
            console.print(f"And {len(items) - most:,} more: give --limit, --csv or --html.\n")
        if not items:
            console.print("There are none.\n")


def _write_table(stream: TextIO, review: Review, last_cell: str) -> None:
    """`labels` is the column to correct. With `id` and `text`, it reads as training data."""
    rows = [(kind, each) for kind in ("suspect", "mistake") for each in getattr(review, f"{kind}s")]
    names = (label for _, each in rows for label in each.labels + each.suggested)
    write_row = editable_writer(stream, HEADER, names)
    for number, (kind, each) in enumerate(rows, 1):
        why = each.explanation.shortened()
        words = "; ".join(f"{label}: {', '.join(own)}" for label, own in why.words.items() if own)
        labels = each.labels or NO_LABEL, each.suggested or NO_LABEL
        last = last_cell if number == len(rows) else ""
        write_row([each.id, why.text or "", *labels, kind, round(each.surprise, 2), words, last])


def _as_json(review: Review) -> dict[str, object]:
    def described(found: Disagreement) -> dict[str, object]:
        assert found.explanation
        why = found.explanation.shortened().to_json()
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
        "unjudged_labels": review.unjudged_labels,
    }
