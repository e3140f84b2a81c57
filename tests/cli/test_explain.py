import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support.command import NEW_TICKETS, cflda, read_sample, refusal, write_jsonl

from cflda import Tagger

SCRIPT = '"><script>alert(1)</script>'
CODES = "\x1b]0;title\x07\x9b2J\u202e[red]"


class Page(HTMLParser):
    """A page's elements, each with its attributes and all the text within it."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "content": "", **dict(attributes)})
        if tag != "meta":
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag

    def handle_data(self, data):
        for element in self.open:
            element["content"] += data

    def having(self, key, value):
        return [element for element in self.elements if element.get(key) == value]


def odd_model(odd):
    """A model and a file with `odd` in a label, an id and a text."""
    Tagger("l-lda", random_state=0).fit(["alert title", "calm"], [[f"x{odd}"], ["y"]]).save("m")
    return write_jsonl(Path("d.jsonl"), [{"id": odd, "text": f"alert {odd}", "labels": [odd]}])


def test_explain_agrees_with_predict_and_points_into_the_text(model):
    records = cflda("explain", model, NEW_TICKETS, "--json", "--words", 3).records
    predicted = cflda("predict", model, NEW_TICKETS).records
    assert [record["scores"] for record in records] == [record["scores"] for record in predicted]
    first, text = records[0], read_sample(NEW_TICKETS)[0][0]
    assert len(first["words"]["delivery"]) == 3
    assert "parcel" in first["words"]["delivery"]
    assert "parcel" in [text[span["start"] : span["end"]] for span in first["spans"]]


def test_the_terminal_shows_the_text_and_the_words(model):
    out = cflda("explain", model, NEW_TICKETS, "--id", "N1").out
    assert out.startswith(f"N1\n  {read_sample(NEW_TICKETS)[0][0]}\n")
    assert re.search(r"> delivery 0\.\d\d: .*parcel", out)
    assert "no label" in cflda("explain", model, NEW_TICKETS, "--threshold", 1).out


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("--limit 2", ["N1", "N2"]),
        ("--id N5 --id N2", ["N2", "N5"]),
        ("--id N5 --id N4 --id N2 --limit 2", ["N2", "N4"]),
    ],
)
def test_documents_can_be_chosen(model, options, ids):
    records = cflda("explain", model, NEW_TICKETS, "--json", *options.split()).records
    assert [record["id"] for record in records] == ids


def test_a_missing_id_is_an_error(model):
    assert "N9" in refusal("explain", model, NEW_TICKETS, "--id", "N9")


def test_the_page_holds_each_text_with_highlights_and_needs_no_other_file(model):
    cflda("explain", model, NEW_TICKETS, "--html", "why.html")
    page = Page("why.html")
    assert [p["content"] for p in page.having("class", "text")] == read_sample(NEW_TICKETS)[0]
    assert "parcel" in [mark["content"] for mark in page.having("title", "delivery")]
    assert not re.search(r"src=|href=|url\(|@import", Path("why.html").read_text())


def test_markup_stays_text_in_the_page():
    cflda("explain", "m", odd_model(SCRIPT), "--top-k", 2, "--html", "why.html")
    page = Page("why.html")
    assert not page.having("tag", "script")
    assert page.having("tag", "h3")[0]["content"] == SCRIPT
    assert page.having("class", "text")[0]["content"] == f"alert {SCRIPT}"
    assert page.having("tag", "b")[0]["content"] == f"x{SCRIPT}"
    assert page.having("tag", "mark")[0]["title"] == f"x{SCRIPT}"


@pytest.mark.parametrize(
    "line",
    [
        "info d.jsonl",
        "info d.jsonl --json",
        "predict m d.jsonl --top-k 2",
        "predict m d.jsonl --top-k 2 --csv",
        "evaluate m d.jsonl",
        "explain m d.jsonl --top-k 2",
        "explain m d.jsonl --top-k 2 --html -",
        "topics m",
    ],
)
def test_escape_codes_never_reach_the_terminal(line):
    odd_model(CODES)
    outcome = cflda(*line.split(), terminal=True)
    assert "[red]" in outcome.out
    assert not re.search("\x1b]|[\x07\x9b\u202e]", outcome.out + outcome.err)


def test_escape_codes_never_reach_an_error():
    assert "\x1b" not in refusal("info", f"{CODES}.csv")
