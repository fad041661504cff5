"""Cut lists, as people and other programs write them."""

import csv
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.errors import ReelcutError
from reelcut.events.corrections import listed_events
from reelcut.export.events.cut_files import read_cut_list
from reelcut.export.events.cut_rows import placed
from reelcut.sources.timeline import Timeline
from tests.export.results import events_on, saved, timed_events

TIMELINE = timed_events().timeline  # 100 frames, at 25 a second.
LATE = Timeline(80, "video", first_frame=20, times=np.arange(20, 101) / 25, rate=Fraction(25))
SCENES = """Scene Number,Start Frame,Start Timecode,Start Time (seconds),End Frame
1,1,00:00:00.000,0.000,25
2,26,00:00:01.000,1.000,60
3,61,00:00:02.400,2.400,100
"""


def loaded(path, timeline=TIMELINE):
    return listed_events(placed(read_cut_list(path), timeline), timeline)


def cut_by(tmp_path, text, timeline=TIMELINE, name="cuts.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return loaded(tmp_path / name, timeline)


@pytest.mark.parametrize(
    "text",
    [
        *("25\n60\n", "0\r\n25\r\n\r\n60", "25, 60", "25 60", "25;60", "25,60", "25\r60\r"),
        *("[25, 60]", "[\n 25,\n 60\n]", "cuts: 25, 60", "Cuts\n25\n60", "# mine\n25\n60 # sure?"),
        *("2.500000e+01\n6.000000e+01\n", '"25"\n"60"\n', "25,,\n60,,\n,,\n"),
        *("1\n2.4", "1.0, 2.41", "1s\n2.4 s", "0:01\n00:00:02.400", "25\n0:02.4"),
        "00:00:01,000\n00:00:02,400",
        *("start\n25\n60", "START\n0\n25\n60\n", " Start \n0:01\n0:02.4", "start\n1\n2,4\n"),
        *("note;Start\nx;1\ny;2,4\n", "Start Time\n1\n2.4E+00", "frame\tnote\n25\ta\n60\tb"),
        "start,start_time\n25.0,9\n,2.4\n",
        "My cuts\n\nstart,end\n25,\n,\n60,100\n",
        SCENES,
        f"Timecode List:,00:00:01.000,00:00:02.400\n{SCENES}",
    ],
)
def test_every_form_gives_the_same_boundaries(tmp_path, text):
    assert cut_by(tmp_path, text).boundaries.tolist() == [25, 60]


@pytest.mark.parametrize(
    "text",
    [
        "[25, 60]",
        '{"boundaries": [1.0, 2.4]}',
        '[{"Start": 0}, {"start": 25}, {"start": "0:02.4"}]',
    ],
)
def test_json_need_not_be_a_whole_result(tmp_path, text):
    assert cut_by(tmp_path, text, name="cuts.json").boundaries.tolist() == [25, 60]


@pytest.mark.parametrize("text", ["0\n", "start,title\n0,All\n"])
def test_no_boundaries_make_one_event(tmp_path, text):
    assert cut_by(tmp_path, text).n_events == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'Start,Title\n0,007\n25,"Café, día 2"\n60\n',
        "title;start\n007;0\nCafé, día 2;25\n;60\n",
        "0:00 - 007\n0:01 Café, día 2\n0:02.4\n",
    ],
)
def test_titles_stay_text(tmp_path, text, encoding):
    assert cut_by(tmp_path, text, encoding=encoding).titles == ("007", "Café, día 2", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("25\n\n100\n", "row 3: frame 100 is out of range"),
        ("start\n-5\n", "row 2: frame -5 is out of range"),
        ("start\n60\n25\n", "row 3: frame 25 is out of order"),
        ("start\n25\n25\n", "row 3: frame 25 is out of order"),
        ("1.5\n25\n", "row 2: the time 25 is out of range"),
        ("start\n25\nsoon\n", "row 3: 'soon' is neither"),
        ("25\nsoon\n", "row 2: 'soon' is neither"),
        ("00:00:01:05\n", "row 1: '00:00:01:05' is neither"),
        ("start,title\n,Intro\n", "row 2: the start is missing"),
        ("start,title\n0,a\n25,b, c\n", "row 3 has more cells"),
        ('start\n"1,200"\n', "row 2: '1,200' could be"),
        ("0 24\n25 59\n", "row 1: '0 24' holds several numbers"),
        ("from,to\n25,60\n", 'needs a column headed "start"'),
        *((text, "has no frames or times") for text in ("", "none\n", "start,title\n")),
    ],
)
def test_a_bad_row_is_named(tmp_path, text, message):
    with pytest.raises(ReelcutError, match=f"cuts.csv,? {message}"):
        cut_by(tmp_path, text)


