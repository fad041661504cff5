import shutil
from fractions import Fraction

import av
import av.logging
import numpy as np
import pytest

from reelcut import limits
from reelcut.errors import DamagedError, ReelcutError
from reelcut.sources.opening import open_frames
from tests.media import shots, write_video

FRAMES = shots()
SHORT_GROUPS = {"g": "12", "sc_threshold": "0"}


def read(path, **reading):
    source = open_frames(path, **reading)
    return np.array([frame.image(source.size) for frame in source.frames()]), source.timeline


def error_from(pictures, expected):
    return np.abs(pictures.astype(int) - expected).mean()


KINDS = {
    "h264.mp4": {"options": SHORT_GROUPS},
    "open-groups.mp4": {"options": {"x264-params": "keyint=12:scenecut=0:open-gop=1"}},
    "gradual.mp4": {"options": {"x264-params": "keyint=12:scenecut=0:intra-refresh=1"}},
    "h264.mkv": {"options": SHORT_GROUPS, "audio_seconds": 5},
    "h264.ts": {"options": SHORT_GROUPS},
    "camcorder.m2ts": {"options": SHORT_GROUPS, "audio_seconds": 3},
    "h264.avi": {"options": SHORT_GROUPS},
    "h264.flv": {"options": SHORT_GROUPS},
    "bare.h264": {"options": SHORT_GROUPS},
    "hevc.mkv": {
        "codec": "libx265",
        "pix_fmt": "yuv420p10le",
        "options": {"x265-params": "log-level=0:keyint=12:pools=none", "preset": "ultrafast"},
    },
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "12", "deadline": "realtime"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj444p"},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2", "qmax": "3"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"qmax": "3"}},
    "prores.mov": {"codec": "prores_ks", "pix_fmt": "yuv422p10le"},
}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return {name: write_video(folder / name, FRAMES, **how) for name, how in KINDS.items()}


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_gives_the_same_frames_and_times(videos, name):
    pictures, timeline = read(videos[name])
    assert error_from(pictures, FRAMES) < 6
    np.testing.assert_allclose(timeline.times, np.arange(71) / 25, atol=1e-6)
    assert (timeline.size, timeline.rate, timeline.partial) == ((72, 128), 25, False)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize(("first", "stop"), [(0, 9), (11, 13), (12, 40), (23, 24), (49, 70)])
def test_a_range_equals_that_part_of_the_whole(videos, name, first, stop):
    whole, _ = read(videos[name])
    part, timeline = read(videos[name], start=first / 25, end=stop / 25)
    np.testing.assert_array_equal(part, whole[first:stop])
    assert timeline.first_frame == first
    assert timeline.times[0] == pytest.approx(first / 25)


