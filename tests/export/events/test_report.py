"""The events report, as a real browser shows it."""

import base64
import io
import json
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from reelcut.events.segment import segment_events
from reelcut.export.events.formats import save_events
from reelcut.export.events.json_file import load_events
from reelcut.sources.timeline import Timeline
from tests.cli.running import call
from tests.export.browser import PHONE, fits, is_in_view, opened, tab_to
from tests.export.results import difference, events_on, read
from tests.media import shots, write_photo, write_photos, write_video

MARKUP = "<img src=x onerror=document.title='run'><!--<script>\"&amp;"


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    """Boundaries at 20, 33 and 53."""
    video = write_video(tmp_path_factory.mktemp("report") / "it's a.mp4", shots())
    return segment_events(video, n_events=4)


@pytest.fixture(scope="module")
def report(events):
    save_events(events, events.timeline.path.with_name("r.html"))
    return events.timeline.path.with_name("r.html")


def data_of(report):
    return json.loads(re.search('application/json">(.*?)</script>', report.read_text("utf-8"))[1])


def starts_on(page):
    return [int(n) for n in re.findall(r"(?:frames|rows) (\d+)", page.inner_text("#cards"))]


def pictures_on(page, selector):
    """Each picture's text and pixels."""
    found = page.eval_on_selector_all(selector, "all => all.map(img => [img.alt, img.src])")
    files = {alt: io.BytesIO(base64.b64decode(url.split(",")[1])) for alt, url in found}
    return {alt: np.asarray(Image.open(file)) for alt, file in files.items()}


def test_both_sides_of_a_boundary_are_shown_large(events, report):
    with opened(report) as page:
        page.click("#event-3")
        sides = pictures_on(page, "#sides img")
        assert list(sides) == ["frame 32", "frame 33"]
        assert difference(np.array(list(sides.values())), shots()[32:34]) < 8
        assert page.text_content("#verdict") == f"cut, strength {events.strengths[1]:.2f}"
        assert page.locator("#sides img").first.bounding_box()["width"] > 400
        assert is_in_view(page, "#sides")


def test_a_dissolve_is_shown_from_outside_it(events, tmp_path):
    save_events(events_on(events.timeline, [20, 40]), tmp_path / "r.html")
    assert data_of(tmp_path / "r.html")["results"][0]["sides"] == [[19, 20], [29, 55]]


def test_every_count_has_its_events_and_all_their_pictures(events, report):
    with opened(report) as page:
        page.press("#slider", "Home")
        drawn = set()
        for count in range(1, 11):
            assert starts_on(page) == events.cut(count).starts.tolist()
            keys = [f"frame {frame}" for frame in events.cut(count).key_frames]
            assert list(pictures_on(page, ".card img")) == keys
            drawn.add(page.eval_on_selector("#outlines", "canvas => canvas.toDataURL()"))
            page.press("#slider", "ArrowRight")
        assert len(drawn) == 10
        page.check("#grouped")
        assert page.locator("#cards h3").count() <= 4  # Parts of one shot are kept together.
        page.click("#reset")
        assert page.inner_text("#count") == "4 events"


@pytest.mark.parametrize("title", ['=1+1, "día"', "007"])
def test_corrections_by_keyboard_survive_a_reload_and_feed_cuts(
    events, report, tmp_path, monkeypatch, title
):
    starts = events.cut(5).starts.tolist()
    with opened(report) as page:
        tab_to(page, "#slider")
        page.keyboard.press("ArrowRight")
        tab_to(page, "#timeline")
        for key in [*["ArrowLeft"] * 4, "ArrowRight", "Delete", "ArrowRight", "Delete", "Delete"]:
            page.keyboard.press(key)
        del starts[1]
        tab_to(page, "#title")
        page.keyboard.type(title)
        page.reload()
        assert (starts_on(page), page.input_value("#title")) == (starts, title)
        tab_to(page, "#download")
        with page.expect_download() as download:
            page.keyboard.press("Enter")
        download.value.save_as(tmp_path / download.value.suggested_filename)
        command = shlex.split(page.inner_text("#command"))
    shutil.copy(events.timeline.path, tmp_path)
    monkeypatch.chdir(tmp_path)
    assert not call(*command[1:], "-o", "e.json").return_value
    assert load_events("e.json").starts.tolist() == starts
    assert load_events("e.json").titles == ("", title, "", "")


