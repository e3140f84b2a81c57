"""A real browser, for the pages."""

import os
import shutil
from pathlib import Path

import pytest

WIDTHS = {"desktop": 1200, "phone": 360}
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>&amp;"
ARABIC = "DHL لم يصل الطرد إلى المنزل بعد أسبوعين!"
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    if not (program := os.environ.get("CFLDA_CHROMIUM") or shutil.which("chromium")):
        pytest.skip("install chromium, or set CFLDA_CHROMIUM to the program")
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens an address. No page may run a user's script, fail, or load from elsewhere."""
    contexts, faults = [], []

    def visit(address, width="desktop", **settings):
        context = browser.new_context(viewport={"width": WIDTHS[width], "height": 800}, **settings)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def check_layout(page, name):
    """Nothing sticks out sideways, and no markup has become an element.

    CFLDA_SCREENSHOTS names a folder for a picture of each page.
    """
    if folder := os.environ.get("CFLDA_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}-{page.viewport_size['width']}.png"))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not page.locator("img, main script:not([nonce])").count()
