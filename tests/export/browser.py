"""Open a report from its file in the system's Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 740}


@contextmanager
def opened(report, viewport=LAPTOP):
    """The page. It must raise no error, and ask for nothing but its own file."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, faults, asked = browser.new_page(viewport=viewport, offline=True), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: asked.append(request.url.partition(":")[0]))
        page.goto(report.as_uri())
        yield page
        browser.close()
    assert faults == []
    assert set(asked) <= {"file", "data", "blob"}


def tab_to(page, selector):
    """Reach an element as a user of the keyboard does."""
    for _ in range(50):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"Tab does not reach {selector}")


def is_in_view(page, selector):
    box, window = page.locator(selector).bounding_box(), page.viewport_size
    ends = box["x"] + box["width"] - window["width"], box["y"] + box["height"] - window["height"]
    return min(box["x"], box["y"]) > -1 and max(ends) < 1


def fits(page):
    """Whether the page needs no scrolling sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
