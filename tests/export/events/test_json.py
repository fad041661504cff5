import json
import subprocess
import sys
from dataclasses import fields, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.errors import ReelcutError
from reelcut.export.events.formats import save_events
from reelcut.export.events.json_file import load_events
from reelcut.export.records import read_record
from reelcut.sources.timeline import Timeline
from tests.export.results import INSTALLED_SUFFIXES, events_on, saved, timed_events

VERSION_1 = Path(__file__).with_name("version-1.json")


def test_json_has_the_documented_fields(tmp_path):
    content = json.loads(saved(timed_events(), tmp_path / "e.json"))
    assert (content["format_version"], content["n_frames"]) == (2, 100)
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
    timeline = Timeline(
        10, "photos", Path("/a b"), 3, times, rate, (4, 6), names, names, entries, damage
    )
    if timed:
        timeline = replace(timeline, timecode="01:00:00;00", audio_channels=(2, 1), delay=0.25)
        timeline = replace(timeline, damaged=((0.1, 0.2),), crop=(1, 2, 7, 6), columns=names)
        timeline = replace(timeline, time_column=name, n_missing=5, skipped_lines=(1, 12))
    events, path = events_on(timeline, sorted(cuts)), tmp_path_factory.mktemp("json") / "e.json"
    events = replace(events, titles=names and names[: events.n_events])
    save_events(events, path, record={"name": name, "record": 1})
    loaded = load_events(path)
    for name_ in ("boundaries", "strengths", "kinds", "key_frames", "groups", "change", "titles"):
        np.testing.assert_array_equal(getattr(loaded, name_), getattr(events, name_))
    for field in fields(Timeline):
        np.testing.assert_equal(getattr(loaded.timeline, field.name), getattr(timeline, field.name))
    assert read_record(path) == {"name": name, "record": 1}


@pytest.mark.filterwarnings("ignore:YouTube needs")
@pytest.mark.parametrize("suffix", INSTALLED_SUFFIXES)
def test_a_version_1_file_goes_to_every_format_without_its_source(tmp_path, suffix):
    events = load_events(VERSION_1)
    assert events.boundaries.tolist() == [2]
    assert events.timeline.names == ("c.jpg", "d.jpg", "e.jpg")
    save_events(events, tmp_path / f"e{suffix.upper()}", record={"n": 1})
    assert read_record(tmp_path / f"e{suffix.upper()}") == {"n": 1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 3', "upgrade reelcut"),
        ('"format_version": 1,', "", "not a reelcut result"),
        ("}\n}", "", "cut short"),
        ('"boundaries": [2]', '"boundaries": [3]', "boundary 1: frame 3 is out of range"),
        ('"boundaries": [2]', '"boundaries": ["x"]', "boundary 1: 'x' is neither"),
        ('"n_frames": 3,', "", "'n_frames' is missing"),
        ('"n_frames": 3', '"n_frames": 4', "times must be"),
        ('"start": 2', '"start": 0', "event 2: frame 0 is out of order"),
        ("0.25", "NaN", "change must be"),
        ("1.5, 2.0, 2.5]", "3, 2.0, 2.5]", "must not fall"),
        ('"rate": "2"', '"rate": "1/0"', "not a valid"),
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


def test_a_version_1_file_opens_whole(tmp_path):
    old, new = (
        json.loads(VERSION_1.read_text()),
        json.loads(saved(load_events(VERSION_1), tmp_path / "e.json")),
    )
    assert new["format_version"] == 2
    for key in ("partial", "n_frames", "boundaries", "frames"):
        assert new[key] == old[key]
    for was, now in [
        (old["source"], new["source"]),
        *zip(old["events"], new["events"], strict=True),
    ]:
        assert was.items() <= now.items()
    assert [event["kind"] for event in new["events"]] == [None, "change"]
    assert read_record(VERSION_1) == {"options": {"n_events": 2}}


def move(content):
    content["boundaries"][0] = 30


def move_event(content):
    content["events"][1]["start"] = 30


def move_time(content):
    content["events"][1]["start_time"] = 1.2


def remove(content):
    del content["boundaries"][0]


def remove_event(content):
    del content["events"][1]


def join_events(content):
    content["events"][0]["end"] = content["events"].pop(1)["end"]


def add_event(content):
    content["events"].insert(1, {"start": 10})


def move_both(content):
    move(content)
    move_event(content)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("edit", "boundaries"),
    [
        *((edit, [30, 60]) for edit in (move, move_event, move_time, move_both)),
        *((edit, [60]) for edit in (remove, remove_event, join_events)),
        (add_event, [10, 25, 60]),
    ],
)
def test_either_list_may_be_edited(tmp_path, version, edit, boundaries):
    content = json.loads(saved(timed_events(), tmp_path / "e.json"))
    if version == 1:
        content["format_version"] = 1
        del content["checksum"]
    content["events"][-1]["title"] = 1984
    edit(content)
    (tmp_path / "e.json").write_text(json.dumps(content), "utf-8-sig")
    events = load_events(tmp_path / "e.json")
    assert events.boundaries.tolist() == boundaries
    assert (events.titles[-1], events.kinds[-1], events.key_frames[-1]) == ("1984", "dissolve", 80)


def test_two_edits_that_disagree_are_refused(tmp_path):
    content = json.loads(saved(timed_events(), tmp_path / "e.json"))
    move(content)
    remove_event(content)
    (tmp_path / "e.json").write_text(json.dumps(content))
    with pytest.raises(ReelcutError, match="disagree"):
        load_events(tmp_path / "e.json")


def test_loading_imports_nothing_heavy():
    script = (
        f"import reelcut, sys; reelcut.load_events({str(VERSION_1)!r}).with_boundaries([1]);"
        "print({'numba', 'pandas', 'matplotlib', 'av', 'cv2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
