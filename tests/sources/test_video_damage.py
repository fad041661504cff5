import av
import numpy as np
import pytest
from PIL import Image

from reelcut.errors import DamagedError, DamageWarning
from reelcut.sources.opening import open_frames
from tests.media import shots, write_video
from tests.sources.videos import read, remux

FRAMES = shots()
GROUPS = {"g": "12", "sc_threshold": "0"}
HEVC = {"x265-params": "log-level=0:keyint=12:scenecut=0:pools=none", "preset": "ultrafast"}
FRAGMENTS = {"movflags": "frag_keyframe+empty_moov"}
KINDS = {
    "h264.mp4": {"options": GROUPS, "container_options": {"movflags": "faststart"}},
    "h264.mkv": {"options": GROUPS, "audio_seconds": 2.8},
    "h264.avi": {"options": GROUPS},
    "h264.flv": {"options": GROUPS},
    "hevc.mkv": {"codec": "libx265", "options": HEVC},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "12", "deadline": "realtime"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj444p"},
    "mpeg2.mxf": {"codec": "mpeg2video"},
    "h264.ts": {"options": GROUPS},
    "hevc.ts": {"codec": "libx265", "options": HEVC},
    "mpeg2.ts": {"codec": "mpeg2video", "options": {"g": "12", "bf": "2", "qmax": "3"}},
    "fragments.mp4": {"options": GROUPS, "container_options": FRAGMENTS},
    "live.mkv": {"options": GROUPS, "container_options": {"live": "1", "cluster_time_limit": "0"}},
}
WITH_LENGTH, WITHOUT_LENGTH = list(KINDS)[:8], list(KINDS)[8:]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return {name: write_video(folder / name, FRAMES, **how) for name, how in KINDS.items()}


def place_of(path, number):
    """Where a video packet lies in a file, and its size."""
    with av.open(path) as container:
        packet = list(container.demux(video=0))[number]
        return packet.pos, packet.size


def changed(source, folder, start, stop=None, filling=b""):
    """A copy with the bytes from `start` to `stop`, or to the end, replaced."""
    data, path = source.read_bytes(), folder / f"bad-{source.name}"
    path.write_bytes(data[:start] + filling + (data[stop:] if stop else b""))
    return path


def read_with_warning(path, **reading):
    with pytest.warns(DamageWarning, match=f"{path.name} is damaged at 00:00:0") as warned:
        pictures, timeline = read(path, **reading)
    assert len(warned) == 1
    assert timeline.partial
    return pictures, timeline


def assert_true_outside_the_damage(pictures, timeline, whole):
    """Each frame of the intact file is either there, at its own time, or in a named stretch."""
    found = dict(zip(np.rint(timeline.times * 25).tolist(), pictures, strict=False))
    for index, picture in enumerate(whole):
        if not any(start <= index / 25 + 1e-6 < end for start, end in timeline.damaged):
            np.testing.assert_array_equal(found[index], picture)


@pytest.mark.parametrize("name", WITH_LENGTH)
@pytest.mark.parametrize("inside", [0, 0.5])
@pytest.mark.filterwarnings("ignore::reelcut.errors.DamageWarning")
def test_a_file_that_ends_well_before_it_should_needs_partial(videos, tmp_path, name, inside):
    position, size = place_of(videos[name], 40)
    path = changed(videos[name], tmp_path, position + int(inside * size))
    with pytest.raises(DamagedError, match=rf"{name} ends early at 00:00:01\.\d\d.*--partial"):
        read(path)
    _, timeline = read(path, partial=True)
    assert "ends early" in timeline.damage
    assert 35 <= timeline.n_frames <= 41
    assert not read(path, end=1)[1].partial


