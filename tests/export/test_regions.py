import csv
import json
from functools import partial

import av
import cv2
import motmetrics
import numpy as np
import pandas
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from reelcut.errors import ReelcutError
from reelcut.export.records import read_record
from reelcut.export.regions import volumes as label_volumes
from reelcut.export.regions.volumes import save_labels
from reelcut.images import PackedImage
from reelcut.pictures.regions import overlay
from reelcut.pipelines import save_regions
from reelcut.regions.measures import Patches, looks_of, measure
from reelcut.regions.result import LabelledFrame, Regions
from reelcut.regions.segment import segment_regions
from reelcut.regions.table import RegionTable
from reelcut.sources.timeline import Timeline
from tests.export.results import difference, no_room, read
from tests.media import shots, write_photo, write_video
from tests.oracles.region_table import region_row

FRAMES = shots((5, 4), (48, 64))
VOLUMES = ["l.npy", "l.TIF", "l"]
SHAPES = st.tuples(st.integers(1, 4), st.integers(1, 6), st.integers(1, 6))


def load(path):
    if path.is_dir():
        return np.array([Image.open(file) for file in sorted(path.glob("*.png"))])
    return np.load(path) if path.suffix == ".npy" else tifffile.imread(path)


def in_memory(labels, damage=None):
    return Regions(labels, Timeline(len(labels), "frames", damage=damage), int(labels.max()) + 1)


