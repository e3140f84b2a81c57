"""Filling in the templates. All that comes from users is escaped."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from os import SEEK_END
from pathlib import Path
from typing import NamedTuple, TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cflda.escaping import terminal_text
from cflda.formats.notes import counted
from cflda.tagging.display.notebook import Shown
from cflda.tagging.explanation import Explanation, Span, Withheld
from cflda.tagging.review import Disagreement, Review

WORDS = 6  # for each label


class Item(NamedTuple):
    """One document of a review."""

    heading: str
    explanation: Explanation
    remarks: dict[str, str]  # on each label in question


def write_page(stream: TextIO, name: str, data: list[str], **contents: object) -> None:
    """Write a page that needs no script and no other file, one document at a time."""
    source = ", ".join("standard input" if name == "-" else Path(name).name for name in data)
    stream.writelines(_environment().get_template(name).generate(contents, source=source))


def is_page(path: Path, title: str) -> bool:
    """Whether `write_page` wrote this file, with a title that starts so."""
    with path.open("rb") as file:
        start = file.read(2**16).decode(errors="replace")
        file.seek(0, SEEK_END)
        file.seek(max(file.tell() - 100, 0))
        is_whole = file.read().endswith(b"</main>\n</body>\n</html>\n")
    heading = f'<body class="cflda">\n<header>\n<h1>{title}'
    return is_whole and start.lstrip().startswith("<!doctype html>\n") and heading in start


def cell(result: Shown) -> str:
    """A part of a page, whose style reaches nothing around it."""
    kind = next(own for own in type(result).__mro__ if Shown in own.__bases__).__name__
    return _environment().get_template("cell.html").render(kind=kind, result=result)


def pieces(explanation: Explanation) -> Iterator[tuple[str, Span | None]]:
    """Cut the whole text into stretches, each with its span if it has one."""
    text, position = explanation.text or "", 0
    for span in explanation.spans:
        yield text[position : span.start], None
        yield text[span.start : span.end], span
        position = span.end
    yield text[position:], None


def shortened(why: Explanation, n_words: int = WORDS) -> Explanation:
    """With so many words for each label, and half as many against it."""

    def first(lists: dict[str, dict[str, float]], n: int) -> dict[str, dict[str, float]]:
        return {label: dict(islice(words.items(), n)) for label, words in lists.items()}

    return replace(
        why, words=first(why.words, n_words), against=first(why.against, -(-n_words // 2))
    )


def denial(withheld: Withheld) -> str:
    """Why a label wasn't given, in a few words."""
    return "others are better" if withheld.threshold is None else f"needs {withheld.threshold:.2f}"


def sections(review: Review) -> Iterator[tuple[str, str, list[Item]]]:
    """Each one's title, a remark and its documents."""
    if review.new_documents:
        among = f"Among {counted(review.new_documents, 'document')} that the model hasn't seen."
        yield "The surest mistakes", among, [_item(str(each.id), each) for each in review.mistakes]
    pairs = [
        _item(
            f"{label} taken for {given}: {counted(count, 'document')}, such as {example.id}",
            example,
        )
        for label, given, count, example in review.confusions
    ]
    yield "Labels that are confused", "The commonest pairs, each with its surest case.", pairs
    if review.training_documents:
        among = (
            f"Among {counted(review.training_documents, 'training document')}, by held-out scores."
        )
        items = [_item(str(each.id), each) for each in review.suspects]
        yield "Labels that look wrong or missing", among, items


def _item(heading: str, found: Disagreement) -> Item:
    assert found.explanation
    remarks = dict.fromkeys(found.doubted, "only in the data")
    remarks |= dict.fromkeys(found.lacking, "only from the model")
    labelled = f"labelled {', '.join(found.labels)}" if found.labels else "with no label"
    return Item(f"{heading} ({labelled})", shortened(found.explanation), remarks)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("cflda.tagging.display", "templates"),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    helpers = (pieces, denial, shortened, sections, counted)
    environment.globals |= {helper.__name__: helper for helper in helpers}
    return environment


def _visible(value: object) -> object:
    """Spell out the control characters that a browser would hide, but keep the layout."""
    if not isinstance(value, str) or isinstance(value, Markup) or value.isprintable():
        return value
    lines = value.replace("\r\n", "\n").replace("\t", "    ").split("\n")
    return "\n".join(map(terminal_text, lines))
