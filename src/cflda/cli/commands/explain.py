"""`cflda explain`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, islice
from typing import NamedTuple

from rich.text import Text

from cflda.cli.inputs import watched_file
from cflda.cli.options import Reading, Rule
from cflda.cli.output.files import Kind, Outputs
from cflda.cli.output.highlights import Explained, as_json_object, as_terminal_text
from cflda.cli.output.messages import json_line, say
from cflda.cli.output.terminal import OutputConsole
from cflda.escaping import terminal_text
from cflda.tagging.display.pages import is_page, shortened, write_page
from cflda.tagging.tagger import Tagged, Tagger

PAGE = Kind("a page of explanations", lambda path: is_page(path, "Tags for "))


class Selection(NamedTuple):
    """Which documents to explain, with how many words a label, and which labels besides."""

    ids: list[str]
    limit: int | None
    words: int
    why_not: list[str]


def show_explanations(
    model_path: str,
    data: list[str],
    selection: Selection,
    rule: Rule,
    reading: Reading,
    jobs: int | None,
    encoder: str | None,
    *,
    html: str | None,
    as_json: bool,
    force: bool,
) -> None:
    """Explain the chosen documents in the terminal, as JSON Lines or as a page."""
    outputs = Outputs([model_path, *data, *reading.files, encoder], force=force)
    output = outputs.claim("-" if html is None else html, PAGE)
    tagger = Tagger.load(model_path, n_jobs=jobs or -1, encoder=encoder)
    with (
        output.open() as stream,
        watched_file(data, reading, "Tagging", show_progress=not stream.isatty()) as file,
    ):
        rest = tagger.stream(
            file,
            explain=True,
            ids=selection.ids,
            limit=selection.limit,
            why_not=selection.why_not,
            **asdict(rule),
        )
        # A file that can't be read stops the command before the page begins.
        explained = _shortened(chain(list(islice(rest, 1)), rest), selection.words)
        if html is not None:
            write_page(stream, "explain.html", data, documents=explained, model=tagger.name)
        elif as_json:
            stream.writelines(
                json_line({"id": item.id} | as_json_object(item.explanation)) + "\n"
                for item in explained
            )
        else:
            console = OutputConsole()
            for item in explained:
                console.print(_as_text(item))
    if output.name != "-":
        say(f"Wrote {output.name}.")


def _shortened(stream: Iterable[Tagged], n_words: int) -> Iterator[Explained]:
    return (Explained(id, shortened(why, n_words)) for id, _, why in stream if why is not None)


def _as_text(item: Explained) -> Text:
    text = Text().append(terminal_text(str(item.id)), "bold").append("\n")
    text.append_text(as_terminal_text(item.explanation))
    if not item.explanation.tags:
        text.append("  > no label; --top-k 1 explains the nearest\n", "dim")
    return text
