"""Sphinx's settings. The site's source is the whole project, so the pages' own links work in it."""

import posixpath
import re
import shutil
from pathlib import Path

from pygments.lexers import JsonLexer, TextLexer

CONTENTS = Path(__file__).with_name("README.md")

project = html_title = "cflda"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["*.md", "docs/**.md", "*/README.md"]
exclude_patterns = [".*", "build", "results"]
myst_heading_anchors = 4
html_theme = "furo"
html_show_copyright = False


def setup(app):
    app.add_lexer("jsonl", JsonLexer)
    for language in ("csv", "arff", "svmlight"):
        app.add_lexer(language, TextLexer)
    app.connect("source-read", _add_menu)
    app.connect("build-finished", _add_front_page)


def _add_menu(app, name, source):
    """The menu has the headings and the first links of the manual's contents page."""
    if name != root_doc:
        return
    sections = [("", "[Contents](README.md)")]
    sections += re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", CONTENTS.read_text("utf-8"), re.M | re.S)
    for title, text in sections:
        links = re.findall(r"^(?:\| )?\[(.+?)\]\((.+?)\.md\)", text, re.M)
        pages = "".join(f"{words} <{posixpath.normpath(f'docs/{to}')}>\n" for words, to in links)
        caption = f":caption: {title}\n" * bool(title)
        source[0] += f"\n```{{toctree}}\n:hidden:\n{caption}\n{pages}```\n"


def _add_front_page(app, error):
    if error is None:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))
