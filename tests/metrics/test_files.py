import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from reelcut.errors import ReelcutError
from reelcut.events.segment import segment_events
from reelcut.export.events.formats import save_events
from reelcut.metrics import region_scores
from reelcut.metrics.files import score_files
from reelcut.pipelines import save_regions

PERFECT = {"precision": 1, "recall": 1, "f_measure": 1}
RNG = np.random.default_rng(0)
LABELS = RNG.integers(0, 400, (3, 6, 8), dtype=np.int32)
TRUTH = {t: RNG.integers(0, 3, (6, 8), dtype=np.uint8) for t in (0, 2)}


@pytest.fixture(autouse=True)
def _in_a_folder_with_truth(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("truth.txt", "30\n76\n")
    write_pngs("truth", TRUTH)
    np.save("labels.npy", LABELS)


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def write_pngs(folder, frames, name="{:05d}.png"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, frame in frames.items():
        Image.fromarray(frame).save(Path(folder, name.format(number)))


@pytest.mark.parametrize("suffix", [".json", ".csv", ".tsv"])
def test_saved_events_are_read_with_their_length(suffix):
    save_events(segment_events(np.repeat([0.0, 9, 4], [30, 46, 24]), n_events=3), f"a{suffix}")
    assert score_files(f"a{suffix}", write("ends.txt", "0 30 76 100"), tolerance=0) == PERFECT
    with pytest.raises(ReelcutError, match="frame 150, but the events cover only 100"):
        score_files(f"a{suffix}", write("long.txt", "30 76 150"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "76, 30"),
        ("a.txt", "[30 76]"),
        ("a.txt", "\ufeff# by eye\r\n\r\n0\r\n30  # door\r\n76"),
        ("a.txt", "30\r76\r"),
        ("a.txt", "cuts: 30; 76"),
        ("a.txt", "3.000e+01\n7.600e+01\n"),
        ("a.txt", "30\n76\n".encode("utf-16")),
        ("a.csv", "frame\n30\n76\n"),
        ("a.csv", 'Name;Start;End\n"a;b";0;29\nc;30;75\n;;\nd;76;99\n'),
        ("a.json", "[30, 76]"),
        ("a.json", '{"format_version": 1, "n_frames": 90, "boundaries": [30, 76], "events": []}'),
    ],
)
def test_boundaries_as_people_type_them(name, content):
    assert score_files(write(name, content), "truth.txt", tolerance=0) == PERFECT


def test_boundaries_in_arrays_and_none_at_all():
    np.save("a.npy", [30, 78])
    np.savez("a.npz", features=np.zeros((90, 2)), boundaries=[30, 76])
    assert score_files("a.npy", "a.npz") == PERFECT
    assert score_files("a.npy", "a.npz", tolerance=1)["f_measure"] == 0.5
    assert score_files(write("none.txt", ""), "truth.txt")["recall"] == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "cuts\n30\n1.25\n", "line 3: '1.25' is not a frame number"),
        ("a.txt", "30\n00:01:02\n", "line 2"),
        ("a.txt", "-4", "not a frame number"),
        ("a.txt", "hello there\n", "no frame numbers"),
        ("a.txt", "0\n" * 9 + "1\n" * 9, "a label for each frame"),
        ("a.csv", "x,y\n1,2\n", "line 1"),
        ("a.csv", "start,end\n0,5\n,9\n", "line 3"),
        ("a.csv", "start time,end time\n0,5\n", 'headed just "start"'),
        ("a.json", "{", "not JSON"),
        ("a.json", "{}", 'no "boundaries"'),
        ("a.json", '{"boundaries": null}', "whole frame numbers"),
        ("a.mp4", b"\0\0\0 ftypisom", "cannot score"),
        ("a.npy", b"", "ends early"),
        ("a.tif", b"II*\0", "holds events and a.tif regions"),
    ],
)
def test_bad_boundary_files_are_named(name, content, message):
    with pytest.raises(ReelcutError, match=message) as error:
        score_files(write(name, content), "truth.txt")
    assert name in str(error.value)


def test_results_of_different_lengths_are_refused():
    short, long = (
        write(f"{n}.json", json.dumps({"n_frames": n, "boundaries": []})) for n in (5, 9)
    )
    with pytest.raises(ReelcutError, match="covers 5 frames"):
        score_files(short, long)


def test_every_label_format_scores_alike():
    tifffile.imwrite("pages.tif", LABELS, photometric="minisblack", bigtiff=True)
    tifffile.imwrite("planes.tif", LABELS, photometric="rgb", planarconfig="separate")
    tifffile.imwrite(
        "fiji.tif", LABELS.astype(np.uint16), imagej=True, truncate=True, metadata={"axes": "TYX"}
    )
    write_pngs("pngs", dict(enumerate(LABELS.astype(np.uint16))), "take2_{}.PNG")
    write_pngs("clip/truth", {t: np.dstack([frame] * 3) for t, frame in TRUTH.items()})
    expected = asdict(region_scores(LABELS, TRUTH))
    for result in ("labels.npy", "pages.tif", "planes.tif", "fiji.tif", "pngs"):
        assert score_files(result, "truth") == score_files(result, "clip") == expected


@pytest.mark.parametrize("name", ["a.tif", "a/"])
def test_saved_regions_are_read(name):
    frames = np.repeat([0, 255], 20).astype(np.uint8) * np.ones((2, 32, 1), np.uint8)
    for path in (name, "a.npy"):
        save_regions(frames, labels=path, n_regions=2)
    assert score_files(name, "a.npy")["achievable_iou"] == 1


def test_white_is_the_object_of_a_black_and_white_mask():
    tifffile.imwrite("labels.tif", LABELS % 2, photometric="minisblack")
    write_pngs("masks", dict(enumerate((LABELS % 2 * 255).astype(np.uint8))))
    assert score_files("labels.tif", "masks")["achievable_iou"] == 1


def test_a_penalty_beside_the_truth_is_used():
    plain = score_files("labels.npy", "truth")["overall_error"]
    np.savetxt("penalty.txt", 0.5 - 0.5 * np.eye(3))
    assert score_files("labels.npy", "truth")["overall_error"] == plain / 2 > 0
    for content in ("", "0 x"):
        write("penalty.txt", content)
        with pytest.raises(ReelcutError, match=r"penalty\.txt must be"):
            score_files("labels.npy", "truth")


@pytest.mark.parametrize("name", ["labels.npy", "labels.tif", "pngs/00001.png"])
def test_a_file_cut_short_never_scores_as_a_shorter_result(name):
    with tifffile.TiffWriter("labels.tif") as file:
        for frame in LABELS:
            file.write(frame, metadata=None)
    write_pngs("pngs", dict(enumerate(LABELS.astype(np.uint16))))
    whole = Path(name).read_bytes()
    for length in range(0, len(whole) - 30, 7):
        write(name, whole[:length])
        with pytest.raises(ReelcutError, match=Path(name).name):
            score_files(name.partition("/")[0], "truth")


def test_bad_folders_are_named():
    write_pngs("empty", {})
    write_pngs("colour", {0: np.full((6, 8, 3), (1, 2, 3), np.uint8)})
    write_pngs("twice", TRUTH)
    write_pngs("twice", TRUTH, "{}.png")
    for result, message in {
        "missing": "cannot read missing",
        "empty": "holds no PNGs",
        "colour": "in colour",
        "twice": "same frame number",
        "truth": "no PNG for frame 1",
    }.items():
        with pytest.raises(ReelcutError, match=message):
            score_files(result, "truth")
