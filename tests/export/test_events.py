import csv
import json
import sys
from dataclasses import fields
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.errors import ReelcutError
from reelcut.export.events.formats import (
    SUFFIXES,
    check_events_file,
    events_table,
    load_events,
    save_events,
)
from reelcut.export.records import read_record
from reelcut.sources.opening import open_source
from reelcut.sources.timeline import Timeline
from tests.export.results import events_on, timed_events

VERSION_1 = Path(__file__).with_name("events-v1.json")


def saved(events, path):
    save_events(events, path, force=True)
    return path.read_text(encoding="utf-8")


def named(name):
    return timed_events(names=(name,) * 100, kind="features")


def test_json_has_the_documented_fields(tmp_path):
    content = json.loads(saved(timed_events(), tmp_path / "e.json"))
    assert (content["format_version"], content["n_frames"]) == (1, 100)
    assert content["boundaries"] == [25, 60]
    spans = [
        [e[key] for key in ("start", "end", "start_time", "end_time")] for e in content["events"]
    ]
    assert spans == [[0, 25, 0, 1], [25, 60, 1, 2.4], [60, 100, 2.4, 4]]
    untimed = json.loads(saved(events_on(Timeline(5), []), tmp_path / "e.json"))
    assert "start_time" not in untimed["events"][0]


@given(
    cuts=st.sets(st.integers(1, 9)),
    timed=st.booleans(),
    name=st.none() | st.text() | st.just("caf\udce9.jpg"),
    damage=st.none() | st.text(min_size=1),
)
def test_json_loads_again_whole(tmp_path_factory, cuts, timed, name, damage):
    names = None if name is None else tuple(f"{name}{n}" for n in range(10))
    times, rate = (
        (np.arange(3, 14) * 1001 / 30000, Fraction(30000, 1001)) if timed else (None, None)
    )
    entries = np.array([0, 7]) if timed else None
    about = (times, rate, (4, 6), names, names, entries, damage)
    timeline = Timeline(10, "photos", Path("/a b"), 3, *about)
    events, path = events_on(timeline, sorted(cuts)), tmp_path_factory.mktemp("json") / "e.json"
    save_events(events, path, record={"name": name, "record": 1})
    loaded = load_events(path)
    for name_ in ("boundaries", "strengths", "kinds", "key_frames", "groups", "change"):
        np.testing.assert_array_equal(getattr(loaded, name_), getattr(events, name_))
    for field in fields(Timeline):
        np.testing.assert_equal(getattr(loaded.timeline, field.name), getattr(timeline, field.name))
    assert read_record(path) == {"name": name, "record": 1}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_version_1_file_goes_to_every_format_without_its_source(tmp_path, suffix):
    events = load_events(VERSION_1)
    assert events.boundaries.tolist() == [2]
    assert events.timeline.names == ("c.jpg", "d.jpg", "e.jpg")
    save_events(events, tmp_path / f"e{suffix.upper()}", record={"n": 1})
    assert read_record(tmp_path / f"e{suffix.upper()}") == {"n": 1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "upgrade reelcut"),
        ('"format_version": 1,', "", "not a reelcut result"),
        ("}\n}", "", "cut short"),
        ('"boundaries": [2]', '"boundaries": [1]', "disagree"),
        ('"boundaries": [2]', '"boundaries": [2.5]', "boundaries must be"),
        ('"n_frames": 3,', "", "'n_frames' is missing"),
        ('"n_frames": 3', '"n_frames": 4', "times must be"),
        ('"key_frame": 2', '"key_frame": 0', "key frame"),
        ("0.25", "NaN", "change must be"),
        ("1.5, 2.0, 2.5]", "3, 2.0, 2.5]", "must not fall"),
        ('"rate": "2"', '"rate": "1/0"', "not a sound"),
        ('["c.jpg",', "[3,", "names must be"),
    ],
)
def test_a_broken_file_is_explained(tmp_path, old, new, message):
    (tmp_path / "e.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(ReelcutError, match=f"e.json.*{message}"):
        load_events(tmp_path / "e.json")


def test_a_missing_or_foreign_file_is_explained(tmp_path):
    with pytest.raises(ReelcutError, match="cannot read"):
        load_events(tmp_path / "e.json")
    for content in (b"[1, 2]", b"\x89PNG\xff", b"[" * 100_000):
        (tmp_path / "e.json").write_bytes(content)
        with pytest.raises(ReelcutError, match="is not"):
            load_events(tmp_path / "e.json")


def test_the_table():
    assert events_table(timed_events()).splitlines() == [
        "event  start  end    start time      end time  key frame  group  strength  kind",
        "    1      0   25  00:00:00.000  00:00:01.000         12      0",
        "    2     25   60  00:00:01.000  00:00:02.400         42      1      0.60  change",
        "    3     60  100  00:00:02.400  00:00:04.000         80      0      1.00  change",
        "3 events in 100 frames",
    ]
    table = events_table(named("\x1b[2J\nname\udce9"))
    assert "\x1b" not in table
    assert len(table.encode().splitlines()) == 5


@pytest.mark.parametrize(("suffix", "delimiter"), [(".csv", ","), (".tsv", "\t")])
@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ('día, "1";\tx\ny', 'día, "1";\tx\ny'),
        *((start + "1+1", f"'{start}1+1") for start in ("=", "+", "-", "@", "\t", " =")),
    ],
)
def test_tables_keep_text_as_text(tmp_path, suffix, delimiter, name, cell):
    save_events(named(name), tmp_path / f"e{suffix}")
    with (tmp_path / f"e{suffix}").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter=delimiter))
    assert [(row["start"], row["end_time"], row["first_name"]) for row in rows] == [
        ("0", "1.0", cell),
        ("25", "2.4", cell),
        ("60", "4.0", cell),
    ]


