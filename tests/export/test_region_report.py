"""The regions report, as a real browser shows it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from reelcut import save_regions
from reelcut.export.regions import report as region_report
from tests.export.browser import PHONE, fits, is_in_view, opened, tab_to
from tests.media import shots

# The mean grey of the video's frame, once any seek has ended.
GREY = """async () => {
    if (film.seeking) await new Promise((done) => { film.onseeked = done; });
    const context = new OffscreenCanvas(64, 48).getContext("2d");
    context.drawImage(film, 0, 0);
    const bytes = context.getImageData(0, 0, 64, 48).data.filter((_, n) => n % 4 < 3);
    return bytes.reduce((a, b) => a + b) / bytes.length;
}"""
CLEAR = """() => [...marks.getContext("2d").getImageData(0, 0, 64, 47).data]
    .filter((_, n) => n % 4 == 3).map((alpha) => alpha == 0)"""


def made(folder, frames, **options):
    save_regions(frames, report=folder / "r.html", labels=folder / "l.npy", **options)
    return folder / "r.html", np.load(folder / "l.npy")


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return made(tmp_path_factory.mktemp("report"), shots((10,), (47, 64)), n_regions=9, fps=29.97)


def ids_on(page):
    return list(map(int, page.locator("td:first-child").all_inner_texts()))


def test_pointing_names_a_region_and_marks_its_row(result):
    report, labels = result
    with opened(report) as page:
        for _ in range(3):
            page.click("#next")
        expect(page.locator("#frame")).to_have_text("Frame 3")
        scale = page.locator("#marks").bounding_box()["width"] / 64
        for region in np.unique(labels[3]):
            y, x = np.argwhere(labels[3] == region)[0]
            page.hover("#marks", position={"x": (x + 0.5) * scale, "y": (y + 0.5) * scale})
            expect(page.locator("#tag")).to_have_text(f"Region {region}")
            assert page.inner_text(".pointed td") == str(region)


def test_a_row_shows_its_region_where_it_is_largest(result):
    report, labels = result
    with opened(report) as page:
        tab_to(page, "tbody button")
        for index, region in enumerate(ids_on(page)[:4]):
            page.keyboard.press("ArrowDown" if index else "Enter")
            largest = (labels == region).sum(axis=(1, 2)).argmax()
            expect(page.locator("#frame")).to_have_text(f"Frame {largest}")
            expected = (labels[largest] == region).ravel().tolist()
            page.wait_for_function(f"want => String(({CLEAR})()) == String(want)", arg=expected)
            assert page.inner_text(".chosen td") == str(region)
        page.keyboard.press("Escape")
        assert all(page.evaluate(CLEAR))


def test_stepping_shows_the_numbered_frame(tmp_path):
    frames = (
        np.zeros((8, 47, 64, 3), np.uint8) + np.arange(0, 240, 30, np.uint8)[:, None, None, None]
    )
    with opened(made(tmp_path, frames, n_regions=1, fps=29.97)[0]) as page:
        page.wait_for_function("() => film.readyState > 1")
        greys = []
        for frame in range(8):
            expect(page.locator("#frame")).to_have_text(f"Frame {frame}")
            greys.append(page.evaluate(GREY))
            page.keyboard.press("ArrowRight")
        assert (np.diff(greys) > 10).all()
        page.click("#play")
        expect(page.locator("#frame")).not_to_have_text("Frame 7")


def test_a_phone_keeps_the_id_column_and_the_picture(result):
    with opened(result[0], PHONE) as page:
        page.click("tbody tr:nth-child(2) td:last-child")
        assert page.eval_on_selector("#scroll", "box => box.scrollLeft") > 100
        assert is_in_view(page, ".chosen td:first-child")
        assert is_in_view(page, "#stage")
        assert fits(page)


def test_a_long_source_is_thinned_and_the_table_sorts(tmp_path, monkeypatch):
    monkeypatch.setattr(region_report, "_MOST_FRAMES", 5)
    monkeypatch.setattr(region_report, "_MOST_ROWS", 4)
    report, labels = made(tmp_path, shots((10,), (47, 64)), n_regions=9, fps=5)
    largest = np.argsort(-np.bincount(labels.ravel()), kind="stable")[:4].tolist()
    with opened(report) as page:
        assert ids_on(page) == largest
        page.click("th")
        assert ids_on(page) == sorted(largest, reverse=True)
        page.press("#scrubber", "End")
        expect(page.locator("#frame")).to_have_text("Frame 8")
        assert "one frame in 2" in page.inner_text("body")
        assert "The 4 largest" in page.inner_text("body")
