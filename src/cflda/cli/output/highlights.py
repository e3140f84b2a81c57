"""Texts cut at their highlights, and the page that shows them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from cflda.escaping import terminal_text
from cflda.tagging.explanation import Explanation, Span


class Explained(NamedTuple):
    """A document's id and its explanation."""

    id: str | int
    explanation: Explanation


def pieces(explanation: Explanation) -> Iterator[tuple[str, Span | None]]:
    """Cut the whole text into stretches, each with its span if it has one."""
    text, position = explanation.text or "", 0
    for span in explanation.spans:
        yield text[position : span.start], None
        yield text[span.start : span.end], span
        position = span.end
    yield text[position:], None


def write_page(stream: TextIO, documents: Iterable[Explained], model: str, data: list[str]) -> None:
    """Write a page that needs no script and no other file, one document at a time."""
    environment = Environment(
        loader=PackageLoader("cflda.cli.output", "templates"),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    source = ", ".join("standard input" if name == "-" else Path(name).name for name in data)
    template = environment.get_template("explain.html")
    stream.writelines(
        template.generate(documents=documents, pieces=pieces, model=model, source=source)
    )


def _visible(value: object) -> object:
    """Spell out the control characters that a browser would hide, but keep the layout."""
    if not isinstance(value, str) or value.isprintable():
        return value
    lines = value.replace("\r\n", "\n").replace("\t", "    ").split("\n")
    return "\n".join(map(terminal_text, lines))