@pytest.mark.parametrize(
    ("name", "number"), [(name, 36) for name in WITHOUT_LENGTH] + [("h264.mp4", 68)]
)
def test_a_capture_that_was_stopped_is_read_to_its_end(videos, tmp_path, name, number):
    position, size = place_of(videos[name], number)
    _, timeline = read_with_warning(changed(videos[name], tmp_path, position + size // 2))
    assert abs(timeline.n_frames - number) <= 3
    assert timeline.damaged[-1][1] >= timeline.times[-1]


@pytest.mark.parametrize(
    "name", [name for name in KINDS if name not in ("mpeg2.mxf", "fragments.mp4")]
)
def test_a_hole_is_named_and_read_through(videos, tmp_path, name):
    position, _ = place_of(videos[name], 40)
    path = changed(videos[name], tmp_path, position - 20, position + 580, bytes(600))
    pictures, timeline = read_with_warning(path)
    assert_true_outside_the_damage(pictures, timeline, read(videos[name])[0])
    assert timeline.damaged[0][0] > 1.2
    assert not read(path, end=1)[1].partial


@pytest.mark.parametrize("name", ["h264.ts", "hevc.ts", "mpeg2.ts"])
@pytest.mark.parametrize("last", [26, 55])
def test_lost_transport_packets_leave_later_times_true(videos, tmp_path, name, last):
    start, stop = (place_of(videos[name], number)[0] for number in (26, last))
    path = changed(videos[name], tmp_path, start, stop + 188)
    pictures, timeline = read_with_warning(path)
    assert_true_outside_the_damage(pictures, timeline, read(videos[name])[0])
    assert len(timeline.damaged) == 1
    assert timeline.times[-1] == pytest.approx(2.8)
    assert not read(path, start=2.7)[1].partial


@pytest.mark.parametrize("suffix", [".ts", ".mp4", ".mkv"])
@pytest.mark.parametrize("name", ["h264.ts", "hevc.ts"])
def test_a_start_between_key_frames(videos, tmp_path, name, suffix):
    path = remux(videos[name], tmp_path / f"late{suffix}", keep=range(5, 70))
    pictures, timeline = read_with_warning(path)
    np.testing.assert_array_equal(pictures[-58:], read(videos[name])[0][12:])
    assert timeline.damaged[0][0] == 0
    assert timeline.damaged[-1][1] < 0.2


@pytest.mark.parametrize("name", ["h264.mp4", "hevc.mkv"])
@pytest.mark.filterwarnings("ignore::reelcut.errors.DamageWarning")
def test_two_trims_joined_without_encoding(videos, tmp_path, name):
    with av.open(videos[name]) as container:
        keys = [n for n, packet in enumerate(container.demux(video=0)) if packet.is_keyframe]
    keep = [*range(keys[1] + 6), *range(keys[3], 70)]
    pictures, timeline = read(remux(videos[name], tmp_path / "joined.mp4", keep=keep))
    np.testing.assert_array_equal(pictures[-34:], read(videos[name])[0][36:])
    assert timeline.times[-1] == pytest.approx(2.8)


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [("a.gif", "gif", "rgb8"), ("a.y4m", "rawvideo", "yuv420p"), ("a.ogv", "libvpx", "yuv420p")],
)
def test_a_cut_is_named_in_formats_that_record_no_length(tmp_path, name, codec, pix_fmt):
    path = write_video(tmp_path / name, FRAMES, codec=codec, pix_fmt=pix_fmt)
    assert not read(path)[1].partial
    _, timeline = read_with_warning(changed(path, tmp_path, path.stat().st_size * 2 // 3 + 9))
    assert timeline.damaged[-1][1] == pytest.approx(timeline.times[-1])


def test_an_avi_header_s_count_is_no_evidence(videos, tmp_path):
    count = videos["mjpeg.avi"].read_bytes().index(b"strh") + 40
    _, timeline = read(changed(videos["mjpeg.avi"], tmp_path, count, count + 1, bytes([99])))
    assert (timeline.n_frames, timeline.partial) == (70, False)


def test_a_source_that_is_read_twice_warns_once(videos, tmp_path):
    source = open_frames(remux(videos["h264.ts"], tmp_path / "late.ts", keep=range(5, 70)))
    with pytest.warns(DamageWarning) as warned:
        assert len([*source.frames(), *source.frames()]) == 2 * 58
    assert len(warned) == 1


def test_a_capture_that_was_stopped_long_before_its_planned_end(videos, tmp_path):
    path = changed(videos["h264.mkv"], tmp_path, place_of(videos["h264.mkv"], 30)[0] + 9)
    size = path.read_bytes().index(bytes.fromhex("18538067")) + 5
    unclosed = changed(path, tmp_path, size, size + 7, b"\xff" * 7)
    assert abs(read_with_warning(unclosed)[1].n_frames - 30) <= 3


@pytest.mark.parametrize(("name", "filling"), [(b"ANMF", b"ANMG"), (b"VP8 ", bytes(8))])
def test_a_webp_with_a_broken_frame_is_not_a_shorter_one(tmp_path, name, filling):
    first, *rest = map(Image.fromarray, FRAMES[:9])
    first.save(path := tmp_path / "a.webp", save_all=True, append_images=rest, xmp=b"<x/>")
    assert read(path)[1].n_frames == 9
    start = path.read_bytes().rindex(name)
    with pytest.raises(DamagedError):
        read(changed(path, tmp_path, start, start + len(filling), filling))
