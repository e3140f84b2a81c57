"""HTML in a table's cells."""

import csv
import json
from pathlib import Path

import pytest
from support.command import cflda
from support.corpus_files import CASES, rows, sizes
from support.document_files import read_files

from cflda import Tagger, load_corpus


def as_read(cell, **options):
    [(text, _)] = rows(json.dumps({"text": cell, "labels": ["a"]}), **options)
    return text


def test_a_helpdesks_export_reads_as_its_own_plain_text():
    tickets = json.loads((path := CASES / "helpdesk-html.json").read_text())
    assert sizes(path) == (8, 3, 1.25)
    assert load_corpus(path).texts == [f"Web form\n{one['description_text']}" for one in tickets]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<p>Why is <code>a &lt; b</code>?</p>\n<pre>&lt;div&gt;</pre>", "Why is a < b?\n\n<div>"),
        ("<p>if a < b</p>", "if a < b"),
        ("<!DOCTYPE html><html><head><style>p {}</style></head><body>Hi</body></html>", "Hi"),
        ("<P CLASS=MsoNormal>Hi<o:p></o:p></P>", "Hi"),
        ("<p>&nbsp;</p>", ""),
        ('<div dir="ltr"><p>cut sho', "cut sho"),
        ("Good.<br /><br />Is it &quot;new&quot;?", 'Good.\n\nIs it "new"?'),
        ("Hi<div>from <me@example.org></div>", "Hi\n\nfrom <me@example.org>"),
        ("Hi<br>if a<b then `<p>` in List<T>", "Hi\nif a<b then `<p>` in List<T>"),
        ("A<br>\r\nB\r\nC\r\n\r\nmy <style> is lost", "A\nB\nC\n\nmy <style> is lost"),
        ("<b>Late</b>, says <me@example.org>", "Late, says <me@example.org>"),
        ('It is <b>late</b>, see <a href="x?y">this</a>', "It is late, see this"),
    ],
)
def test_html_is_read_as_its_visible_text(cell, expected):
    assert as_read(cell) == expected
    assert as_read(cell, keep_html=True) == cell


@pytest.mark.parametrize(
    "cell",
    [
        "a < b  and c > d",
        "if a<b and c>d",
        "x<i>y",
        "I <3 it &amp; <me@example.org>",
        "<unk> and <URL>",
        "Why is List<String> no List<Object>?",
        'How do I centre <div class="a">this</div> in a page?',
        "Why does <b>this</b> not show in bold?",
        "<div> won't centre",
        "<p>Hi</p> shows nothing. Why?",
        "Use <br> or `<p>` here",
        "Use `<b>x</b>` for bold",
        'print("<p>a</p>") fails',
        "This fails:\n<ul><li>a<br>b</li></ul>",
        "<!-- Describe it -->\n<b>Steps</b>\n```\n<div>a</div>\n```\n<br>",
        "<script>alert(1)</script>",
    ],
)
def test_code_and_signs_stay(cell):
    assert as_read(cell) == cell


def test_a_frame_is_a_table_but_a_string_is_taken_as_it_is(model):
    tagger, html = Tagger.load(model), '<p class="invoice charged">late parcel</p>'
    as_written = tagger.tag(["p class invoice charged late parcel p"], top_k=6)
    visible = tagger.tag(["late parcel"], top_k=6)
    assert tagger.tag([html], top_k=6) == as_written != visible
    for frame in ({"text": [html]}, {"id": [1], "text": [html]}):
        assert tagger.tag(frame, top_k=6) == visible


def test_a_picked_text_is_not_read_as_html_twice(model):
    Path("pool.csv").write_text("text\n<pre>&lt;p&gt;late&lt;/p&gt;</pre>\n")
    cflda("pick", model, "pool.csv", "-o", "picks.csv")
    header, row = csv.reader(Path("picks.csv").read_text("utf-8-sig").splitlines())
    with Path("picks.csv").open("w") as file:
        csv.writer(file).writerows([header, [*row[:2], "app", ""]])
    assert [text for _, _, text in read_files("picks.csv")] == ["<p>late</p>"]
