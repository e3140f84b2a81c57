"""`cflda explain`."""

from dataclasses import asdict
from itertools import chain, islice

from rich.text import Text

from cflda.cli.inputs import load_tagger, outputs_of, watched_file
from cflda.cli.output.files import Kind
from cflda.cli.output.highlights import as_terminal_text
from cflda.cli.output.messages import say
from cflda.cli.output.terminal import OutputConsole
from cflda.cli.verbs import Explain
from cflda.display.as_json import json_line
from cflda.display.pages import is_page, write_page
from cflda.escaping import terminal_text
from cflda.tagging.explanation import Explanation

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
        tagged = tagger.stream(
            file,
            explain=True,
            ids=options.ids or [],
            limit=options.limit,
            why_not=options.why_not or [],
            passages=options.passages,
            **asdict(options.cutoff),
        )
        rest = ((id, why.shortened(options.words)) for id, _, why in tagged if why is not None)
        # A file that can't be read stops the command before the page begins.
        explained = chain(list(islice(rest, 1)), rest)
        if options.html is not None:
            write_page(stream, "explain.html", options.data, documents=explained, model=tagger.name)
        elif options.json:
            stream.writelines(json_line({"id": id} | why.to_json()) + "\n" for id, why in explained)
        else:
            console = OutputConsole()
            for id, why in explained:
                console.print(_as_text(id, why))
    if output.name != "-":
        say(f"Wrote {output.name}.")


def _as_text(id: str | int, why: Explanation) -> Text:
    text = Text().append(terminal_text(str(id)), "bold").append("\n")
    text.append_text(as_terminal_text(why))
    if not why.tags and not why.passages:
        text.append("  > no label; --top-k 1 explains the nearest\n", "dim")
    return text
