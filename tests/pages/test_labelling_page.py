"""The labelling page, in a browser, by the keyboard alone."""

from pathlib import Path

import pytest
from support.browser import ARABIC, MARKUP, check_layout
from support.command import LABELS, ROOT, write_jsonl
from support.labelling import TRUTH, labelling

from cflda import Tagger, load_corpus

expect = pytest.importorskip("playwright.sync_api").expect
CATEGORIES = "--descriptions", ROOT / "examples" / "categories.csv"


def press(page, *keys):
    """Each key, or each text to type, once the page is ready for it. Returns the text shown."""
    for key in keys:
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")
        (page.keyboard.type if key[0] == "=" else page.keyboard.press)(key.removeprefix("="))
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page.locator("#text").text_content()


def saved():
    corpus = load_corpus("answers.db")
    rows = zip(corpus.texts, corpus.Y.tolil().rows, strict=True)
    return {text: sorted(corpus.labels[column] for column in row) for text, row in rows}


def test_one_label_a_text_and_a_kill_in_the_middle(visit):
    with labelling(*CATEGORIES) as server:
        server.settle()
        page = visit(server.address)
        names = [own["name"] for own in server.api("labels")["labels"]]
        first = press(page)
        suggested = page.locator("[aria-pressed=true] bdi").text_content()
        second = press(page, "Enter")
        skipped = press(page, "2")
        fourth = press(page, "s")
        press(page, "3")
        assert press(page, "u") == fourth
        text = press(page, "0")
        wanted = {first: [suggested], second: [names[1]], fourth: []}
        assert saved() == wanted
        assert skipped not in wanted
        for _ in range(45):
            wanted[text] = TRUTH[text][:1]
            text = press(page, str(names.index(TRUTH[text][0]) + 1))
        expect(page.locator("#score")).to_contain_text("random texts that it never learned from")
        check_layout(page, "label")
        page.reload()
        assert press(page) == text

        server.process.kill()
        server.process.wait()
        assert press(page, "1") == text
        expect(page.locator("#message")).to_contain_text("this was not saved")
        assert saved() == wanted
    with labelling(*CATEGORIES, port=server.port):
        assert press(page, "1") not in [*wanted, text, skipped]
        assert saved() == wanted | {text: names[:1]}
        press(page, "m")
        expect(page.locator("#saved")).to_have_text("Saved answers.cflda, from 49 texts.")
    assert sorted(Tagger.load("answers.cflda").labels) == LABELS


def test_several_labels_among_thousands_on_a_phone(visit):
    names = [f"subject {number}" for number in range(3000)]
    Path("names.txt").write_text("\n".join(["label", *names]))
    texts = [f"{MARKUP} {'wide' * 40}", ARABIC, "a needle in the pool", "another needle", "hay"]
    pool = write_jsonl(Path("pool.jsonl"), [{"text": text} for text in texts])
    with labelling("--descriptions", "names.txt", "--many-labels", pool=pool) as server:
        page, other = visit(server.address, "phone"), visit(server.address)
        assert press(page, "/", "=onerror", "Enter") == texts[0]
        assert press(other, "/", "=onerror", "Enter") == texts[0]
        press(page, "l", "=2718", "Enter", "l", f"={MARKUP}", "Enter", "l", "=subject 31")
        check_layout(page, "label-many")
        press(page, "ArrowDown", "Enter")
        given = page.locator("[aria-pressed=true] bdi").all_text_contents()
        assert {"subject 2718", MARKUP, "subject 310"} <= set(given)
        press(page, "Enter")
        assert saved() == {texts[0]: sorted(given)}

        # The other tab still shows that text, and is told before it replaces the answer.
        assert press(other, "0") == texts[0]
        expect(other.locator("#message")).to_contain_text(MARKUP)
        assert saved() == {texts[0]: sorted(given)}

        press(page, "e", f"={MARKUP}", "Tab", "=renamed", "Enter")
        press(page, "Tab", "Tab", "=subject 310", "Tab", "=subject 2718", "Enter")
        check_layout(page, "label-editor")
        assert saved() == {texts[0]: sorted({*given, "renamed"} - {MARKUP, "subject 310"})}
        shown = {press(page, "Escape", "/", "=needle", "Enter"), press(page, "0")}
        assert shown == set(texts[2:4])
        press(page, "Escape", "/", "=DHL", "Enter")
        expect(page.locator("#text")).to_have_attribute("dir", "rtl")


def test_no_slip_of_the_hand_gives_an_answer_that_nobody_meant(visit):
    with labelling(*CATEGORIES, "--many-labels") as server:
        server.settle()
        page = visit(server.address)
        press(page, "/", "=parcel courier", "Enter")
        marked = page.locator("[aria-pressed=true] bdi")
        expect(marked).to_contain_text(["delivery"])
        text = press(page, "l", "=delivery", "Enter", "l", "=account", "Enter")
        marks = marked.all_text_contents()
        assert {"delivery", "account"} <= set(marks)

        full = {"status": 422, "json": {"error": "The disk is full."}}
        page.route("**/api/answer", lambda route: route.fulfill(**full), times=1)
        assert press(page, "Enter") == text
        expect(page.locator("#message")).to_have_text("The disk is full.")
        assert marked.all_text_contents() == marks

        page.locator("#accept").click()
        second = press(page, "Shift")
        page.locator("#none").dispatch_event("click", {"detail": 2})
        assert press(page, "Shift") == second
        page.locator("#none").focus()
        page.keyboard.down("Enter")
        third = press(page, "Shift")
        page.keyboard.down("Enter")
        page.keyboard.down("Enter")
        assert press(page, "Shift") == third
        assert saved() == {text: sorted(marks), second: []}

        page.locator("body").dispatch_event("keydown", {"key": "г", "code": "KeyU"})
        assert press(page, "Shift") == second
