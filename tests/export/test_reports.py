"""The reports, as a real browser shows them."""

import base64
import html
import io
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from reelcut.events.segment import segment_events
from reelcut.export.events.formats import load_events, save_events
from reelcut.export.regions import report as region_report
from reelcut.pipelines import save_regions
from reelcut.sources.timeline import Timeline
from tests.export.results import events_on
from tests.media import shots, write_photo, write_photos, write_video

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--dump-dom"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
MARKUP = "<img src=x onerror=document.title='run'><!--<script>\"&amp;"


def in_browser(report, script):
    """Run a function's body in a copy of the page once it has loaded, and give what it returns."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    probe = report.with_name("probe.html")
    probe.write_text(
        report.read_text(encoding="utf-8")
        + f"""<script>
        const all = (selector) => [...document.querySelectorAll(selector)];
        const texts = (selector) => all(selector).map((element) => element.textContent);
        addEventListener("load", () => {{
            document.body.dataset.answer = JSON.stringify((() => {{ {script} }})());
        }});
        </script>""",
        encoding="utf-8",
    )
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={report.with_name('profile')}", probe.as_uri()]
    shown = subprocess.run(command, capture_output=True, check=True, timeout=300)
    answer = re.search('data-answer="([^"]*)"', shown.stdout.decode())
    assert answer, shown.stderr.decode()
    return json.loads(html.unescape(answer[1]))


def data_of(report):
    return json.loads(re.search('application/json">(.*?)</script>', report.read_text("utf-8"))[1])


def test_the_slider_shows_each_count(tmp_path):
    events = segment_events(write_video(tmp_path / "a.mp4", shots()), n_events=4)
    save_events(events, tmp_path / "r.html")
    first, *stops, last = in_browser(
        tmp_path / "r.html",
        """
        const state = () => ({
            count: texts("#count")[0],
            frames: texts(".card p:nth-of-type(2)").map((text) => parseInt(text.slice(7))),
            pictures: all(".card img").map((image) => image.alt),
            drawn: all("canvas").map((canvas) => canvas.toDataURL()),
            sizes: all("img").map((image) => image.naturalWidth),
        });
        const states = [state()], [range] = all("#slider");
        for (let stop = 0; stop <= range.max; stop++) {
            range.value = stop;
            range.dispatchEvent(new Event("input"));
            states.push(state());
        }
        all("#reset")[0].click();
        return [...states, state()];
        """,
    )
    assert first["count"] == last["count"] == "4 events"
    assert first["pictures"] == [f"frame {frame}" for frame in events.key_frames]
    assert first["sizes"] == [128] * 4 + [70]
    assert [len(stop["frames"]) for stop in stops[:8]] == list(range(1, 9))
    for stop in stops:
        assert stop["frames"] == events.cut(int(stop["count"].split()[0])).starts.tolist()
        assert len(stop["pictures"]) == len(stop["frames"])
    for canvas in (0, 1):
        assert len({stop["drawn"][canvas] for stop in stops}) == len(stops)


def test_names_stay_text(tmp_path):
    album = write_photos(tmp_path / MARKUP, shots((6, 6)), MARKUP + "{}.jpg")
    events = segment_events(album, n_events=2)
    timeline = replace(events.timeline, damage=f"</script>{MARKUP}")
    save_events(replace(events, timeline=timeline), tmp_path / "r.html")
    title, heading, warning, cards, strays = in_browser(
        tmp_path / "r.html",
        """all("#grouped")[0].click();
        const strays = all("[onerror]");
        return [document.title, texts("h1"), texts(".warning"), texts(".card"), strays];""",
    )
    assert (title, heading, strays) == (f"{MARKUP}: events", [MARKUP], [])
    assert warning == [f"Partial result: </script>{MARKUP}"]
    assert f"{MARKUP}1.jpg" in cards[0]


def test_photos_keep_their_own_shapes(tmp_path):
    album = write_photos(tmp_path / "album", shots((1,), (400, 800)))
    write_photo(album / "IMG_2.jpg", shots((1,), (800, 400))[0])
    save_events(segment_events(album, n_events=2, min_frames=1), tmp_path / "r.html")
    files = [
        base64.b64decode(url.split(",")[1])
        for url in data_of(tmp_path / "r.html")["pictures"].values()
    ]
    assert [Image.open(io.BytesIO(file)).size for file in files] == [(320, 160), (160, 320)]


def test_a_million_rows_in_a_thousand_events_make_a_small_page(tmp_path):
    save_events(events_on(Timeline(10**6), range(1000, 10**6, 1000)), tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 100_000
    script = """const before = all(".card").length;
        all("#more")[0].click();
        return [texts("#count"), before, all(".card").length, all("#slider").length];"""
    assert in_browser(tmp_path / "r.html", script) == [["1,000 events"], 300, 600, 0]


def test_a_saved_result_has_pictures_while_its_video_is_there(tmp_path):
    video = write_video(tmp_path / "a.mp4", shots())
    save_events(segment_events(video, n_events=4), tmp_path / "e.json")
    save_events(load_events(tmp_path / "e.json"), tmp_path / "with.html")
    video.unlink()
    save_events(load_events(tmp_path / "e.json"), tmp_path / "without.html")
    assert len(data_of(tmp_path / "with.html")["pictures"]) == 4
    assert "There are no pictures: cannot read" in (tmp_path / "without.html").read_text("utf-8")


def test_the_region_report_plays_and_sorts(tmp_path, monkeypatch):
    monkeypatch.setattr(region_report, "_MOST_FRAMES", 5)
    monkeypatch.setattr(region_report, "_MOST_ROWS", 4)
    outputs = {"report": tmp_path / "r.html", "labels": tmp_path / "l.npy"}
    save_regions(shots((10,), (47, 64)), n_regions=9, fps=5, **outputs)
    largest = np.argsort(-np.bincount(np.load(outputs["labels"]).ravel()), kind="stable")[:4]
    video, by_area, by_id, notes = in_browser(
        outputs["report"],
        """const [video] = all("video"), ids = () => texts("td:first-child").map(Number);
        const before = ids();
        all("th")[0].click();
        const playing = [video.videoWidth, video.videoHeight, video.duration, video.readyState > 1];
        return [playing, before, ids(), texts(".quiet").join()];""",
    )
    assert video == [64, 48, pytest.approx(1), True]
    assert by_area == largest.tolist()
    assert by_id == sorted(by_area, reverse=True)
    assert "one frame in 2" in notes
    assert "The 4 largest" in notes
