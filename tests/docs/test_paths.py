"""The files that the manual names exist. Building the site checks its links."""

import re

import pytest
from support.command import ROOT
from support.pages import PAGES

FOLDERS = "benchmarks|config|docs|examples|reports|src|tests|workflow|\\.ci"


def missing(text):
    named = re.findall(rf"(?<![\w/.-])((?:{FOLDERS})/[\w./*-]*[\w*])", text)
    return [name for name in named if not any(ROOT.glob(name))]


def test_a_missing_file_is_found():
    assert missing("`tests/gone.py` and ./run test tests/docs, or results/docs/x") == [
        "tests/gone.py"
    ]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "config/README.md"], ids=lambda page: page.name)
def test_the_paths_in_a_page_exist(page):
    assert not missing(page.read_text("utf-8"))


def test_the_modules_on_the_map_exist():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    names = re.findall(r"`([\w/]+(?:\.py|\.yaml|/))`", page)
    folders = ROOT / "src/cflda", ROOT / "tests", ROOT / "config"
    paths = [f"/{path.as_posix()}/" for folder in folders for path in folder.rglob("*")]
    paths += [f"/{path.name}/" for path in ROOT.iterdir()]
    assert not [name for name in names if not any(f"/{name.strip('/')}/" in own for own in paths)]
