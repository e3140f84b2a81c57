"""The pages that verbs write, in a browser."""

from pathlib import Path

import pytest
from support.browser import ARABIC, MARKUP, WIDTHS, check_layout
from support.command import TICKETS, cflda, read_sample, sample_tagger, write_jsonl

from cflda import Tagger

TEXTS, LABELS = read_sample()
LONG_NAME = "a_label_with_a_name_that_is_far_wider_than_any_phone_could_show_on_one_line"
each_width = pytest.mark.parametrize("width", WIDTHS)


def address(name):
    return Path(name).resolve().as_uri()


def colours_by_label(page):
    pairs = page.locator("li[style]").evaluate_all(
        "all => all.map(li => [li.firstChild.textContent, getComputedStyle(li).borderLeftColor])"
    )
    return {tuple(pair) for pair in pairs}


@each_width
def test_explanations(visit, width):
    names = [MARKUP, LONG_NAME, "توصيل", *"defghijkl"]
    texts = [f"{MARKUP} markup", "a wide name", ARABIC, *(f"word{name} here" for name in names[3:])]
    Tagger("svm", random_state=0).fit(texts * 3, [[name] for name in names] * 3).save("m")
    data = write_jsonl(Path("d.jsonl"), [{"id": MARKUP, "text": text} for text in texts[:3]])
    cflda("explain", "m", data, "--top-k", "12", "--html", "why.html")
    page = visit(address("why.html"), width)
    check_layout(page, "explain")
    assert page.locator(".text").all_text_contents() == texts[:3]
    # Each label has one colour in all documents, and no other label has it.
    pairs = colours_by_label(page)
    assert {label for label, _ in pairs} == set(names)
    assert len(pairs) == len({colour for _, colour in pairs}) == len(names)
    arabic = page.locator(".text").nth(2)
    arabic.scroll_into_view_if_needed()
    first, last = (mark.bounding_box() for mark in (arabic.locator("mark").first, arabic))
    assert first["x"] + first["width"] == pytest.approx(last["x"] + last["width"], abs=2)


@each_width
def test_passages(visit, model, width):
    paragraphs = [
        " ".join(t for t, own in zip(TEXTS, LABELS, strict=True) if own == [name])
        for name in ("app", "delivery")
    ]
    data = write_jsonl(Path("d.jsonl"), [{"text": "\n\n".join(own[:500] for own in paragraphs)}])
    cflda("explain", model, data, "--passages", "--html", "why.html")
    page = visit(address("why.html"), width)
    check_layout(page, "passages")
    assert page.locator(".passage li:first-child b").all_text_contents() == ["app", "delivery"]


@each_width
def test_a_review(visit, width):
    sample_tagger("fused").save("m")
    rows = [{"text": f"{MARKUP} the courier lost my parcel", "labels": [LONG_NAME, "توصيل"]}]
    cflda("review", "m", TICKETS, write_jsonl(Path("d.jsonl"), rows), "--html", "review.html")
    page = visit(address("review.html"), width)
    check_layout(page, "review")
    assert page.locator(".text").first.text_content() == rows[0]["text"]
    assert "--corrections" in page.locator(".steps").text_content()
    assert "توصيل" in page.locator("h3 bdi").all_text_contents()


@each_width
def test_a_map(visit, width):
    texts = [f"{text} {MARKUP}" if row % 2 else text for row, text in enumerate(TEXTS)]
    data = write_jsonl(Path("d.jsonl"), [{"text": text} for text in texts])
    [found] = cflda("discover", data, "-n", "6", "--html", "map.html", "--json").records
    page = visit(address("map.html"), width)
    check_layout(page, "map")
    assert page.locator("circle").count() == len(texts)
    assert page.locator("h2 bdi").all_text_contents() == [c["name"] for c in found["categories"]]
    assert any(MARKUP in text for text in page.locator("blockquote").all_text_contents())
    page.locator("svg a").nth(2).locator("circle").first.dispatch_event("click")
    assert page.locator("article:target").get_attribute("id") == "c3"


def test_a_notebooks_table_fits_a_phone(visit):
    scores = sample_tagger("svm").evaluate(["my parcel"], [[LONG_NAME]])
    Path("cell.html").write_text(f"<meta charset=utf-8>{scores._repr_html_()}", "utf-8")
    page = visit(address("cell.html"), "phone")
    check_layout(page, "notebook")
    assert LONG_NAME in page.locator("td").all_text_contents()
