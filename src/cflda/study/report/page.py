"""The Markdown report as one HTML page that needs no other file."""

import base64
import re
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment
from markdown_it import MarkdownIt
from markdown_it.token import Token

from cflda.study.report.wording import MARKS


def page(title: str, markdown: str, folder: Path) -> str:
    """Render `markdown`, embedding the figures that it names from `folder`."""
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(markdown)
    contents = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            text = "".join(child.content for child in tokens[index + 1].children or ())
            token.attrSet("id", anchor := _anchor(text))
            if token.tag == "h2":
                contents.append((anchor, text))
        for child in token.children or ():
            _cut_loose(child, folder)
    body = parser.renderer.render(tokens, parser.options, {})
    body = body.replace("<table>", '<div class="scroll"><table>')
    body = body.replace("</table>", "</table></div>")
    for verdict, mark in MARKS.items():
        body = body.replace(f"<strong>{mark}", f'<strong class="{verdict.name.lower()}">{mark}')
    source = files(__package__).joinpath("templates", "page.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, keep_trailing_newline=True).from_string(source)
    return template.render(title=title, contents=contents, body=body)


def _anchor(heading: str) -> str:
    """The id that GitHub gives a heading, so that one link works in both forms."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _cut_loose(token: Token, folder: Path) -> None:
    """Embed a figure, and drop a link into the repository: the page may be anywhere."""
    if token.type == "image" and (figure := folder / str(token.attrs["src"])).is_file():
        drawing = base64.b64encode(figure.read_bytes().replace(b"\r\n", b"\n")).decode()
        token.attrSet("src", f"data:image/svg+xml;base64,{drawing}")
    elif token.type == "link_open" and str(token.attrs["href"]).startswith("../"):
        del token.attrs["href"]
