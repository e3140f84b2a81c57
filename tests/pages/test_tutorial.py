"""docs/guide.md, as a reader goes through it."""

import csv
import json
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support.browser import check_layout
from support.command import ROOT, cflda
from support.encoders import needs_encoder
from support.labelling import TRUTH, labelling
from support.service import as_a_command

expect = pytest.importorskip("playwright.sync_api").expect
GUIDE = (ROOT / "docs/guide.md").read_text("utf-8")


@needs_encoder
def test_three_commands_lead_to_a_served_tagger(visit):
    shutil.copytree(ROOT / "examples", "examples")
    discover, label, serve = map(shlex.split, re.findall(r"^cflda (.*)", GUIDE, re.M))
    cflda(*discover)
    assert visit(Path("map.html").resolve().as_uri()).locator("circle").count() == len(TRUTH)

    # The reader names each category after what its examples are about.
    with Path("categories.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    for row in rows:
        [(row[0], _)] = Counter(TRUTH[text][0] for text in row[3:6]).most_common(1)
    with Path("categories.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])

    with labelling(*label[2:-2], pool=label[1], work=label[-1]) as server:
        server.settle()
        page = visit(server.address)
        for n_answers in range(40):
            expect(page.locator("#counts")).to_contain_text(re.compile(f"^{n_answers} answer"))
            page.keyboard.press("l")
            page.keyboard.type(TRUTH[page.locator("#text").text_content()][0])
            page.keyboard.press("Enter")
        expect(page.locator("#score")).to_contain_text("Its accuracy is")
        check_layout(page, "tutorial")
        page.keyboard.press("m")
        expect(page.locator("#saved")).to_contain_text("Saved tickets.cflda")

    [(route, body)] = re.findall(r"^curl localhost:8000(\S+) -d '(.*)'", GUIDE, re.M)
    with as_a_command(serve[1]) as service:
        assert service.results(route, **json.loads(body))[0]["labels"] == ["delivery"]
