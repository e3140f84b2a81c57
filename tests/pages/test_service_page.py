"""The service's page, in a browser."""

import pytest
from support.browser import ARABIC, MARKUP, WIDTHS, check_layout
from support.command import sample_tagger
from support.service import in_a_thread

from cflda.serve import make_app

expect = pytest.importorskip("playwright.sync_api").expect
LOST = "The courier lost my parcel. "


@pytest.fixture(scope="module")
def address():
    with in_a_thread(make_app(sample_tagger("fused"), max_bytes=300_000)) as service:
        yield f"http://127.0.0.1:{service.port}/"


@pytest.mark.parametrize("width", WIDTHS)
def test_tags_follow_the_text(visit, address, width):
    page = visit(address, width)
    answer = page.locator("#answer")
    page.fill("textarea", LOST + MARKUP)
    expect(answer.locator(".text")).to_have_text(LOST + MARKUP)
    expect(answer.locator("li b").first).to_have_text("delivery")
    check_layout(page, "service")
    page.route("**", lambda route: None)  # The answer never comes.
    page.fill("textarea", "The app crashes.")
    assert "delivery" not in answer.text_content()
    page.unroute_all(behavior="ignoreErrors")
    page.fill("textarea", ARABIC)
    expect(answer.locator(".text")).to_have_attribute("dir", "rtl")
    page.fill("textarea", " ")
    expect(answer).to_contain_text("There is no text")


def test_a_long_text_gets_tags_and_a_longer_one_a_reason(visit, address):
    page = visit(address)
    paste = "(area, text) => { area.value = text; area.form.requestSubmit(); }"
    page.locator("textarea").evaluate(paste, (LOST + "\n") * 6600)
    expect(page.locator("#answer li b").first).to_have_text("delivery")
    assert not page.locator("mark").count()
    page.locator("textarea").evaluate(paste, (LOST + "\n") * 11_000)
    expect(page.locator("#answer")).to_have_text(
        "No tags. The body is over the limit of 300,000 bytes."
    )


def test_a_wrong_token_is_explained_to_a_person(visit, monkeypatch):
    monkeypatch.setenv("CFLDA_TOKEN", "secret")
    with in_a_thread(make_app(sample_tagger("fused"))) as service:
        address = f"http://127.0.0.1:{service.port}/"
        page = visit(address, http_credentials={"username": "", "password": "wrong"})
        assert page.locator("body").text_content().startswith("This page needs a password")
        page = visit(address, http_credentials={"username": "anyone", "password": "secret"})
        page.fill("textarea", LOST)
        expect(page.locator("#answer li b").first).to_have_text("delivery")
