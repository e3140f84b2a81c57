"""The tutorial that goes from a clone to the paper's verdicts."""

import os
import re
import shlex
from pathlib import Path

import pytest
from support.command import ROOT
from support.workflow import launch, read_rows, scheduled

PAGE = (ROOT / "docs/reproduce.md").read_text("utf-8")


def test_its_commands():
    if not (mirror := os.environ.get("CFLDA_DATA_MIRROR")):
        pytest.skip("set CFLDA_DATA_MIRROR to a folder with the data files")

    def run(line, *more):
        return launch(Path.cwd(), *shlex.split(line), *more, CFLDA_DATA_MIRROR=mirror)

    small, again, whole = re.findall(r"^\./run (.*)", PAGE, re.M)
    assert "results/small/report/index.html" in run(small)
    for name in re.findall(r"`(results/small/\S+)`", PAGE):
        assert Path(name).is_file()
    verdicts = str(read_rows("results/small/report/tables/verdicts.csv"))
    assert "The weight helps L-LDA" in verdicts
    assert "Not shown" in verdicts
    assert "Nothing to be done" in run(again)
    assert len({dataset for _, dataset in scheduled(run(whole, "-n"))[1]}) == 6
