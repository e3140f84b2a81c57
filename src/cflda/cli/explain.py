"""`cflda explain`."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from rich.text import Text

from cflda.cli.highlights import Explained, pieces, write_page
from cflda.cli.messages import json_line, listed, rounded, say
from cflda.cli.options import Reading, Rule
from cflda.cli.outputs import check_output, open_output
from cflda.cli.tagged import Batch, tagged_batches
from cflda.cli.terminal import OutputConsole
from cflda.corpus.documents import Document, Documents
from cflda.errors import DataError
from cflda.escaping import terminal_text
from cflda.storage.model_file import TrainedModel, load_model
from cflda.tagging.explanation import explain_rows
from cflda.tagging.words import WordRanker

COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
# A terminal has no faint highlight, so weaker words stay plain.
LEAST_COLOURED, LEAST_BOLD = 0.15, 0.5


class Selection(NamedTuple):
    """Which documents to explain, and with how many words a label."""

    ids: list[str]
    limit: int | None
    words: int

    def batches(self, documents: Documents, size: int) -> Iterator[list[Document]]:
        """Yield the chosen documents, and read no further than the limit."""
        wanted, found, room = set(self.ids), set(), self.limit or sys.maxsize
        for batch in documents.batches(min(room, size)):
            if wanted:
                batch = [document for document in batch if str(document.id) in wanted]
                found |= {str(document.id) for document in batch}
            if batch:
                yield batch[:room]
            if (room := room - len(batch)) <= 0:
                return
        if missing := sorted(wanted - found):
            raise DataError(documents.source, f"no document has the id {listed(missing)}")


def show_explanations(
    model_path: str,
    data: str,
    selection: Selection,
    rule: Rule,
    reading: Reading,
    jobs: int | None,
    *,
    html: str | None,
    as_json: bool,
) -> None:
    """Explain the chosen documents in the terminal, as JSON Lines or as a page."""
    output = "-" if html is None else html
    check_output(output, model_path, data, reading.xml, stream=True)
    model = load_model(model_path, jobs or -1)
    with (
        open_output(output) as stream,
        tagged_batches(
            model, data, reading, rule, show_progress=not stream.isatty(), choose=selection.batches
        ) as batches,
    ):
        explained = _explained(model, batches, selection.words)
        if html is not None:
            write_page(stream, explained, model.name, data)
        elif as_json:
            stream.writelines(json_line(_as_json(item)) + "\n" for item in explained)
        else:
            console = OutputConsole()
            for item in explained:
                console.print(_as_text(item))
    if output != "-":
        say(f"Wrote {output}.")


def _explained(model: TrainedModel, batches: Iterable[Batch], n_words: int) -> Iterator[Explained]:
    ranker = WordRanker(model.estimator)
    for documents, X, tags in batches:
        explanations = explain_rows(
            model, ranker, X, [document.text for document in documents], tags
        )
        for document, why in zip(documents, explanations, strict=True):
            words = {label: dict(islice(why.words[label].items(), n_words)) for label in why.tags}
            yield Explained(document.id, replace(why, words=words))


def _as_json(item: Explained) -> dict[str, object]:
    why = item.explanation
    return {
        "id": item.id,
        "labels": list(why.tags),
        "scores": rounded(why.tags),
        "words": {label: rounded(words) for label, words in why.words.items()},
        "spans": [span._asdict() | rounded({"strength": span.strength}) for span in why.spans],
    }


def _as_text(item: Explained) -> Text:
    why = item.explanation
    colours = {label: COLOURS[rank % len(COLOURS)] for rank, label in enumerate(why.tags)}
    text = Text().append(terminal_text(str(item.id)), "bold").append("\n")
    if why.text:
        text.append("  ")
        for piece, span in pieces(why):
            style = ""
            if span is not None and span.strength >= LEAST_COLOURED:
                style = colours[span.label] + (" bold" if span.strength >= LEAST_BOLD else "")
            lines = piece.replace("\r\n", "\n").replace("\t", " ").split("\n")
            text.append("\n  ".join(map(terminal_text, lines)), style)
        text.rstrip()
        text.append("\n")
    for label, score in why.tags.items():
        text.append("  > ").append(terminal_text(label), f"bold {colours[label]}")
        words = ", ".join(why.words[label]) or "no word speaks for it"
        text.append(f" {score:.2f}: {terminal_text(words)}\n")
    if not why.tags:
        text.append("  > no label; --top-k 1 explains the nearest\n", "dim")
    return text
