"""Explanations for a terminal, for scripts and as a page."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from rich.text import Text

from cflda.cli.output.messages import rounded
from cflda.escaping import terminal_text
from cflda.tagging.explanation import Explanation, Span, Withheld

COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
# A terminal has no faint highlight, so weaker words stay plain.
LEAST_COLOURED, LEAST_BOLD = 0.15, 0.5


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


def shortened(why: Explanation, n_words: int) -> Explanation:
    """With so many words for each label, and half as many against it."""

    def first(lists: dict[str, dict[str, float]], n: int) -> dict[str, dict[str, float]]:
        return {label: dict(islice(words.items(), n)) for label, words in lists.items()}

    return replace(
        why, words=first(why.words, n_words), against=first(why.against, -(-n_words // 2))
    )


def as_json_object(why: Explanation) -> dict[str, object]:
    return {
        "labels": list(why.tags),
        "scores": rounded(why.tags),
        "words": {label: rounded(words) for label, words in why.words.items()},
        "against": {label: rounded(words) for label, words in why.against.items()},
        "withheld": {label: denial._asdict() for label, denial in why.withheld.items()},
        "spans": [span._asdict() | rounded({"strength": span.strength}) for span in why.spans],
    }


def as_terminal_text(why: Explanation, remarks: Mapping[str, str] | None = None) -> Text:
    """The text in its labels' colours, and a line for each label, after any remark on it."""
    colours = {label: COLOURS[rank % len(COLOURS)] for rank, label in enumerate(why.tags)}
    text = Text()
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
    for label, score in (
        why.tags | {name: own.score for name, own in why.withheld.items()}
    ).items():
        remark = "not " if label in why.withheld else (remarks or {}).get(label, "")
        text.append(f"  > {remark}").append(terminal_text(label), f"bold {colours.get(label, '')}")
        cause = f" ({denial(why.withheld[label])})" if label in why.withheld else ""
        words = ", ".join(why.words[label]) or "no word speaks for it"
        text.append(f" {score:.2f}{cause}: {terminal_text(words)}")
        if against := why.against.get(label):
            text.append(f"; against: {terminal_text(', '.join(against))}", "dim")
        text.append("\n")
    return text


def denial(withheld: Withheld) -> str:
    """Why a label wasn't given, in a few words."""
    return "others are better" if withheld.threshold is None else f"needs {withheld.threshold:.2f}"


def write_page(stream: TextIO, name: str, data: list[str], **contents: object) -> None:
    """Write a page that needs no script and no other file, one document at a time."""
    source = ", ".join("standard input" if name == "-" else Path(name).name for name in data)
    helpers = {"pieces": pieces, "denial": denial, "source": source}
    stream.writelines(_environment().get_template(name).generate(contents | helpers))


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("cflda.cli.output", "templates"),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _visible(value: object) -> object:
    """Spell out the control characters that a browser would hide, but keep the layout."""
    if not isinstance(value, str) or isinstance(value, Markup) or value.isprintable():
        return value
    lines = value.replace("\r\n", "\n").replace("\t", "    ").split("\n")
    return "\n".join(map(terminal_text, lines))
