from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from reelcut.errors import ReelcutError
from reelcut.export.events.key_frames import save_key_frames
from reelcut.export.events.split import split_events
from reelcut.sources.timeline import Timeline
from tests.export.results import difference, events_on, no_room, read
from tests.media import shots, write_photos, write_video
from tests.sources.videos import joined_bytes, with_edit_list

FRAMES = shots((9, 7, 10), (48, 64))
CUTS = [9, 16]
SPARSE_KEYS = {"g": "6", "sc_threshold": "0", "keyint_min": "6"}
UNEVEN = np.cumsum([0] + [0.04, 0.12, 0.08] * 9)


def wide_pixels(stream):
    stream.codec_context.sample_aspect_ratio = Fraction(2)


def hdr(stream):
    codec = stream.codec_context
    codec.color_trc, codec.color_primaries, codec.colorspace = 18, 9, 9


KINDS = {
    "plain.mp4": {"options": SPARSE_KEYS, "audio_seconds": 1.04},
    "turned.mov": {"prepare": lambda stream: stream.set_display_rotation(90, hflip=True)},
    "wide.mp4": {"prepare": wide_pixels},
    "uneven.mkv": {"times": UNEVEN, "options": SPARSE_KEYS},
    "late.ts": {"times": 100 + np.arange(26) / 25, "options": SPARSE_KEYS},
    "odd.webm": {"codec": "libvpx-vp9", "frames": FRAMES[:, :47, :63]},
    "open-gop.mkv": {
        "codec": "libx265",
        "pix_fmt": "yuv420p10le",
        "prepare": hdr,
        "options": {"x265-params": "keyint=8:scenecut=0:log-level=0:pools=none"},
    },
    "full-range.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "rgb.mov": {"codec": "png", "pix_fmt": "rgb24"},
    "reordered.avi": {"codec": "mpeg4", "options": {"bf": "2", "g": "6"}},
    "bare.h264": {"options": SPARSE_KEYS},
    "lossless.avi": {"codec": "utvideo"},
    "raw.avi": {"codec": "rawvideo"},
    "ycgco.mp4": {"prepare": lambda stream: setattr(stream.codec_context, "colorspace", 8)},
}


