"""The examples in README.md, docs/ and --help run, and print what they show.

`python`, `pycon` and `console` blocks run, unless `<!-- not run -->` is on the line above.
The pages leave out the command's notes.
"""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from support.command import ROOT, cflda

import cflda as library
from cflda.cli.app import app

BLOCK = re.compile(r"(?<!<!-- not run -->\n)^```(python|pycon|console)\n(.*?)^```$", re.M | re.S)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
VERBS = typer.main.get_command(app).commands
DECIMAL = r"-?\d+\.\d+"
# A sampler's scores may differ a little between processors.
TOLERANCE = 0.02


def run_line(line):
    line, _, source = line.partition(" < ")
    stdin = Path(source).read_bytes() if source else b""
    return cflda(*shlex.split(line, comments=True)[1:], stdin=stdin)


def shows(shown, printed):
    """Whether the output matches, where "..." stands for anything."""
    parts = re.split(rf"(\s*\.\.\.\s*|{DECIMAL})", " ".join(shown.split()))
    pattern = "".join(
        re.escape(part) if number % 2 == 0 else ".*?" if "..." in part else f"({DECIMAL})"
        for number, part in enumerate(parts)
    )
    found = re.fullmatch(pattern, " ".join(printed.split()))
    wanted = pytest.approx([float(n) for n in re.findall(DECIMAL, shown)], abs=TOLERANCE)
    return bool(found) and list(map(float, found.groups())) == wanted


def run_console(block):
    for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
        line, _, shown = step.partition("\n")
        if line.startswith("cflda "):
            outcome = run_line(line)
            printed = re.sub(r"(?m)^Note: .*\n", "", outcome.err) + outcome.out
            assert not shown.strip() or shows(shown, printed), f"$ {line}\n{printed}"


def run_doctest(block, names, source):
    test = doctest.DocTestParser().get_doctest(block, {}, source, None, 0)
    test.globs = names
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test, clear_globs=False).failed == 0


def test_the_matcher_can_fail():
    assert shows("app 0.50: ... error", "app  0.51: crash, error")
    assert not shows("app 0.50: ... error", "app 0.60: crash, error")
    assert not shows("app 0.50: ... error", "app 0.50: crash")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_a_pages_examples(page):
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, block in BLOCK.findall(page.read_text()):
        if language == "console":
            run_console(block)
        elif language == "pycon":
            run_doctest(block, names, page.name)
        else:
            exec(compile(block, page.name, "exec"), names)


def test_the_taggers_own_example():
    run_doctest(inspect.getdoc(library.Tagger), {"Tagger": library.Tagger}, "Tagger")


@pytest.mark.parametrize("verb", VERBS)
def test_the_examples_in_help(verb, model):
    pytest.importorskip("matplotlib")
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    shutil.copy(model, "tickets.cflda")
    for line in cflda(verb, "--help").out.split("Examples:\n")[1].splitlines():
        run_line(line.strip() + " --splits 1" * (verb == "compare"))


def test_the_docs_name_every_option():
    guide = "".join((ROOT / "docs" / name).read_text() for name in ("guide.md", "formats.md"))
    options = [param.opts for verb in VERBS.values() for param in verb.params]
    assert not [o for o in options if o[-1].startswith("--") and f"`{o[-1]}" not in guide]


def test_the_api_page_names_every_export_and_parameter():
    page = (ROOT / "docs" / "api.md").read_text()
    params = {p for name in library.MODEL_NAMES for p in library.make_model(name).get_params(False)}
    wanted = [*library.__all__, *library.MODEL_NAMES, *params]
    assert not [name for name in wanted if not re.search(rf"`{name}\b", page)]