def test_ffmpeg_reads_the_webvtt_cues(tmp_path):
    text = saved(named("a --> <b>&\n\nc"), tmp_path / "e.vtt")
    assert "Event 2: a --&gt; &lt;b&gt;&amp;\ufffd\ufffdc\n" in text
    with av.open(str(tmp_path / "e.vtt")) as container:
        cues = [(packet.pts, packet.duration) for packet in container.demux() if packet.size]
    assert cues == [(0, 1000), (1000, 1400), (2400, 1600)]


@pytest.mark.parametrize("name", ["a=b;c#d\\e", "ends\\", "x\n[CHAPTER]"])
def test_ffmpeg_reads_the_chapters(tmp_path, name):
    save_events(named(name), tmp_path / "e.ffmeta")
    with av.open(str(tmp_path / "e.ffmeta")) as container:
        chapters = container.chapters()
    assert [(c["start"], c["end"]) for c in chapters] == [(0, 1000), (1000, 2400), (2400, 4000)]
    assert chapters[1]["metadata"]["title"].rstrip() == "Event 2: " + name.replace("\n", "\ufffd")


@pytest.mark.parametrize("suffix", [".otio", ".edl"])
@pytest.mark.parametrize("rate", [Fraction(25), Fraction(24000, 1001), Fraction(30000, 1001)])
def test_edit_lists_are_frame_exact(tmp_path, suffix, rate):
    times = (np.arange(2000, 2101) / float(rate)).round(3)  # As Matroska keeps them.
    source = tmp_path / "día 1\n#2.mp4"
    text = saved(timed_events(rate, times=times, path=source), tmp_path / f"e{suffix}")
    options = {"rate": float(rate)} if suffix == ".edl" else {}
    clips = otio.adapters.read_from_file(str(tmp_path / f"e{suffix}"), **options).find_clips()
    spans = [(c.source_range.start_time.value, c.source_range.duration.value) for c in clips]
    assert spans == [(2000, 25), (2025, 35), (2060, 40)]
    assert clips[0].media_reference.target_url == source.as_uri()
    if suffix == ".edl":
        assert ("FCM: DROP FRAME" in text) == (rate.numerator == 30000)


def test_a_long_edl_is_one_unbroken_edit(tmp_path):
    timeline = Timeline(1100, "video", times=np.arange(50, 1151) / 25, rate=Fraction(25))
    text = saved(events_on(timeline, range(1, 1100)), tmp_path / "e.edl")
    cuts = [line.split() for line in text.splitlines() if line[:1].isdigit()]
    assert [int(cut[0]) for cut in cuts] == list(range(1, 1101))
    assert [cut[-2] for cut in cuts] == ["00:00:00:00", *(cut[-1] for cut in cuts[:-1])]
    assert cuts[-1][-4:] == ["00:00:45:24", "00:00:46:00", "00:00:43:24", "00:00:44:00"]


@pytest.mark.parametrize("rate", [Fraction(1, 2), Fraction(15), Fraction(5000)])
def test_an_edl_takes_a_rate_that_has_no_timecode(tmp_path, rate):
    cuts = [line.split() for line in saved(timed_events(rate), tmp_path / "e.edl").splitlines()]
    cuts = [cut[-4:-2] for cut in cuts if cut and cut[0].isdigit()]
    assert len(cuts) == 3
    assert all(start < end for start, end in cuts)
    if rate < 1:
        assert cuts[-1] == ["00:02:00:00", "00:03:20:00"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_partial_result_is_marked_everywhere(tmp_path, suffix):
    whole = saved(timed_events(), tmp_path / f"e{suffix}")
    partial = timed_events(damage="x.mp4 ends early")
    mark = {".csv": "partial", ".tsv": "partial"}.get(suffix, "x.mp4 ends early")
    assert mark in saved(partial, tmp_path / f"e{suffix}")
    assert mark not in whole
    assert events_table(partial).endswith("Partial result: x.mp4 ends early")


@pytest.mark.parametrize("suffix", [".vtt", ".ffmeta", ".edl", ".otio"])
def test_timed_formats_ask_for_a_rate(tmp_path, suffix):
    with pytest.raises(ReelcutError, match="--fps"):
        save_events(events_on(Timeline(9), [4]), tmp_path / f"e{suffix}")
    for array in (np.zeros((5, 2)), np.zeros((5, 8, 8, 3))):
        with pytest.raises(ReelcutError, match="--fps"):
            check_events_file(f"e{suffix}", open_source(array))
        check_events_file(f"e{suffix}", open_source(array, fps=2))
    assert not any(tmp_path.iterdir())


def test_an_unknown_format_or_a_missing_extra_is_refused(monkeypatch):
    with pytest.raises(ReelcutError, match=r"e\.xlsx.*\.json"):
        check_events_file("e.xlsx")
    monkeypatch.setitem(sys.modules, "opentimelineio", None)
    with pytest.raises(ReelcutError, match="'otio' extra"):
        check_events_file("e.otio")
