"""The Python and console examples of each release's manual run unchanged."""

import shutil
import subprocess

import pytest
from support.command import ROOT
from support.pages import BLOCK, run_page

import cflda

# What later releases also say on standard error.
UNSHOWN = {"f8b98f0": r"Note: |On \d+ held-out documents: ", "4bf1ebe": "Note: "}


@pytest.mark.parametrize("release", UNSHOWN)
@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/formats.md", "docs/guide.md"])
def test_the_releases_examples(page, release):
    shown = subprocess.run(["git", "show", f"{release}:{page}"], cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip(f"git has no commit {release}")
    assert BLOCK.search(shown.stdout.decode())
    shutil.copytree(ROOT / "examples", "examples")
    names = {name: getattr(cflda, name) for name in cflda.__all__}  # as docstrings have them
    unshown = f"{UNSHOWN[release]}|Warning: The model was trained on "
    run_page(shown.stdout.decode(), page, names, unshown)
