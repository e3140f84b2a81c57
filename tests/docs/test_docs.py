"""The examples in README.md, docs/, --help and help() run, and print what they show.

`python`, `pycon` and `console` blocks run, unless `<!-- not run -->` is on the line above.
Of `sh` blocks, only the script that stands in for a person runs.
The pages leave out the command's notes.
"""

import re
import runpy
import shutil
from pathlib import Path
from textwrap import indent

import pytest
import typer
from support.command import ROOT, cflda
from support.encoders import needs_encoder
from support.pages import BLOCK, PAGES, run_doctest, run_line, run_page, shows

import cflda as library
from cflda.cli.app import app

VERBS = typer.main.get_command(app).commands
EXPORTS = {name: getattr(library, name) for name in library.__all__}


def test_the_matcher_can_fail():
    assert shows("app 0.50: ... error", "app  0.51: crash, error")
    assert not shows("app 0.50: ... error", "app 0.60: crash, error")
    assert not shows("app 0.50: ... error", "app 0.50: crash")


def with_examples():
    for page in PAGES:
        if code := "".join(b for kind, b in BLOCK.findall(page.read_text()) if kind != "sh"):
            yield pytest.param(page, id=page.name, marks=[needs_encoder] * ("minilm" in code))


@pytest.mark.parametrize("page", list(with_examples()))
def test_a_pages_examples(page):
    shutil.copytree(ROOT / "examples", "examples")
    run_page(page.read_text(), page.name, {})
    if page.name == "improve.md":
        said = cflda("info", "train.csv", "--corrections", "corrected.csv").err
        assert "1 changed" in said
    if page.name == "label-studio.md":
        assert indent(Path("config.xml").read_text(), "   ") in page.read_text()


@pytest.mark.parametrize("name", [name for name in EXPORTS if ">>>" in EXPORTS[name].__doc__])
def test_the_examples_in_a_docstring(name):
    shutil.copytree(ROOT / "examples", "examples")
    run_doctest(EXPORTS[name].__doc__, dict(EXPORTS), name)


# These two never return. Tests of their own run them.
@pytest.mark.parametrize("verb", [verb for verb in VERBS if verb not in ("serve", "label")])
def test_the_examples_in_help(verb, model):
    pytest.importorskip("matplotlib")
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    shutil.copy(model, "tickets.cflda")
    for line in cflda(verb, "--help").out.split("Examples:\n")[1].splitlines():
        run_line(line.strip() + " --splits 1" * (verb == "compare" and ".cflda" not in line))


def test_the_docs_name_every_option():
    pages = "commands.md", "formats.md", "deployment.md", "labelling.md", "distilling.md"
    guide = "".join((ROOT / "docs" / name).read_text() for name in pages)
    options = [
        param.opts + param.secondary_opts for verb in VERBS.values() for param in verb.params
    ]
    assert not [o for o in options if o[-1].startswith("--") and f"`{o[-1]}" not in guide]


def test_the_api_page_is_made_from_the_docstrings():
    made = runpy.run_path(str(ROOT / "docs" / "make_api.py"))["page"]()
    assert (ROOT / "docs" / "api.md").read_text("utf-8") == made, "Run python docs/make_api.py."


def test_the_api_page_names_every_export_and_parameter():
    page = (ROOT / "docs" / "api.md").read_text()
    params = {p for name in library.MODEL_NAMES for p in library.make_model(name).get_params(False)}
    wanted = [*library.__all__, *library.MODEL_NAMES, *params]
    assert not [name for name in wanted if not re.search(rf"`{name}\b", page)]


@pytest.mark.parametrize(
    ("term", "page"),
    [
        ("zero-shot", "few-labels.md"),
        ("few-shot", "few-labels.md"),
        ("multilingual", "few-labels.md"),
        ("gpu", "few-labels.md"),
        ("docker", "deployment.md"),
        ("rest api", "deployment.md"),
        ("active learning", "labelling.md"),
        ("clustering", "labelling.md"),
        ("hierarchical", "label-trees.md"),
        ("explainability", "how-to/explain.md"),
        ("pdf", "formats.md"),
    ],
)
def test_a_search_finds_what_people_look_for(term, page):
    assert term in (ROOT / "docs" / page).read_text("utf-8").lower()
