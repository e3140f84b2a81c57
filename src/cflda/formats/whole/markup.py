"""The visible text of HTML and of Markdown, with a blank line between paragraphs."""

import re
from collections.abc import Iterator
from typing import Any

_UNSEEN = {"head", "iframe", "noembed", "noframes", "script", "style", "svg", "template", "title"}
_BLOCKS = (
    *("address", "article", "aside", "blockquote", "caption", "center", "details", "div", "dl"),
    *("fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("header", "hr", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "ul"),
)
# Control codes that stand for the breaks until the spaces are collapsed. HTML allows none of them.
_PARAGRAPH, _LINE, _BR = "\x01", "\x02", "\x03"
_AROUND = {
    **dict.fromkeys(_BLOCKS, _PARAGRAPH),
    **dict.fromkeys(("dd", "dt", "li", "option", "tr"), _LINE),
    **dict.fromkeys(("button", "img", "td", "th"), " "),
}
_BREAKS = re.compile(f" ?[{_PARAGRAPH}{_LINE}{_BR}][ {_PARAGRAPH}{_LINE}{_BR}]*")
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# Soft hyphens would cut words in two, and mailers pad their previews with the others.
_INVISIBLE = re.compile("[\xad\u034f\ufeff]")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n[\w-]+ *[:=].*?\n\1 *$", re.DOTALL | re.MULTILINE)


def html_text(html: str | bytes) -> str:
    """What a browser would show, after the title. Bytes are in the encoding that they declare."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html, encoding=True)
    title = page.css_first("head > title")
    marked = (title.text() if title else "") + _PARAGRAPH + "".join(_pieces(page.root))
    collapsed = " ".join(_INVISIBLE.sub("", marked).split())
    return _BREAKS.sub(_line_ends, collapsed).strip()


def markdown_text(markdown: str) -> str:
    """The text as it is rendered. Front matter isn't shown, and often holds the labels."""
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return html_text(renderer.render(_FRONT_MATTER.sub("", markdown)))


def _pieces(root: Any) -> Iterator[str]:
    """The texts and the breaks in their order. Pages can nest too deeply for recursion."""
    waiting: list[tuple[Any, bool]] = [(root, False)]
    while waiting:
        node, keeps_lines = waiting.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            yield node.text_content.replace("\n", _BR if keeps_lines else " ")
        elif node.tag == "br":
            yield _BR
        elif node.is_element_node and _is_shown(node):
            yield (around := _AROUND.get(node.tag, ""))
            keeps_lines |= node.tag == "pre"
            inner = [*node.iter(include_text=True), around]
            waiting.extend((child, keeps_lines) for child in reversed(inner))


def _is_shown(element: Any) -> bool:
    attributes = element.attributes
    is_hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style") or "")
    # A page that a script reveals hides all of itself at first.
    return element.tag in ("html", "body") or not (is_hidden or element.tag in _UNSEEN)


def _line_ends(breaks: re.Match[str]) -> str:
    return "\n\n" if _PARAGRAPH in breaks[0] or breaks[0].count(_BR) > 1 else "\n"
