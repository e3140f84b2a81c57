"""`cflda explain`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, islice

from rich.text import Text

from cflda.cli.inputs import load_tagger, outputs_of, watched_file
from cflda.cli.output.files import Kind
from cflda.cli.output.highlights import Explained, as_terminal_text
from cflda.cli.output.messages import say
from cflda.cli.output.terminal import OutputConsole
from cflda.cli.verbs import Explain
from cflda.display.as_json import json_line
from cflda.display.pages import is_page, write_page
from cflda.escaping import terminal_text
from cflda.tagging.tagger import Tagged

PAGE = Kind("a page of explanations", lambda path: is_page(path, "Tags for "))


def run(options: Explain) -> None:
    """Explain the chosen documents in the terminal, as JSON Lines or as a page."""
    output = outputs_of(options).claim("-" if options.html is None else options.html, PAGE)
    tagger = load_tagger(options.model)
    with (
        output.open() as stream,
        watched_file(
            options.data, options.reading, "Tagging", show_progress=not stream.isatty()
        ) as file,
    ):
        rest = tagger.stream(
            file,
            explain=True,
            ids=options.ids or [],
            limit=options.limit,
            why_not=options.why_not or [],
            **asdict(options.cutoff),
        )
        # A file that can't be read stops the command before the page begins.
        explained = _shortened(chain(list(islice(rest, 1)), rest), options.words)
        if options.html is not None:
            write_page(stream, "explain.html", options.data, documents=explained, model=tagger.name)
        elif options.json:
            stream.writelines(
                json_line({"id": item.id} | item.explanation.to_json()) + "\n" for item in explained
            )
        else:
            console = OutputConsole()
            for item in explained:
                console.print(_as_text(item))
    if output.name != "-":
        say(f"Wrote {output.name}.")


def _shortened(stream: Iterable[Tagged], n_words: int) -> Iterator[Explained]:
    return (Explained(id, why.shortened(n_words)) for id, _, why in stream if why is not None)


def _as_text(item: Explained) -> Text:
    text = Text().append(terminal_text(str(item.id)), "bold").append("\n")
    text.append_text(as_terminal_text(item.explanation))
    if not item.explanation.tags:
        text.append("  > no label; --top-k 1 explains the nearest\n", "dim")
    return text