def by_brightness(source, **_):
    """A quick method that reads two frames ahead, as real ones do."""
    held = []
    for frame in source.frames():
        image = frame.image(source.size)
        labels = (cv2.blur(image[..., 1], (9, 9)) // 64).astype(np.int32)
        still = partial(Patches.of_pixels, image, labels, np.zeros((*source.size, 4), "f4"))
        held.append(LabelledFrame(labels, frame.time, frame.duration, PackedImage(image), still))
        if len(held) > 2:
            yield held.pop(0)
    yield from held


@pytest.fixture
def _quick(monkeypatch):
    monkeypatch.setattr("reelcut.pipelines.stream_regions", by_brightness)


@pytest.mark.parametrize("name", VOLUMES)
@given(shape=SHAPES, order=st.sampled_from("CF"))
def test_volumes_read_back(tmp_path_factory, name, shape, order):
    top = 2**16 if name == "l" else 2**31 - 1
    labels = np.random.default_rng(0).integers(0, top, shape, np.int32).copy(order)
    path = tmp_path_factory.mktemp("volume") / name
    save_labels(in_memory(labels), path, record={"name": "día"})
    np.testing.assert_array_equal(load(path).astype(np.int32), labels, strict=True)
    assert read_record(path) == {"name": "día"}


@pytest.mark.parametrize(("limit", "is_big"), [(10**6, False), (3000, True)])
def test_a_tiff_is_big_only_where_it_could_outgrow_the_classic_form(
    tmp_path, monkeypatch, limit, is_big
):
    monkeypatch.setattr(label_volumes, "_CLASSIC_TIFF_BYTES", limit)
    labels = np.random.default_rng(0).integers(0, 10**6, (12, 10, 12), np.int32)
    save_labels(in_memory(labels), tmp_path / "l.tif")
    with tifffile.TiffFile(tmp_path / "l.tif") as tiff:
        assert (tiff.is_bigtiff, [series.axes for series in tiff.series]) == (is_big, ["TYX"])
        np.testing.assert_array_equal(tiff.asarray(), labels)
    with Image.open(tmp_path / "l.tif") as image:  # libtiff, as a second opinion.
        np.testing.assert_array_equal([np.array(p) for p in ImageSequence.Iterator(image)], labels)


def test_an_id_that_does_not_fit_is_an_error(tmp_path):
    labels = np.array([0, 65535, 65536], np.int32).reshape(3, 1, 1)
    with pytest.raises(ReelcutError, match=r"frame 2 .*\.tif"):
        save_labels(in_memory(labels), tmp_path / "l")
    assert not any(tmp_path.iterdir())


def test_a_volume_too_large_for_the_disk_is_refused_with_a_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr(label_volumes, "free_disk_bytes", lambda path: 50_000)
    with pytest.raises(ReelcutError, match=r"MB free; save it as \.tif"):
        save_regions(FRAMES, labels=tmp_path / "l.npy")
    label_volumes.check_room(tmp_path / "l.tif", 9, (48, 64))
    with pytest.raises(ReelcutError, match="--start"):
        label_volumes.check_room(tmp_path / "l.tif", 9000, (48, 64))


@pytest.mark.parametrize(("top", "mode"), [(255, "P"), (256, "I;16")])
def test_pngs_have_a_palette_if_every_id_fits(tmp_path, top, mode):
    labels = np.array([[0, 1], [2, 3], [top, 0], [4, 5]], np.int32)[:, None]
    save_labels(in_memory(labels), tmp_path / "l")
    assert {Image.open(file).mode for file in tmp_path.glob("l/*.png")} == {mode}
    np.testing.assert_array_equal(load(tmp_path / "l"), labels)
    if mode == "P":  # The colours that DAVIS and CVAT expect.
        palette = np.reshape(Image.open(tmp_path / "l/000000.png").getpalette(), (256, 3)).tolist()
        assert palette[:4] == [[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0]]
        assert (palette[8], palette[255]) == ([64, 0, 0], [224, 224, 192])


@given(shape=SHAPES, scale=st.sampled_from([1, 7, 150]), n_ids=st.integers(1, 4))
def test_coco_masks_are_those_of_pycocotools(tmp_path_factory, shape, scale, n_ids):
    labels = np.random.default_rng(0).integers(0, n_ids, shape, np.int32)
    labels = labels.repeat(scale, 1).repeat(scale, 2)
    path = tmp_path_factory.mktemp("coco") / "l.json"
    save_labels(in_memory(labels), path, record={"n": 1})
    coco = COCO(path)
    assert (len(coco.imgs), read_record(path)) == (len(labels), {"n": 1})
    assert len(coco.anns) == sum(len(np.unique(frame)) for frame in labels)
    for found in coco.anns.values():
        mask = labels[found["image_id"] - 1] == found["track_id"]
        expected = coco_mask.encode(np.asfortranarray(mask))
        assert coco.annToRLE(found) == expected | {"counts": expected["counts"].decode()}
        assert (found["area"], found["bbox"]) == (mask.sum(), coco_mask.toBbox(expected).tolist())


@pytest.mark.usefixtures("_quick")
def test_tracks_read_as_csv_and_as_motchallenge(tmp_path):
    save_regions(FRAMES, labels=tmp_path / "l.npy", tracks=tmp_path / "t.csv", fps=5)
    save_regions(FRAMES, tracks=tmp_path / "t.txt")
    labels, rows = load(tmp_path / "l.npy"), pandas.read_csv(tmp_path / "t.csv")
    boxes = motmetrics.io.loadtxt(tmp_path / "t.txt", fmt="mot15-2D")
    assert len(rows) == len(boxes) == sum(len(np.unique(frame)) for frame in labels)
    for row in rows.itertuples():
        y, x = np.nonzero(labels[row.frame] == row.id)
        expected = [row.frame / 5, row.id, x.min(), y.min(), x.max(), y.max(), x.mean(), y.mean()]
        assert row[2:] == pytest.approx([*expected, len(x)], abs=0.0051)
        box = boxes.loc[row.frame + 1, row.id][["X", "Y", "Width", "Height"]]
        assert box.tolist() == [x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1]


@given(shape=SHAPES, scale=st.sampled_from([1, 2, 3]), n_ids=st.integers(1, 9))
def test_the_table_matches_the_obvious_one(shape, scale, n_ids):
    rng = np.random.default_rng(0)
    images = rng.integers(0, 256, (*shape, 3), np.uint8)
    flows = rng.normal(size=(*shape, 4)).astype(np.float32)
    small = rng.integers(0, n_ids, shape, np.int32)
    labels, big_images, big_flows = (
        array.repeat(scale, 1).repeat(scale, 2) for array in (small, images, flows * scale)
    )
    table = RegionTable()
    for t in range(shape[0]):
        looks = looks_of(Patches.of_pixels(images[t], small[t], flows[t]), labels[t].shape)
        table.add(measure(np.asfortranarray(labels[t]), looks))
    columns = table.columns(Timeline(shape[0]))
    assert columns["region"].tolist() == np.unique(labels).tolist()
    for index, region in enumerate(columns["region"]):
        for heading, value in region_row(region, labels, big_images, big_flows).items():
            slack = 0.001 if heading.startswith(("motion", "own")) else 0.051
            assert columns[heading][index] == pytest.approx(value, abs=slack, nan_ok=True), heading


def test_one_pass_over_an_iterator_writes_what_segment_regions_gives(tmp_path):
    expected = segment_regions(FRAMES, n_regions=6)
    names = {"labels": "l.npy", "table": "t.tsv", "overlay": "o.mp4", "report": "r.html"}
    paths = {kind: tmp_path / name for kind, name in names.items()}
    summary = save_regions(iter(FRAMES), n_regions=6, fps=5, record={"n": 6}, **paths)
    assert (summary.n_frames, summary.n_regions) == (9, expected.n_regions)
    np.testing.assert_array_equal(load(paths["labels"]), expected.labels)
    rows = list(csv.DictReader(paths["table"].read_text().splitlines(), delimiter="\t"))
    assert [int(row["area"]) for row in rows] == np.bincount(expected.labels.ravel()).tolist()
    assert max(float(row["end_time"]) for row in rows) == 1.8
    assert [read_record(path) for path in paths.values()] == [{"n": 6}] * 4


@pytest.mark.usefixtures("_quick")
def test_the_overlay_keeps_the_timing_and_is_fit_for_browsers(tmp_path):
    times = np.cumsum([7] + [0.04, 0.2] * 4)
    video = write_video(tmp_path / "a.mkv", FRAMES[:, :47, :63], pix_fmt="yuv444p", times=times)
    save_regions(video, labels=tmp_path / "l.npy", overlay=tmp_path / "o.mp4", start=0.2)
    (frames, timeline), (found, about) = read(video, start=0.2), read(tmp_path / "o.mp4")
    np.testing.assert_allclose(about.times, timeline.times - timeline.times[0], atol=1e-4)
    drawn = np.array(list(map(overlay, frames, load(tmp_path / "l.npy"), strict=True)))
    assert found.shape[1:3] == (48, 64)
    assert difference(found[:, :47, :63], drawn) < 12
    with av.open(str(tmp_path / "o.mp4")) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    content = (tmp_path / "o.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


@pytest.mark.usefixtures("_quick")
@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 1, 2001), (2, 5, 2)])
@pytest.mark.parametrize("fps", [None, 0.001, 200_000])
def test_any_size_and_rate_give_an_overlay_and_a_report(tmp_path, shape, fps):
    outputs = {"overlay": tmp_path / "o.mp4", "report": tmp_path / "r.html"}
    save_regions(np.zeros(shape, np.uint8), fps=fps, **outputs)
    assert len(read(outputs["overlay"])[0]) == shape[0]


