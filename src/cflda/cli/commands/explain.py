"""`cflda explain`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain, islice
from typing import NamedTuple

from rich.text import Text

from cflda.cli.inputs import watched_file
from cflda.cli.options import Reading, Rule
from cflda.cli.output.files import check_output, open_output
from cflda.cli.output.highlights import Explained, pieces, write_page
from cflda.cli.output.messages import json_line, rounded, say
from cflda.cli.output.terminal import OutputConsole
from cflda.escaping import terminal_text
from cflda.tagging.tagger import Tagged, Tagger

COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
# A terminal has no faint highlight, so weaker words stay plain.
LEAST_COLOURED, LEAST_BOLD = 0.15, 0.5


class Selection(NamedTuple):
    """Which documents to explain, and with how many words a label."""

    ids: list[str]
    limit: int | None
    words: int


def show_explanations(
    model_path: str,
    data: list[str],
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
    check_output(output, model_path, *data, *reading.files, stream=True)
    tagger = Tagger.load(model_path, n_jobs=jobs or -1)
    with (
        open_output(output) as stream,
        watched_file(data, reading, "Tagging", show_progress=not stream.isatty()) as file,
    ):
        rest = tagger.stream(
            file, explain=True, ids=selection.ids, limit=selection.limit, **asdict(rule)
        )
        # A file that can't be read stops the command before the page begins.
        explained = _shortened(chain(list(islice(rest, 1)), rest), selection.words)
        if html is not None:
            write_page(stream, explained, tagger.name, data)
        elif as_json:
            stream.writelines(json_line(_as_json(item)) + "\n" for item in explained)
        else:
            console = OutputConsole()
            for item in explained:
                console.print(_as_text(item))
    if output != "-":
        say(f"Wrote {output}.")


def _shortened(stream: Iterable[Tagged], n_words: int) -> Iterator[Explained]:
    for id, _, why in stream:
        if why is not None:
            words = {label: dict(islice(why.words[label].items(), n_words)) for label in why.tags}
            yield Explained(id, replace(why, words=words))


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
