"""The Python and console examples of the first release's manual run unchanged."""

import shutil
import subprocess

import pytest
from support.command import ROOT
from support.pages import BLOCK, run_page

RELEASE = "f8b98f0"


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/formats.md", "docs/guide.md"])
def test_the_releases_examples(page):
    shown = subprocess.run(["git", "show", f"{RELEASE}:{page}"], cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip(f"git has no commit {RELEASE}")
    assert BLOCK.search(shown.stdout.decode())
    shutil.copytree(ROOT / "examples", "examples")
    run_page(shown.stdout.decode(), page, {}, unshown=r"Note: |On \d+ held-out documents: ")