@pytest.mark.parametrize("name", KINDS)
def test_chosen_pictures_equal_those_of_a_whole_pass(videos, name):
    whole, timeline = read(videos[name])
    wanted = [0, 5, 5, 11, 12, 35, 36, 58, 69]
    found = list(open_frames(videos[name]).images_at(timeline, wanted))
    np.testing.assert_array_equal(found, whole[wanted])


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_frames_are_turned_as_a_player_turns_them(tmp_path, degrees, mirrored):
    path = write_video(
        tmp_path / "phone.mov",
        FRAMES[:3],
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    expected = np.rot90(FRAMES[:3], degrees // 90, axes=(1, 2))
    assert error_from(read(path)[0], expected[:, :, ::-1] if mirrored else expected) < 6


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert read(write_video(tmp_path / "dvd.mp4", FRAMES[:3], prepare=widen))[1].size == (72, 192)


@pytest.mark.parametrize("name", ["screen.mkv", "screen.mp4", "screen.ts"])
def test_times_come_from_the_frames(tmp_path, name):
    times = 100 + np.cumsum(np.tile([0.04, 0.12, 0.5], 5))
    _, timeline = read(write_video(tmp_path / name, FRAMES[:15], times=times))
    np.testing.assert_allclose(timeline.times[:-1], times - times[0], atol=1e-6)


def test_fps_times_a_bare_stream_only(videos):
    assert read(videos["bare.h264"], fps=10)[1].times[-1] == pytest.approx(7)
    assert read(videos["h264.mp4"], fps=10)[1].times[-1] == pytest.approx(2.8)


@pytest.mark.parametrize("suffix", [".ts", ".h264"])
def test_recordings_of_two_sizes_joined_end_to_end(tmp_path, suffix):
    small = write_video(tmp_path / f"a{suffix}", FRAMES[:20])
    large = write_video(tmp_path / f"b{suffix}", FRAMES[20:].repeat(2, 1).repeat(2, 2))
    joined = tmp_path / f"joined{suffix}"
    joined.write_bytes(small.read_bytes() + large.read_bytes())
    pictures, timeline = read(joined)
    assert error_from(pictures, FRAMES) < 6
    np.testing.assert_allclose(timeline.times, np.arange(71) / 25, atol=1e-6)
    np.testing.assert_array_equal(read(joined, start=1.2)[0], pictures[30:])


def test_a_broadcast_may_start_between_key_frames(videos, tmp_path):
    late = tmp_path / "late.ts"
    with av.open(videos["h264.ts"]) as container:
        offset = list(container.demux())[5].pos
    late.write_bytes(videos["h264.ts"].read_bytes()[offset:])
    np.testing.assert_array_equal(read(late)[0], read(videos["h264.ts"])[0][12:])


@pytest.mark.parametrize(("transfer", "signal"), [(16, 0.38), (18, 0.38)])
def test_hdr_mid_grey_stays_mid_grey(tmp_path, transfer, signal):
    def tag(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    grey = np.full((2, 32, 32, 3), round(255 * signal), np.uint8)
    path = write_video(tmp_path / "hdr.mp4", grey, pix_fmt="yuv420p10le", prepare=tag)
    assert error_from(read(path)[0], 255 * 0.18 ** (1 / 2.2)) < 4


@pytest.mark.parametrize("name", ["día 1 take#2 %d.MP4", "a:b.mp4", "-x [1]*.mp4", "no-suffix"])
def test_any_file_name(videos, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(videos["h264.mp4"], name)
    assert read(name)[1].n_frames == 70


def test_rough_thumbnails_are_close_to_exact_ones(tmp_path):
    source = open_frames(write_video(tmp_path / "large.mp4", shots((4,), (480, 854))))
    exact, rough = ([f.image((18, 32)) for f in source.frames(rough=d)] for d in (False, True))
    assert error_from(np.array(rough), np.array(exact)) < 2.5


SEEKABLE = ["h264.mkv", "h264.avi", "h264.flv", "hevc.mkv", "vp9.webm", "mjpeg.avi", "stream.mp4"]


@pytest.fixture
def packet_at(videos, tmp_path, name):
    """The bytes of a video, and where its 41st frame lies in them."""
    path = videos.get(name) or write_video(
        tmp_path / name, FRAMES, container_options={"movflags": "faststart"}
    )
    with av.open(path) as container:
        packet = list(container.demux(video=0))[40]
        return path.read_bytes(), packet.pos, packet.size


@pytest.mark.parametrize("name", SEEKABLE)
@pytest.mark.parametrize("inside", [0, 0.5])
def test_truncation_is_an_error_or_a_partial_result(packet_at, tmp_path, name, inside):
    data, position, size = packet_at
    path = tmp_path / f"cut-{name}"
    path.write_bytes(data[: position + int(inside * size)])
    with pytest.raises(DamagedError, match=rf"cut-{name} ends early at 00:00:01\.\d\d.*--partial"):
        read(path)
    _, timeline = read(path, partial=True)
    assert timeline.partial
    assert 35 <= timeline.n_frames <= 41
    assert not read(path, end=1)[1].partial


@pytest.mark.parametrize("name", [*SEEKABLE, "h264.ts"])
def test_a_hole_is_an_error(packet_at, tmp_path, name):
    data, position, _ = packet_at
    path = tmp_path / f"hole-{name}"
    path.write_bytes(data[: position - 20] + bytes(600) + data[position + 580 :])
    with pytest.raises(DamagedError, match=rf"hole-{name} (is damaged|ends early) at 00:00:01"):
        read(path)


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("a.gif", "gif", "rgb8"),
        ("a.y4m", "rawvideo", "yuv420p"),
        ("a.mxf", "mpeg2video", "yuv420p"),
        ("a.wmv", "wmv2", "yuv420p"),
    ],
)
def test_truncation_in_formats_that_end_in_silence(tmp_path, name, codec, pix_fmt):
    path = write_video(tmp_path / name, FRAMES, codec=codec, pix_fmt=pix_fmt)
    assert read(path)[1].n_frames == 70
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(DamagedError, match="ends early"):
        read(path)


def test_an_avi_header_s_count_is_no_evidence_but_a_lost_first_frame_is(videos, tmp_path):
    data, path = bytearray(videos["mjpeg.avi"].read_bytes()), tmp_path / "a.avi"
    data[data.index(b"strh") + 40] = 99
    path.write_bytes(data)
    assert read(path)[1].n_frames == 70
    first = data.index(b"movi") + 4
    data[first : first + 8] = bytes(8)
    path.write_bytes(data)
    with pytest.raises(DamagedError):
        read(path)


def test_logging_is_left_as_it_was(videos):
    read(videos["h264.mkv"])
    assert (av.logging.get_level(), av.logging.get_skip_repeated()) == (None, True)


def test_files_that_hold_no_video(tmp_path):
    with av.open(tmp_path / "song.m4a", "w") as container:
        stream = container.add_stream("aac", rate=8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), "f4"), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*stream.encode(silence), *stream.encode()])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("not a video")
    for name, message in {
        "song.m4a": "no video stream",
        "empty.mp4": "is empty",
        "notes.mp4": "not a video",
        "absent.mp4": "No such file",
    }.items():
        with pytest.raises(ReelcutError, match=f"{name}.*{message}"):
            open_frames(tmp_path / name)


def test_limits_refuse_before_any_frame_is_given(videos, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FRAMES", 50)
    with pytest.raises(ReelcutError, match="over the limit"):
        next(open_frames(videos["h264.mp4"]).frames())
    assert read(videos["h264.mp4"], end=1)[1].n_frames == 25
    monkeypatch.setattr(limits, "MAX_SIDE", 100)
    with pytest.raises(ReelcutError, match="128x72, over the limit"):
        open_frames(videos["h264.mp4"])


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"start": 10}, "no frames between 10 s"),
        ({"start": 2, "end": 1}, "must come after"),
        ({"start": -1}, "from 0 up"),
        ({"fps": float("nan")}, "finite"),
        ({"columns": ["a"]}, "applies to tables"),
    ],
)
def test_bad_options(videos, reading, message):
    with pytest.raises(ReelcutError, match=message):
        read(videos["h264.mp4"], **reading)
