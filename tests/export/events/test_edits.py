from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

from reelcut.export.events.edits import edit_of
from reelcut.export.events.formats import save_events
from reelcut.export.events.json_file import load_events
from reelcut.sources.timeline import Timeline
from tests.export.results import events_on, read, saved, timed_events
from tests.media import shots, write_video

NTSC = Fraction(30000, 1001)


@pytest.fixture
def otio():
    return pytest.importorskip("opentimelineio")


@pytest.mark.parametrize("rate", [Fraction(24000, 1001), Fraction(25), NTSC, 2 * NTSC])
@pytest.mark.parametrize("tag", ["00:00:00:00", "00:00:00;00"])
def test_timecodes_agree_with_opentimelineio(otio, rate, tag):
    edit = edit_of(timed_events(rate, timecode=tag), whole_frames=True)
    assert edit.timecode(24 * 3600 * round(rate) - 2592 * round(rate / 30) * edit.drop_frame) == (
        "00:00:00;00" if edit.drop_frame else "00:00:00:00"
    )
    # Its non-drop timecode at NTSC rates starts again 86 seconds before midnight.
    minutes = np.r_[:22, 59:62, 1435:1438] * 60 * float(rate)
    for position in np.add.outer(minutes.round(), np.arange(-6, 7)).clip(0).ravel().tolist():
        time = otio.opentime.RationalTime(position, float(rate))
        assert edit.timecode(position) == time.to_timecode(time.rate, edit.drop_frame)


@pytest.mark.parametrize("suffix", [".otio", ".edl"])
@pytest.mark.parametrize("rate", [Fraction(25), Fraction(24000, 1001), Fraction(30000, 1001)])
def test_edit_lists_are_frame_exact(otio, tmp_path, suffix, rate):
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


def camera_events(tmp_path, rate, timecode, audio_channels=(2,)):
    events = timed_events(
        rate, path=tmp_path / "it's A&B.mov", timecode=timecode, audio_channels=audio_channels
    )
    return events.with_boundaries([25, 60], ['Bob\'s <"intro"> & co', "", "End"])


TIMECODES = [
    (Fraction(25), "01:00:00:00"),
    (Fraction(24000, 1001), "10:59:59:23"),
    (NTSC, "01:00:59;28"),
    (NTSC, "01:00:59:28"),
    (2 * NTSC, "23:41:07;31"),
]


@pytest.mark.parametrize("suffix", [".otio", ".edl", ".xml"])
@pytest.mark.parametrize(("rate", "timecode"), TIMECODES)
def test_edits_have_the_sources_timecode_and_audio(otio, tmp_path, suffix, rate, timecode):
    events, path = camera_events(tmp_path, rate, timecode), tmp_path / f"e{suffix}"
    text = saved(events, path)
    edit = otio.adapters.read_from_file(
        str(path), **({"rate": float(rate)} if suffix == ".edl" else {})
    )
    origin = otio.opentime.from_timecode(timecode, float(rate)).value
    assert [track.kind for track in edit.tracks] == ["Video", "Audio", "Audio"][
        : 3 - (suffix == ".otio")
    ]
    for track in edit.tracks:
        spans = [(c.source_range.start_time.value - origin, c.duration().value) for c in track]
        assert spans == [(0, 25), (25, 35), (60, 40)]
        assert {clip.media_reference.target_url for clip in track} == {
            events.timeline.path.as_uri()
        }
    if suffix == ".edl":
        assert f" {timecode} " in text
        assert "* COMMENT: End" in text
    else:
        assert [clip.name for clip in edit.tracks[0]] == [events.titles[0], "it's A&B.mov", "End"]
    if suffix == ".xml":
        assert ElementTree.fromstring(text).findtext(".//file/timecode/string") == timecode


@pytest.mark.parametrize(("rate", "timecode"), TIMECODES)
def test_final_cut_xml_counts_in_exact_seconds(otio, tmp_path, rate, timecode):
    events = camera_events(tmp_path, rate, timecode, (2, 1))
    root = ElementTree.fromstring(saved(events, tmp_path / "e.fcpxml"))

    def frames(element, *names):
        return [Fraction(element.get(name).removesuffix("s")) * rate for name in names]

    origin, asset = otio.opentime.from_timecode(timecode, float(rate)).value, root.find(".//asset")
    assert frames(root.find(".//format"), "frameDuration") == [1]
    assert frames(asset, "start", "duration") == [origin, 100]
    assert (asset.get("hasAudio"), asset.get("audioChannels")) == ("1", "3")
    assert [frames(clip, "offset", "start", "duration") for clip in root.find(".//spine")] == [
        [0, origin, 25],
        [25, origin + 25, 35],
        [60, origin + 60, 40],
    ]
    clips = otio.adapters.read_from_file(str(tmp_path / "e.fcpxml")).find_clips()
    assert [clip.name for clip in clips] == [events.titles[0], "it's A&B.mov", "End"]
    assert clips[0].media_reference.target_url == events.timeline.path.as_uri()


@pytest.mark.parametrize("audio_channels", [(), (1,)])
def test_a_long_premiere_xml_is_one_unbroken_edit(otio, tmp_path, audio_channels):
    timeline = Timeline(250, "video", tmp_path / "a.mp4", 0, np.arange(251) / 25, Fraction(25))
    events = events_on(replace(timeline, audio_channels=audio_channels), range(1, 250))
    root = ElementTree.fromstring(saved(events, tmp_path / "e.xml"))
    edit = otio.adapters.read_from_file(str(tmp_path / "e.xml"))
    assert len(edit.tracks) == 1 + len(audio_channels)
    for track in edit.tracks:
        assert [clip.source_range.start_time.value for clip in track] == list(range(250))
    ids = [clip.get("id") for clip in root.iter("clipitem")]
    assert len(set(ids)) == len(ids)
    assert {link.text for link in root.iter("linkclipref")} == set(ids if audio_channels else ())
    assert len(root.findall(".//file/pathurl")) == 1


def test_an_edl_passes_midnight_and_scales_a_fast_timecode(tmp_path):
    text = saved(camera_events(tmp_path, Fraction(25), "23:59:59:00", ()), tmp_path / "e.edl")
    assert " V     C        00:00:00:00 00:00:01:10 00:00:01:00 00:00:02:10" in text
    text = saved(camera_events(tmp_path, Fraction(120), "01:00:00:100", (1,)), tmp_path / "e.edl")
    assert " B     C        01:00:00:50 " in text


def test_a_tag_that_is_no_timecode_is_passed_over(tmp_path):
    text = saved(camera_events(tmp_path, Fraction(25), "take 2"), tmp_path / "e.edl")
    assert " C        00:00:00:00 00:00:01:00 " in text


def test_timecode_and_audio_come_from_the_file(tmp_path):
    def stamp(stream):
        stream.metadata["timecode"] = "01:00:00:00"

    video = write_video(tmp_path / "a.mov", shots(), audio_seconds=2.8, prepare=stamp)
    line = "002  a        B     C        01:00:00:20 01:00:02:20 00:00:00:20 00:00:02:20"
    events = events_on(read(video)[1], [20])
    as_version_1 = replace(events.timeline, timecode=None, audio_channels=())
    assert line in saved(replace(events, timeline=as_version_1), tmp_path / "e.edl")
    save_events(events, tmp_path / "e.json")
    video.unlink()
    assert line in saved(load_events(tmp_path / "e.json"), tmp_path / "e.edl")
