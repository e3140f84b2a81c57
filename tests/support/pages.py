"""Running the examples in a page of the manual."""

import doctest
import re
import runpy
import shlex
from pathlib import Path
from unittest import mock

import pytest
from support.command import ROOT, cflda

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?<!<!-- not run -->\n)^```(python|pycon|console|sh)\n(.*?)^```$", re.M | re.S)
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


def run_console(block, unshown):
    for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
        line, _, shown = step.partition("\n")
        if line.startswith("cflda "):
            outcome = run_line(line)
            printed = re.sub(rf"(?m)^({unshown}).*\n", "", outcome.err) + outcome.out
            assert not shown.strip() or shows(shown, printed), f"$ {line}\n{printed}"


def run_doctest(block, names, source):
    test = doctest.DocTestParser().get_doctest(block, {}, source, None, 0)
    test.globs = names
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test, clear_globs=False).failed == 0


def run_page(text, source, names, unshown="Note: "):
    """The page leaves out the lines of standard error that start as `unshown` does."""
    for language, block in BLOCK.findall(text):
        if language == "console":
            run_console(block, unshown)
        elif language == "sh":
            for script, table in re.findall(r"^python (examples/fill_in.py) (.*)", block, re.M):
                with mock.patch("sys.argv", [script, table]):
                    runpy.run_path(script)
        elif language == "pycon":
            run_doctest(block, names, source)
        else:
            exec(compile(block, source, "exec"), names)