@pytest.fixture(scope="module", params=KINDS)
def video(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / f"día %d {request.param}"
    return write_video(path, **{"frames": FRAMES, **KINDS[request.param]})


def assert_copies(found, frames, indices):
    """Each picture is most like the right frame of all, and has its colours."""
    for picture, index in zip(found, indices, strict=True):
        assert np.argmin([difference(picture, frame) for frame in frames]) == index
        assert difference(picture, frames[index]) < 8
        assert abs(picture.mean(axis=(0, 1)) - frames[index].mean(axis=(0, 1))).max() < 2


def clips_in(folder):
    return sorted(folder.glob("event-*"))


@pytest.mark.parametrize("reading", [{}, {"start": 0.3, "end": 0.9}])
def test_clips_have_their_events_frames_and_times(video, tmp_path, reading):
    frames, timeline = read(video, **reading)
    events = events_on(timeline, [2, 3] if reading else CUTS)
    assert split_events(events, tmp_path) == []
    for clip, start, end in zip(clips_in(tmp_path), events.starts, events.ends, strict=True):
        found, about = read(clip)
        assert_copies(found, frames, range(start, end))
        expected = timeline.times[start : end + 1] - timeline.times[start]
        np.testing.assert_allclose(about.times, expected, atol=1e-4)


@pytest.mark.parametrize("reading", [{}, {"start": 0.3, "end": 0.9}])
def test_copied_clips_hold_their_events_and_own_up_to_the_rest(video, tmp_path, reading):
    frames, timeline = read(video, **reading)
    events = events_on(timeline, [2, 3] if reading else CUTS)
    notes = "\n".join(split_events(events, tmp_path, copy=True))
    for clip, start, end in zip(clips_in(tmp_path), events.starts, events.ends, strict=True):
        found, about = read(clip)
        early = next(n for n, frame in enumerate(found) if (frame == frames[start]).all())
        late = len(found) - early - (end - start)
        np.testing.assert_array_equal(found[early : len(found) - late], frames[start:end])
        assert clip.suffix == video.suffix
        assert (f"{clip.name} starts" in notes) == (early > 0)
        assert early == 0 or f"{clip.name} starts {about.times[early]:.3f} s early" in notes
        assert (f"{clip.name} ends {late} frame" in notes) == (late > 0)


def clicking_video(path, codec, rate, offset):
    """Two audio tracks that start after the picture. Each clicks as frames 12 and 20 begin."""
    with av.open(str(path), "w") as container:
        picture = container.add_stream("libx264", 25, {"g": "1"}, width=64, height=48)
        tracks = [container.add_stream(codec, rate, layout="mono") for _ in range(2)]
        for index, image in enumerate(FRAMES):
            frame = av.VideoFrame.from_ndarray(image, format="rgb24")
            frame.pts = 25 * offset + index
            container.mux(picture.encode(frame))
        container.mux(picture.encode())
        wave = np.zeros((1, rate * 4 // 5), np.float32)
        for click in (12 / 25 - 0.2, 20 / 25 - 0.2):
            wave[0, round(click * rate) :][: rate // 500] = 0.8
        for track in tracks:
            audio = av.AudioFrame.from_ndarray(wave, format="fltp", layout="mono")
            audio.sample_rate, audio.pts = rate, round((offset + 0.2) * rate)
            container.mux(track.encode(audio) + track.encode())
    return path


def first_click(clip, track):
    """Seconds from the clip's first picture."""
    with av.open(str(clip)) as container:
        zero = next(container.decode(video=0)).time
    with av.open(str(clip)) as container:
        for frame in container.decode(audio=track):
            samples = abs(frame.to_ndarray()[0]) / (32768 if "s16" in frame.format.name else 1)
            if samples.max() > 0.4:
                return frame.time + (samples > 0.4).argmax() / frame.sample_rate - zero
    return None


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize(
    ("name", "codec", "rate", "offset"),
    [("a.mp4", "aac", 44100, 0), ("a.ts", "aac", 48000, 100), ("a.mkv", "pcm_s16le", 30000, 7)],
)
def test_all_audio_stays_in_step(tmp_path, name, codec, rate, offset, copy):
    video = clicking_video(tmp_path / name, codec, rate, offset)
    split_events(events_on(read(video)[1], CUTS), tmp_path / "out", copy=copy)
    first, second, third = clips_in(tmp_path / "out")
    for track in (0, 1):
        if not (copy and codec.startswith("pcm")):  # There, all the audio is one packet.
            assert first_click(first, track) is None
            assert first_click(second, track) == pytest.approx(3 / 25, abs=0.003)
            assert first_click(third, track) == pytest.approx(4 / 25, abs=0.003)


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("offsets", [(100, 0), (0, 100), (3, 3)])
def test_audio_stays_in_step_after_a_join(tmp_path, offsets, copy):
    parts = [clicking_video(tmp_path / f"{n}.ts", "aac", 48000, at) for n, at in enumerate(offsets)]
    timeline = read(joined_bytes(tmp_path / "joined.ts", *parts))[1]
    split_events(events_on(timeline, [22, 42]), tmp_path / "out", copy=copy)
    _, across, after = clips_in(tmp_path / "out")
    assert first_click(across, 0) == pytest.approx((26 + 12 - 22) / 25, abs=0.003)
    assert first_click(after, 1) == pytest.approx((26 + 20 - 42) / 25, abs=0.003)


def video_with_tones(path, layout, codec="pcm_s16le", **options):
    """Channel n has a tone of 400 + 100 n Hz, unless it is for bass only."""
    channels = av.AudioLayout(layout).channels
    tones = [50 if channel.name == "LFE" else 400 + 100 * n for n, channel in enumerate(channels)]
    wave = 8000 * np.sin(np.arange(50_000)[:, None] * 2 * np.pi / 48000 * tones)
    with av.open(str(path), "w", **options) as container:
        picture = container.add_stream("libx264", 25, SPARSE_KEYS, width=64, height=48)
        track = container.add_stream(codec, 48000)
        track.codec_context.layout = av.AudioLayout(layout)
        for index, image in enumerate(FRAMES):
            frame = av.VideoFrame.from_ndarray(image, format="rgb24")
            samples = wave[1920 * index :][:1920].astype(np.int16).reshape(1, -1)
            for part in np.split(samples, 8, axis=1):
                audio = av.AudioFrame.from_ndarray(part, "s16", layout)
                audio.sample_rate = 48000
                container.mux(track.encode(audio))
            container.mux(picture.encode(frame))
        container.mux(picture.encode() + track.encode())
    return path, tones


def tones_in(clip):
    """The strongest frequency in each channel of each track."""
    with av.open(str(clip)) as container:
        n_tracks = len(container.streams.audio)
    found = []
    for track in range(n_tracks):
        with av.open(str(clip)) as container:
            planar = av.AudioResampler("fltp")
            frames = [
                out for frame in container.decode(audio=track) for out in planar.resample(frame)
            ]
        wave = np.hstack([frame.to_ndarray() for frame in frames])[:, :9600]
        assert wave.std(axis=1).min() > 0.1
        found += (5 * abs(np.fft.rfft(wave)).argmax(axis=1)).tolist()
    return found


@pytest.mark.parametrize("suffix", [".mov", ".mkv"])  # Matroska stores only the count.
@pytest.mark.parametrize(
    "layout", ["2.1", "quad", "5.1(side)", "hexagonal", "7.1", "hexadecagonal"]
)
def test_every_audio_channel_is_kept(tmp_path, layout, suffix):
    video, tones = video_with_tones(tmp_path / f"a{suffix}", layout)
    split_events(events_on(read(video)[1], CUTS), tmp_path / "out")
    assert tones_in(clips_in(tmp_path / "out")[1]) == tones


def test_a_camcorder_s_pcm_is_copied(tmp_path):
    options = {"format": "mpegts", "container_options": {"mpegts_m2ts_mode": "1"}}
    video, tones = video_with_tones(tmp_path / "00001.MTS", "stereo", "pcm_bluray", **options)
    split_events(events_on(read(video)[1], CUTS), tmp_path / "out", copy=True)
    assert [tones_in(clip) for clip in clips_in(tmp_path / "out")] == 3 * [tones]


@pytest.mark.parametrize(
    ("tag", "how"),
    [
        ("hvc1", {"codec": "libx265", "options": {"x265-params": "log-level=0:pools=none"}}),
        ("apco", {"codec": "prores_ks", "pix_fmt": "yuv422p10le", "options": {"profile": "0"}}),
    ],
)
def test_a_copy_keeps_the_codec_tag(tmp_path, tag, how):
    def set_tag(stream):
        stream.codec_context.codec_tag = tag

    video = write_video(tmp_path / "a.mov", FRAMES, prepare=set_tag, **how)
    split_events(events_on(read(video)[1], CUTS), tmp_path / "out", copy=True)
    with av.open(clips_in(tmp_path / "out")[1]) as clip:
        assert clip.streams.video[0].codec_context.codec_tag == tag


def test_an_old_phone_s_video_is_copied(tmp_path):
    video = write_video(tmp_path / "a.3gp", shots((9, 7, 10), (96, 128)), codec="h263")
    split_events(events_on(read(video)[1], CUTS), tmp_path / "out", copy=True)
    assert [clip.suffix for clip in clips_in(tmp_path / "out")] == [".3gp"] * 3


def intra_refresh(folder):
    options = {"x264-params": "keyint=12:scenecut=0:intra-refresh=1"}
    return write_video(folder / "a.mp4", shots(), options=options)


def packed_xvid(folder):
    """Each B-frame shares a packet with the frame before it, and a stub takes its own place."""
    options = {"bf": "1", "g": "12", "qmax": "3"}
    plain = write_video(folder / "plain.m4v", shots(), codec="mpeg4", options=options)
    with av.open(plain) as source, av.open(folder / "a.avi", "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0], opaque=True)
        stream.time_base = Fraction(1, 25)
        stream.codec_context.extradata += b"\0\0\1\xb2DivX503b1393p"
        chunks = []
        for packet in source.demux():
            if packet.size and bytes(packet)[4] >> 6 == 2:
                chunks[-1][0] += bytes(packet)
                chunks.append([b"\0\0\1\xb6\x50\x9f", chunks[-1][1]])
            elif packet.size:
                chunks.append([bytes(packet), packet.is_keyframe])
        for number, (data, is_key) in enumerate(chunks):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, 25), is_key
            packet.pts = packet.dts = number
            target.mux(packet)
    return folder / "a.avi"


@pytest.mark.filterwarnings("ignore::reelcut.errors.DamageWarning")
@pytest.mark.parametrize("make", [intra_refresh, packed_xvid])
def test_a_copy_holds_its_event_where_key_frames_mislead(tmp_path, make):
    frames, timeline = read(make(tmp_path))
    assert len(frames) == 70
    events = events_on(timeline, [13, 20, 26, 33, 47, 53, 62])
    split_events(events, tmp_path / "out", copy=True)
    for clip, start, end in zip(
        clips_in(tmp_path / "out"), events.starts, events.ends, strict=True
    ):
        found = read(clip)[0]
        early = next(n for n, frame in enumerate(found) if (frame == frames[start]).all())
        np.testing.assert_array_equal(found[early:][: end - start], frames[start:end])


def test_a_copy_across_an_edit_is_refused(tmp_path):
    plain = write_video(tmp_path / "a.mp4", FRAMES, options={"bf": "0", **SPARSE_KEYS})
    frames, timeline = read(with_edit_list(plain, tmp_path / "b.mp4", [(2, 6), (15, 8)]))
    with pytest.raises(ReelcutError, match=r"edit list.*leave out --copy"):
        split_events(events_on(timeline, [3]), tmp_path / "out", copy=True)
    assert not (tmp_path / "out").exists()
    split_events(events_on(timeline, [6]), tmp_path / "out", copy=True)
    np.testing.assert_array_equal(read(clips_in(tmp_path / "out")[1])[0], frames[6:])


def test_an_animated_picture_is_encoded_but_not_copied(tmp_path):
    first, *rest = map(Image.fromarray, FRAMES)
    first.save(tmp_path / "a.webp", save_all=True, append_images=rest, duration=40)
    frames, timeline = read(tmp_path / "a.webp")
    with pytest.raises(ReelcutError, match="leave out --copy"):
        split_events(events_on(timeline, CUTS), tmp_path / "out", copy=True)
    split_events(events_on(timeline, CUTS), tmp_path / "out")
    assert_copies(read(clips_in(tmp_path / "out")[1])[0], frames, range(*CUTS))


@pytest.mark.filterwarnings("ignore::reelcut.errors.DamageWarning")
@pytest.mark.parametrize("copy", [False, True])
def test_a_partial_result_splits_up_to_the_damage(tmp_path, copy):
    video = write_video(tmp_path / "a.mkv", FRAMES, options={"g": "1"}, audio_seconds=1)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 4])
    frames, timeline = read(video, partial=True)
    split_events(events_on(timeline, [9]), tmp_path / "out", copy=copy)
    assert [len(read(clip)[0]) for clip in clips_in(tmp_path / "out")] == [9, len(frames) - 9]
    assert "ends early" in (tmp_path / "out/PARTIAL.txt").read_text()


@pytest.mark.parametrize("copy", [False, True])
def test_a_source_that_has_changed_gives_no_clips(tmp_path, copy):
    events = events_on(read(write_video(tmp_path / "a.mp4", FRAMES))[1], CUTS)
    write_video(tmp_path / "a.mp4", FRAMES[:20])
    with pytest.raises(ReelcutError, match=r"a\.mp4"):
        split_events(events, tmp_path / "out", copy=copy)
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


@pytest.mark.parametrize("copy", [False, True])
def test_a_write_that_the_system_refuses_leaves_no_clips(tmp_path, copy):
    events = events_on(read(write_video(tmp_path / "a.mp4", FRAMES, audio_seconds=1))[1], CUTS)
    with pytest.raises(ReelcutError, match=r"cannot write .*out"), no_room():
        split_events(events, tmp_path / "out", copy=copy)
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


def test_photos_are_copied_into_a_folder_an_event(tmp_path):
    album = write_photos(tmp_path / "album", FRAMES[:11])
    split_events(events_on(read(album)[1], [2, 9]), tmp_path / "out")
    folders = clips_in(tmp_path / "out")
    assert [len(list(folder.iterdir())) for folder in folders] == [2, 7, 2]
    assert (folders[2] / "IMG_10.jpg").read_bytes() == (album / "IMG_10.jpg").read_bytes()


def test_key_frames_are_upright_and_full_size(video, tmp_path):
    frames, timeline = read(video, start=0.1)
    events = events_on(timeline, [7, 14])
    save_key_frames(events, tmp_path)
    images = np.array([Image.open(file) for file in clips_in(tmp_path)])
    assert_copies(images, frames, events.key_frames)


def test_key_frames_of_an_array_need_the_array(tmp_path):
    events = events_on(read(FRAMES)[1], CUTS)
    with pytest.raises(ReelcutError, match="source="):
        save_key_frames(events, tmp_path)
    save_key_frames(events, tmp_path, source=FRAMES)
    assert [file.name for file in clips_in(tmp_path)] == [f"event-00{n}.jpg" for n in (1, 2, 3)]


@pytest.mark.parametrize("save", [split_events, save_key_frames])
def test_features_have_no_pictures(tmp_path, save):
    with pytest.raises(ReelcutError, match="video or"):
        save(events_on(Timeline(9), [4]), tmp_path)
