"""The Python and console examples of the last release's manual run unchanged."""

import shutil
import subprocess

import pytest
from support.command import ROOT
from support.encoders import needs_encoder
from support.pages import BLOCK, run_page

import cflda

RELEASE = "b67f505"
PAGES = [
    *(pytest.param(page, marks=needs_encoder) for page in ("README.md", "docs/guide.md")),
    *("docs/api.md", "docs/formats.md", "docs/how-to/python.md", "docs/how-to/train.md"),
]


@pytest.mark.parametrize("page", PAGES)
def test_the_releases_examples(page):
    shown = subprocess.run(["git", "show", f"{RELEASE}:{page}"], cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip(f"git has no commit {RELEASE}")
    assert BLOCK.search(shown.stdout.decode())
    shutil.copytree(ROOT / "examples", "examples")
    names = {name: getattr(cflda, name) for name in cflda.__all__}  # as docstrings have them
    run_page(shown.stdout.decode(), page, names, unshown="Note: |Held out [a-z]")