@pytest.mark.usefixtures("_quick")
def test_photos_taken_hours_apart_make_a_short_overlay(tmp_path):
    (tmp_path / "album").mkdir()
    for hour in range(3):
        write_photo(tmp_path / f"album/{hour}.jpg", FRAMES[0], captured=f"2020:01:01 0{hour}:00:00")
    save_regions(tmp_path / "album", overlay=tmp_path / "o.mp4")
    np.testing.assert_allclose(read(tmp_path / "o.mp4")[1].times, [0, 0.1, 0.2, 0.3])


@pytest.mark.usefixtures("_quick")
def test_damage_leaves_nothing_or_marks_everything(tmp_path):
    video = write_video(tmp_path / "a.mkv", FRAMES, options={"g": "1"})
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 4])
    names = {"labels": "l.tif", "table": "t.csv", "overlay": "o.mp4", "report": "r.html"}
    paths = {kind: tmp_path / name for kind, name in names.items()}
    with pytest.raises(ReelcutError, match="--partial"):
        save_regions(video, **paths)
    assert list(tmp_path.iterdir()) == [video]
    save_regions(video, partial=True, **paths)
    save_regions(video, partial=True, labels=tmp_path / "l.npy")
    save_regions(video, partial=True, labels=tmp_path / "l")
    assert "ends early" in json.loads(tifffile.tiffcomment(paths["labels"]))["damage"]
    assert paths["table"].read_text().splitlines()[1].endswith(",true")
    with av.open(str(paths["overlay"])) as container:
        assert "ends early" in container.metadata["comment"]
    for name in ("r.html", ".l.npy.reelcut", "l/PARTIAL.txt"):
        assert "ends early" in (tmp_path / name).read_text()


@pytest.mark.usefixtures("_quick")
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *(("labels", name) for name in VOLUMES),
        ("labels", "l.json"),
        ("table", "t.csv"),
        ("tracks", "t.csv"),
        ("overlay", "o.mp4"),
    ],
)
def test_a_write_that_the_system_refuses_leaves_nothing(tmp_path, kind, name):
    save_regions(FRAMES, table=tmp_path / "warm.csv")  # Numba must not meet the limit below.
    (tmp_path / "warm.csv").unlink()
    with pytest.raises(ReelcutError, match=f"cannot write .*{name}"), no_room():
        save_regions(FRAMES, **{kind: tmp_path / name})
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["labels", "table", "tracks", "overlay", "report"])
def test_a_wrong_extension_is_refused(tmp_path, kind):
    with pytest.raises(ReelcutError, match=f"cannot save .*{kind}"):
        save_regions(FRAMES, **{kind: tmp_path / "out.gif"})