def test_times_need_a_source_with_times(tmp_path):
    assert cut_by(tmp_path, "25.0\n", Timeline(100)).boundaries.tolist() == [25]
    with pytest.raises(ReelcutError, match=r"row 1.*--fps"):
        cut_by(tmp_path, "0:01\n", Timeline(100))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json"])
@given(cuts=st.sets(st.integers(1, 99)), title=st.text("'=-#\";,\t\nxé1").map(str.strip))
def test_our_own_files_come_back_as_they_were(tmp_path_factory, suffix, cuts, title):
    events = events_on(TIMELINE, sorted(cuts))
    events = replace(events, titles=(title,) * events.n_events if title else None)
    path = tmp_path_factory.mktemp("cuts") / f"e{suffix}"
    saved(events, path)
    back = loaded(path)
    for name in ("boundaries", "kinds", "key_frames", "groups", "titles"):
        np.testing.assert_array_equal(getattr(back, name), getattr(events, name))
    np.testing.assert_allclose(back.strengths, events.strengths, atol=1e-6)


@pytest.mark.parametrize(
    ("edit", "boundaries"),
    [
        (lambda rows: rows.pop(0), [25, 60]),
        (lambda rows: rows.pop(1), [60]),
        (lambda rows: rows[1].update(start=30), [30, 60]),
        (lambda rows: rows[1].update(start="0:01.2"), [30, 60]),
        (lambda rows: rows[1].update(start_time=1.2), [30, 60]),
        (lambda rows: rows.insert(1, {"start_time": 0.4}), [10, 25, 60]),
        (lambda rows: rows.insert(2, rows[1] | {"start": 50}), [25, 50, 60]),
    ],
)
def test_our_table_may_be_edited(tmp_path, edit, boundaries):
    rows = list(csv.DictReader(saved(timed_events(), tmp_path / "e.csv").splitlines()))
    headings = list(rows[0])
    edit(rows)
    with (tmp_path / "e.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, headings, delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    assert loaded(tmp_path / "e.csv").boundaries.tolist() == boundaries


@pytest.mark.parametrize("name", ["e.csv", "e.json"])
def test_a_table_of_part_of_a_source_fits_the_whole(tmp_path, name):
    saved(events_on(LATE, [5, 40]), tmp_path / name)
    assert loaded(tmp_path / name, LATE).boundaries.tolist() == [5, 40]
    assert loaded(tmp_path / name).boundaries.tolist() == [20, 25, 60]


def test_times_count_from_the_sources_first_frame(tmp_path):
    assert cut_by(tmp_path, "1.0\n2.4\n", LATE).boundaries.tolist() == [5, 40]
    with pytest.raises(ReelcutError, match=r"row 1: the time 0\.2 is out of range"):
        cut_by(tmp_path, "0.2\n", LATE)


def test_a_scene_list_of_variable_rate_video_is_read_by_its_times(tmp_path):
    times = np.append(np.arange(10) / 10, 1 + np.arange(91) / 25)
    assert cut_by(tmp_path, SCENES, replace(TIMELINE, times=times)).boundaries.tolist() == [10, 45]
