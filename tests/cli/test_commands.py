import json

import click
import cv2
import numpy as np
import pytest
import tifffile

from reelcut import ReelcutError, load_events, segment_regions
from tests.cli.running import call
from tests.media import shots, write_photos, write_video

FRAMES = shots()
CUTS = [20, 33, 53]


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_video(tmp_path / "clip.mp4", FRAMES)


def test_events_writes_every_output_in_one_run(tmp_path):
    outputs = "-o e.json -o e.csv -o e.vtt --report e.html --key-frames keys --split clips"
    assert "4 events" in call("events", "clip.mp4", *outputs.split()).output
    saved = json.loads((tmp_path / "e.json").read_text())
    assert (saved["n_frames"], saved["boundaries"]) == (70, CUTS)
    assert [event["start_time"] for event in saved["events"]] == [0, 0.8, 1.32, 2.12]
    assert len(list(tmp_path.glob("keys/*.jpg"))) == len(list(tmp_path.glob("clips/*.mp4"))) == 4


def test_a_range_counts_frames_from_its_start_and_times_from_the_file_s():
    call("events", "clip.mp4", "--start", "0:00.4", "--end", "1.8s", "-o", "e.json")
    events = load_events("e.json")
    assert (events.timeline.first_frame, events.boundaries.tolist()) == (10, [10, 23])
    assert events.timeline.times[events.boundaries] == pytest.approx([0.8, 1.32])


def test_a_saved_result_converts_without_its_video(clip, tmp_path):
    call("events", "clip.mp4", "-o", "e.json", "-o", "direct.vtt")
    clip.unlink()
    call("events", "e.json", "-o", "later.vtt")
    assert (tmp_path / "later.vtt").read_text() == (tmp_path / "direct.vtt").read_text()
    with pytest.raises(ReelcutError, match="saved result"):
        call("events", "e.json", "-n", 2)


def test_tables_photos_and_the_published_method(tmp_path):
    steps = np.repeat([[0, 5], [9, 5], [9, -7]], [37, 30, 25], axis=0)
    np.savetxt("t.csv", steps, delimiter=",", header="a,b", comments="")
    call("events", "t.csv", "--columns", "a", "--fps", "30000/1001", "-o", "t.json")
    assert load_events("t.json").boundaries.tolist() == [37]
    call("events", "t.csv", "--method", "paper", "--local", "-n", 3, "-o", "p.json")
    assert load_events("p.json").boundaries.tolist() == [37, 67]
    call("events", write_photos(tmp_path / "day", FRAMES), "-o", "day.json")
    assert load_events("day.json").boundaries.tolist() == CUTS


def test_regions_writes_what_the_library_returns(tmp_path):
    outputs = "-o labels.tif --overlay o.mp4 --table t.csv --report r.html"
    assert (
        "12 regions in 10 frames"
        in call("regions", "clip.mp4", "-n", 12, "--end", 0.4, *outputs.split()).output
    )
    expected = segment_regions("clip.mp4", n_regions=12, end=0.4).labels
    np.testing.assert_array_equal(tifffile.imread("labels.tif"), expected)
    assert len((tmp_path / "t.csv").read_text().splitlines()) == 13


def test_objects_go_to_every_output_without_their_background(tmp_path):
    rng = np.random.default_rng(0)
    frames = np.array([cv2.blur(rng.integers(60, 200, (96, 128, 3), np.uint8), (3, 3))] * 20)
    coat = cv2.blur(rng.integers(0, 120, (24, 24, 3), np.uint8), (3, 3)) + np.uint8([130, 0, 0])
    for t, frame in enumerate(frames):
        frame[40:64, 20 + 3 * t : 44 + 3 * t] = coat
    np.save("walk.npy", frames)
    outputs = "-o l.json --tracks k.csv --table t.csv --overlay o.mp4 --report r.html"
    assert (
        "1 object in 20"
        in call("regions", "walk.npy", "--level", "objects", *outputs.split()).output
    )
    tracks, table = (np.genfromtxt(name, delimiter=",", names=True) for name in ("k.csv", "t.csv"))
    assert (tracks["frame"].tolist(), set(tracks["id"])) == (list(range(20)), {1})
    assert tracks["centroid_x"] == pytest.approx(31.5 + 3 * np.arange(20), abs=2)
    assert table["own_speed"] == pytest.approx([0, 3], abs=0.5)
    masks = json.loads((tmp_path / "l.json").read_text())["annotations"]
    assert [mask["area"] for mask in masks] == tracks["area"].tolist()


def test_a_crop_has_its_own_labels_and_the_source_s_coordinates():
    outputs = "-o l.npy --table t.csv --tracks k.csv"
    call("regions", "clip.mp4", "-n", 1, "--end", 0.2, "--crop", "8,4,40,28", *outputs.split())
    assert np.load("l.npy").shape == (5, 24, 32)
    for name in ("t.csv", "k.csv"):
        row = np.atleast_1d(np.genfromtxt(name, delimiter=",", names=True))[0]
        assert [row[side] for side in ("x_min", "y_min", "x_max", "y_max")] == [8, 4, 39, 27]


def test_score(tmp_path):
    call("events", "clip.mp4", "-o", "e.json")
    (tmp_path / "truth.txt").write_text("21\n33\n")
    scores = json.loads(call("score", "e.json", "truth.txt", "--json").output)
    assert (scores["recall"], scores["precision"]) == (1, pytest.approx(2 / 3))
    assert "0.5000" in call("score", "e.json", "truth.txt", "--tolerance", 0).output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("events clip.mp4 --copy", "goes with --split"),
        ("events clip.mp4 --window 9", "--method paper"),
        ("events clip.mp4 --start soon", "not a time"),
        ("events clip.mp4 --crop 0,0,9", "not a box"),
        ("events clip.mp4 --fps 1/0", "not a rate"),
        ("events clip.mp4 clip.mp4", "--out-dir"),
        ("events clip.mp4 --out-dir out -o ../e.json", "without a folder"),
        ("events clip.mp4 -o e.doc", r"\.json"),
        ("events clip.mp4 -n 71 -o e.json", "71"),
        ("regions clip.mp4 --overlay clip.mp4 --force", "never overwritten"),
        ("regions clip.mp4 --radius 3", "--method paper"),
    ],
)
def test_a_refusal_leaves_nothing_behind(clip, tmp_path, arguments, message):
    before = clip.read_bytes()
    with pytest.raises((ReelcutError, click.UsageError), match=message):
        call(*arguments.split())
    assert list(tmp_path.iterdir()) == [clip]
    assert clip.read_bytes() == before


def test_demo(tmp_path):
    call("demo", "demo")
    assert load_events("demo/events.json").boundaries.tolist() == [32, 58, 92]
    assert tifffile.imread("demo/labels.tif").shape == (120, 240, 320)
    with pytest.raises(ReelcutError, match="--force"):
        call("demo", "demo")
