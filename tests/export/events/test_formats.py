import csv
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.errors import ReelcutError
from reelcut.export.events.formats import check_events_file, save_events
from reelcut.export.events.names import event_stems
from reelcut.export.events.tables import events_table
from reelcut.sources.opening import open_source
from reelcut.sources.timeline import Timeline
from tests.export.results import INSTALLED_SUFFIXES, events_on, saved, timed_events

pytestmark = pytest.mark.filterwarnings("ignore:YouTube needs")


def named(name):
    return timed_events(names=(name,) * 100, kind="features")


def test_the_table():
    assert events_table(timed_events()).splitlines() == [
        "event  start  end    start time      end time  key frame  group  strength  kind",
        "    1      0   25  00:00:00.000  00:00:01.000         12      0",
        "    2     25   60  00:00:01.000  00:00:02.400         42      1      0.60  cut",
        "    3     60  100  00:00:02.400  00:00:04.000         80      0      1.00  dissolve",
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


@pytest.mark.parametrize("suffix", INSTALLED_SUFFIXES)
def test_a_partial_result_is_marked_everywhere(tmp_path, suffix):
    whole = saved(timed_events(), tmp_path / f"e{suffix}")
    partial = timed_events(damage="x.mp4 ends early")
    mark = {".csv": "partial", ".tsv": "partial"}.get(suffix, "x.mp4 ends early")
    assert mark in saved(partial, tmp_path / f"e{suffix}")
    assert mark not in whole
    assert events_table(partial).endswith("Partial result: x.mp4 ends early")


@pytest.mark.parametrize("suffix", [".vtt", ".ffmeta", ".txt", ".edl", ".otio", ".xml", ".fcpxml"])
def test_timed_formats_ask_for_a_rate(tmp_path, suffix):
    if suffix not in INSTALLED_SUFFIXES:
        pytest.skip("it needs the otio extra")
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
    check_events_file("e.edl")


def test_titles_name_the_chapters_and_files(tmp_path):
    events = timed_events().with_boundaries([25, 60], titles=["=1+1", "", "../a: <b>? v1.2."])
    assert "\n=1+1\n" in saved(events, tmp_path / "e.vtt")
    save_events(events, tmp_path / "e.ffmeta")
    with av.open(str(tmp_path / "e.ffmeta")) as container:
        titles = [chapter["metadata"]["title"] for chapter in container.chapters()]
    assert titles == ["=1+1", "Event 2", "../a: <b>? v1.2."]
    assert ',"\'=1+1"\n' in saved(events, tmp_path / "e.csv")
    assert event_stems(events) == ["event-001-=1+1", "event-002", "event-003-a b v1.2"]
    assert events_table(events).splitlines()[1].endswith("=1+1")


@given(st.text())
def test_any_title_gives_one_short_file_name(title):
    [stem] = event_stems(timed_events().with_boundaries([], titles=[title * 9]))
    assert len(stem.encode()) < 240
    assert not set(stem) & set("/\\:\0\n")
    assert not stem.endswith((".", " "))


def test_chapters_follow_the_players_clock(tmp_path):
    text = saved(timed_events(delay=0.5), tmp_path / "e.vtt")
    assert "00:00:00.000 --> 00:00:01.500" in text
    assert "00:00:02.900 --> 00:00:04.500" in text


@pytest.mark.filterwarnings("error")
def test_youtube_chapters(tmp_path):
    events = timed_events(Fraction(1, 100)).with_boundaries([1, 60], ["Intro", "a <b>", ""])
    lines = saved(events, tmp_path / "e.txt").splitlines()
    assert lines == ["00:00 Intro", "01:40 a \u2039b\u203a", "01:40:00 Event 3"]


def test_events_too_short_for_youtube_are_joined(tmp_path):
    events = timed_events(Fraction(1)).with_boundaries([3, 40, 45, 70, 95], list("abcdef"))
    with pytest.warns(UserWarning, match="6 events became 3"):
        assert saved(events, tmp_path / "e.txt") == "00:00 b\n00:40 d\n01:10 e\n"
    with pytest.warns(UserWarning, match="only as links"):
        assert saved(timed_events(), tmp_path / "e.txt").count("\n") == 3


def test_the_summary_says_what_was_read():
    columns = tuple("abcdefghij")
    events = timed_events(columns=columns, time_column="t", n_missing=3, skipped_lines=(1, 602))
    assert events_table(events).splitlines()[-1] == (
        "columns a, b, c, d, e, f, g, h and 2 more; times from column t; "
        "3 missing values bridged; lines 1, 602 not read as data"
    )
