import shutil
from fractions import Fraction

import av
import av.logging
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from reelcut import limits
from reelcut.errors import ReelcutError
from reelcut.media.display import Display
from reelcut.sources.opening import open_frames
from tests.media import shots, write_video
from tests.sources.videos import encode, glimpsed, joined_bytes, read, remux, with_edit_list

FRAMES = shots()
SHORT_GROUPS = {"g": "12", "sc_threshold": "0"}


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
    joined = joined_bytes(tmp_path / f"joined{suffix}", small, large)
    pictures, timeline = read(joined)
    assert error_from(pictures, FRAMES) < 6
    np.testing.assert_allclose(timeline.times, np.arange(71) / 25, atol=1e-6)
    np.testing.assert_array_equal(read(joined, start=1.2)[0], pictures[30:])


@pytest.mark.parametrize(("suffix", "codec"), [(".ts", "libx264"), (".mpg", "mpeg2video")])
@pytest.mark.parametrize("clocks", [(0, 0), (100, 0), (7, 4), (0, 5), (0, 100), (10, 40_000)])
def test_a_clock_that_jumps_either_way_carries_on(tmp_path, suffix, codec, clocks):
    parts = [
        remux(
            write_video(tmp_path / f"{n}{suffix}", frames, codec=codec, options={"g": "12"}),
            tmp_path / f"late-{n}{suffix}",
            delay=clock,
        )
        for n, (frames, clock) in enumerate(zip((FRAMES[:33], FRAMES[33:]), clocks, strict=True))
    ]
    joined = joined_bytes(tmp_path / f"joined{suffix}", *parts)
    pictures, timeline = read(joined)
    np.testing.assert_allclose(timeline.times, np.arange(71) / 25, atol=1e-6)
    assert not timeline.partial
    part, timeline = read(joined, start=2)
    assert timeline.first_frame == 50
    np.testing.assert_array_equal(part, pictures[50:])


def test_a_long_still_in_a_transport_stream_is_no_join(tmp_path):
    times = np.array([0, 0.04, 0.08, 15, 15.04, 30])
    path = write_video(tmp_path / "slides.ts", FRAMES[:6], times=times, options={"g": "1"})
    _, timeline = read(path)
    np.testing.assert_allclose(timeline.times[:-1], times, atol=1e-6)
    assert not timeline.partial


def test_an_edit_list_of_several_segments(tmp_path):
    plain = write_video(tmp_path / "a.mp4", FRAMES, options=SHORT_GROUPS)
    edited = with_edit_list(plain, tmp_path / "edited.mp4", [(3, 15), (29, 14), (52, 15)])
    whole, about = read(edited)
    np.testing.assert_array_equal(whole, read(plain)[0][np.r_[3:18, 29:43, 52:67]])
    assert not about.partial
    for first in (10, 15, 24, 30, 40):
        part, timeline = read(edited, start=about.times[first])
        assert timeline.first_frame == first
        np.testing.assert_array_equal(part, whole[first:])


def test_a_range_keeps_the_palette_that_came_with_the_first_frame(tmp_path):
    palette = np.random.default_rng(0).integers(256, size=(256, 4), dtype=np.uint8)
    frames = [av.VideoFrame.from_ndarray((f[..., 0], palette), "pal8") for f in FRAMES[:9]]
    path = encode(tmp_path / "a.avi", frames, "rawvideo")
    np.testing.assert_array_equal(read(path, start=0.2)[0], read(path)[0][5:])


@pytest.mark.parametrize("suffix", [".webp", ".png", ".avif", ".gif"])
def test_an_animated_picture_is_a_video(tmp_path, suffix):
    frames, path = FRAMES[15:25].copy(), tmp_path / f"a{suffix}"
    frames[1:4, :36] = frames[0, :36]  # So that a frame is stored as a patch on the last.
    first, *rest = map(Image.fromarray, frames)
    durations = [40, 80] * 5
    first.save(path, save_all=True, append_images=rest, duration=durations, quality=90)
    pictures, timeline = read(path)
    assert error_from(pictures, frames) < 6
    np.testing.assert_allclose(timeline.times, np.cumsum([0, *durations]) / 1000, atol=1e-6)
    np.testing.assert_array_equal(read(path, start=0.15)[0], pictures[3:])


@pytest.mark.parametrize("size", [(18, 32), (36, 64)])
@pytest.mark.parametrize("rough", [False, True])
def test_a_small_picture_of_interlaced_video_shows_one_field(tmp_path, size, rough):
    old, new = shots((2, 2), (288, 512))[1:3]
    mixed = np.where(np.arange(288)[:, None, None] % 2, new, old)
    frames, options = [old, mixed], {"flags": "+ildct", "crf": "10"}
    path = write_video(tmp_path / "a.mkv", frames, pix_fmt="yuv422p", options=options)
    exact = [frame.image(size) for frame in open_frames(path).frames()]
    before, during = glimpsed(path, size)[0] if rough else exact
    assert error_from(during, before) < 3