def test_each_click_on_the_timeline_leads_somewhere(report):
    with opened(report, PHONE) as page:
        for target in ("#sides", "#event-4", "#event-4"):
            page.evaluate("scrollTo(0, 0)")
            assert not is_in_view(page, target)
            page.click("#timeline", position={"x": 320, "y": 10})
            assert is_in_view(page, target)
        assert "frame 53" in page.inner_text("#place")


def test_a_phone_shows_the_similarity_with_the_slider(report):
    with opened(report, PHONE) as page:
        page.press("#slider", "End")
        assert is_in_view(page, "#slider")
        assert is_in_view(page, "#outlines")
        page.click("#download")
        assert fits(page)


def test_only_alike_events_are_grouped_and_coloured(tmp_path):
    events = events_on(Timeline(60), range(10, 60, 10))
    save_events(replace(events, groups=np.array([0, 1, 2, 1, 3, 4])), tmp_path / "r.html")
    with opened(tmp_path / "r.html") as page:
        page.check("#grouped")
        headings = page.locator("#cards h3").all_inner_texts()
        assert headings == ["Group 1: 2 events", "4 events in no group"]
        assert starts_on(page) == [10, 30, 0, 20, 40, 50]
        colours = page.eval_on_selector_all(".card", "all => all.map(c => c.style.borderTopColor)")
        assert colours[0] == colours[1] not in colours[2:]


def test_names_stay_text(tmp_path):
    album = write_photos(tmp_path / MARKUP, shots((6, 6)), MARKUP + "{}.jpg")
    timeline = replace(read(album)[1], damage=f"</script>{MARKUP}")
    save_events(events_on(timeline, []).with_boundaries([6], ["", MARKUP]), tmp_path / "r.html")
    with opened(tmp_path / "r.html") as page:
        assert (page.title(), page.inner_text("h1")) == (f"{MARKUP}: events", MARKUP)
        assert page.inner_text("[role=alert]") == f"Partial result: </script>{MARKUP}"
        assert f"{MARKUP}1.jpg" in page.inner_text("#event-1")
        assert page.inner_text("#event-2 .title") == page.input_value("#title") == MARKUP
        assert page.locator("[onerror]").count() == 0


def test_a_million_rows_in_a_thousand_events_make_a_small_page(tmp_path):
    save_events(events_on(Timeline(10**6), range(1000, 10**6, 1000)), tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 120_000
    with opened(tmp_path / "r.html") as page:
        assert (page.inner_text("#count"), page.locator(".card").count()) == ("1,000 events", 300)
        page.click("#more")
        assert (page.locator(".card").count(), page.locator("#slider").count()) == (600, 0)


def test_photos_keep_their_own_shapes(tmp_path):
    album = write_photos(tmp_path / "album", shots((1,), (400, 800)))
    write_photo(album / "IMG_2.jpg", shots((1,), (800, 400))[0])
    save_events(segment_events(album, n_events=2, min_frames=1), tmp_path / "r.html")
    files = [
        base64.b64decode(url.split(",")[1])
        for url in data_of(tmp_path / "r.html")["pictures"].values()
    ]
    assert [Image.open(io.BytesIO(file)).size for file in files] == [(640, 320), (320, 640)]


def test_a_saved_result_has_pictures_while_its_video_is_there(tmp_path):
    video = write_video(tmp_path / "a.mp4", shots())
    save_events(segment_events(video, n_events=4), tmp_path / "e.json")
    save_events(load_events(tmp_path / "e.json"), tmp_path / "with.html")
    video.unlink()
    save_events(load_events(tmp_path / "e.json"), tmp_path / "without.html")
    assert len(data_of(tmp_path / "with.html")["pictures"]) == 4 + 2 * 3
    assert "There are no pictures: cannot read" in (tmp_path / "without.html").read_text("utf-8")