ORANGE = np.array([200, 110, 40])


@pytest.mark.parametrize(
    ("size", "matrix", "planes"),
    [
        ((576, 720), 2, (127, 84, 173)),  # Untagged: BT.601, then BT.709.
        ((720, 1280), 2, (123, 88, 170)),
        ((64, 64), 8, (115, 124, 198)),  # YCgCo
        ((64, 64), 11, (127, 84, 173)),  # A matrix that is not known counts as none.
    ],
)
def test_colours_follow_the_tag_or_else_the_size(tmp_path, size, matrix, planes):
    flat = np.ascontiguousarray(np.full((*size, 3), planes, np.uint8).transpose(2, 0, 1))
    frame = av.VideoFrame.from_ndarray(flat, "yuv444p")
    path = encode(tmp_path / "a.mkv", [frame], "libx264", colorspace=matrix)
    np.testing.assert_allclose(read(path)[0][0, 0, 0], ORANGE, atol=3)


def test_ictcp_keeps_greys_and_the_side_of_grey_that_a_colour_is_on(tmp_path):
    planes = np.full((3, 64, 64), 128, np.uint8)
    planes[2, 32:] = 160  # Cp is red against green.
    frame = av.VideoFrame.from_ndarray(planes, "yuv444p")
    picture = read(encode(tmp_path / "a.mkv", [frame], "libx264", colorspace=14))[0][0]
    np.testing.assert_allclose(picture[0, 0], 130, atol=2)
    assert picture[-1, 0, 0] > 140 > 125 > picture[-1, 0, 1]


def test_timecode_audio_and_a_late_first_frame_are_reported(tmp_path):
    def stamp(stream):
        stream.metadata["timecode"] = "01:00:00:00"

    times = 0.6 + np.arange(5) / 25
    path = write_video(tmp_path / "a.mov", FRAMES[:5], audio_seconds=1, times=times, prepare=stamp)
    _, timeline = read(path)
    assert (timeline.timecode, timeline.audio_channels) == ("01:00:00:00", (1,))
    assert timeline.delay == pytest.approx(0.6)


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
    exact = [frame.image((18, 32)) for frame in source.frames()]
    rough, _ = glimpsed(source.path, (18, 32))
    assert error_from(np.array(rough), np.array(exact)) < 2.5


@pytest.mark.parametrize(
    ("codec", "form", "tags"),
    [
        ("libx264", "yuv420p10le", {"colorspace": 9, "color_trc": 16, "color_primaries": 9}),
        ("libx264", "yuv444p", {"colorspace": 8}),
        ("libx264", "yuv420p", {"colorspace": 1, "color_range": 2}),
        ("ffv1", "yuv411p", {}),
        ("ffv1", "gray16le", {}),
        ("png", "monob", {}),
        ("gif", "rgb8", {}),
    ],
)
def test_rough_thumbnails_keep_the_colours_of_any_format(tmp_path, codec, form, tags):
    halves = np.zeros((302, 400, 3), np.uint8)
    halves[151:] = ORANGE
    frame = av.VideoFrame.from_ndarray(halves, "rgb24").reformat(format=form)
    suffix = {"gif": "gif", "png": "mov"}.get(codec, "mkv")
    path = encode(tmp_path / f"a.{suffix}", [frame] * 2, codec, **tags)
    exact = [frame.image((18, 32)) for frame in open_frames(path).frames()]
    rough, _ = glimpsed(path, (18, 32))
    # A dither has rows of its own.
    assert error_from(np.array(rough), np.array(exact)) < (20 if form in ("monob", "rgb8") else 3)


@given(st.integers(18, 2200), st.sampled_from(["yuv420p", "yuv410p", "yuvj422p", "nv12", "rgb24"]))
@example(1080, "yuv420p")
def test_rough_thumbnails_of_any_height_stay_in_place(height, form):
    ramp = np.linspace(30, 220, height).astype(np.uint8)[:, None, None]
    frame = av.VideoFrame.from_ndarray(np.tile(ramp, (1, 64, 3)), "rgb24").reformat(format=form)
    display = Display(frame, Fraction(1), "ramp")
    rough, exact = (display.image(frame, (18, 32), rough=each) for each in (True, False))
    assert error_from(rough, exact) < 3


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
    (tmp_path / "notes.xyz").write_text("not a video")
    for name, message in {
        "song.m4a": "no video stream",
        "empty.mp4": "is empty",
        "notes.mp4": "not a video",
        "notes.xyz": "not a kind of file that reelcut reads",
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
