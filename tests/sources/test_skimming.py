"""Reading in chunks, and past unseen frames, against a plain pass over every frame."""

import threading
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.errors import DamagedError
from reelcut.media import chunk_reader, chunks
from reelcut.media.glimpses import Skim
from reelcut.sources.opening import open_frames
from tests.media import shots, write_video
from tests.sources.test_video import KINDS as ORDINARY
from tests.sources.test_video_damage import changed, place_of
from tests.sources.videos import glimpsed, joined_bytes, remux, with_edit_list

FRAMES, SIZE = shots(), (36, 64)


def x264(settings, preset="medium"):
    return {"options": {"preset": preset, "x264-params": f"keyint=16:scenecut=0:{settings}"}}


# With the share of frames that need no decoding if all is calm.
SKIPPING = {
    "one-reference.mp4": (x264("b-adapt=0", "veryfast"), 0.6),
    "one-reference.ts": (x264("b-adapt=0", "veryfast"), 0.6),
    "one-reference-open.mkv": (x264("b-adapt=0:open-gop=1", "veryfast"), 0.6),
    "slices.mp4": (x264("b-adapt=0:slices=3:cabac=0", "veryfast"), 0.6),
    "many-references.mp4": (x264("b-adapt=0:ref=4"), 0.4),
    "full-chroma.mp4": (x264("b-adapt=0", "veryfast") | {"pix_fmt": "yuv444p"}, 0.4),
    "interlaced.ts": (x264("b-adapt=0:interlaced=1", "veryfast"), 0.4),
    "no-pyramid.mp4": (x264("b-adapt=0:b-pyramid=none:ref=4"), 0.6),
    "long-runs.mp4": (x264("b-adapt=0:bframes=8", "veryfast"), 0.6),
}
KINDS = ORDINARY | {name: how for name, (how, _) in SKIPPING.items()}
KINDS["no-b-frames.mp4"] = x264("bframes=0")


@pytest.fixture(autouse=True, scope="module")
def short_chunks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "_LEAST_PACKETS", 10)
        yield


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return {name: write_video(folder / name, FRAMES, **how) for name, how in KINDS.items()}


def assert_like_a_plain_pass(path, *, calm, threads=1, **reading):
    source = open_frames(path, **reading)
    whole = [frame.image(SIZE) for frame in source.frames()]
    views, timeline = glimpsed(path, SIZE, calm=calm, threads=threads, **reading)
    apart = {"damage": None, "damaged": None}  # Either may name the frame before the damage too.
    np.testing.assert_equal(asdict(timeline) | apart, asdict(source.timeline) | apart)
    np.testing.assert_allclose(timeline.damaged, source.timeline.damaged, atol=0.041)
    seen = [index for index, view in enumerate(views) if view is not None]
    assert (seen[0], seen[-1]) == (0, len(whole) - 1)
    assert calm or len(seen) == len(whole)
    assert np.diff(seen).max(initial=0) <= 6
    return [views[index] for index in seen], [whole[index] for index in seen]


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("calm", [False, True])
@pytest.mark.parametrize("threads", [1, 2])
def test_times_and_seen_frames_are_those_of_a_plain_pass(videos, name, calm, threads, capfd):
    views, expected = assert_like_a_plain_pass(videos[name], calm=calm, threads=threads)
    np.testing.assert_array_equal(views, expected)
    assert capfd.readouterr().err == ""


@given(st.sampled_from(list(KINDS)), st.integers(0, 68), st.integers(1, 70), st.integers(1, 2))
def test_any_span_is_that_of_a_plain_pass(videos, name, first, count, threads):
    span = {"start": first / 25, "end": (first + count) / 25}
    assert_like_a_plain_pass(videos[name], calm=True, threads=threads, **span)


@pytest.mark.parametrize("name", SKIPPING)
def test_calm_frames_are_not_decoded(videos, name, monkeypatch):
    decoded = []
    packet = chunk_reader.av.Packet  # One is made for each frame that is decoded.
    monkeypatch.setattr(chunk_reader.av, "Packet", lambda data: decoded.append(1) or packet(data))
    glimpsed(videos[name], SIZE, calm=True)
    assert 0 < len(decoded) < (1 - SKIPPING[name][1]) * len(FRAMES)


@pytest.mark.parametrize("name", SKIPPING)
def test_frames_after_unseen_ones_are_near_enough(videos, name):
    verdicts = iter(np.random.default_rng(0).random(200) < 0.7)
    source = open_frames(videos[name])
    skim = Skim(lambda image: image(SIZE), lambda *_: next(verdicts), longest=0.25)
    pairs = zip(source.glimpses(skim), open_frames(videos[name]).frames(), strict=True)
    errors = [
        np.abs(ours.view.astype(int) - theirs.image(SIZE)).mean()
        for ours, theirs in pairs
        if ours.view is not None
    ]
    assert len(FRAMES) / 3 < len(errors) < len(FRAMES)
    # Unrelated frames differ by about 50.
    assert max(errors) < 5
    assert np.median(errors) == 0


def trimmed_and_joined(videos, folder):
    transport, movie = videos["one-reference.ts"], videos["one-reference.mp4"]
    yield joined_bytes(folder / "twice.ts", transport, transport)
    yield joined_bytes(folder / "mixed.ts", transport, videos["h264.ts"])
    yield remux(transport, folder / "late.ts", keep=range(5, 70))
    yield remux(videos["one-reference-open.mkv"], folder / "open.mkv", keep=range(13, 70))
    yield with_edit_list(movie, folder / "trim.mp4", [(6, 53)])
    yield with_edit_list(movie, folder / "parts.mp4", [(3, 20), (38, 25)])
    yield remux(videos["h264.avi"], folder / "unordered.mkv")


@pytest.mark.filterwarnings("ignore::reelcut.errors.DamageWarning")
@pytest.mark.parametrize("threads", [1, 2])
def test_trimmed_and_joined_files(videos, tmp_path, threads):
    for path in trimmed_and_joined(videos, tmp_path):
        views, expected = assert_like_a_plain_pass(path, calm=True, threads=threads)
        assert np.abs(np.int16(views) - expected).mean(axis=(1, 2, 3)).max() < 5, path.name


@pytest.mark.filterwarnings("ignore::reelcut.errors.DamageWarning")
@pytest.mark.parametrize("name", ["one-reference.mp4", "one-reference.ts", "hevc.mkv", "vp9.webm"])
@pytest.mark.parametrize("number", [1, 15, 16, 17, 18, 19, 37, 69])
@pytest.mark.parametrize("threads", [1, 2])
def test_damage_is_named_as_in_a_plain_pass(videos, tmp_path, name, number, threads):
    position, size = place_of(videos[name], number)
    path = changed(videos[name], tmp_path, position, position + size, b"\xff" * size)
    assert_like_a_plain_pass(path, calm=False, threads=threads, partial=True)


@pytest.mark.filterwarnings("ignore::reelcut.errors.DamageWarning")
@pytest.mark.parametrize("name", ["one-reference.mp4", "many-references.mp4"])
def test_a_lost_reference_is_left_to_the_plain_decoder(videos, tmp_path, name):
    path = remux(videos[name], tmp_path / "lost.flv", keep={*range(21), *range(29, 70)})
    views, _ = glimpsed(path, SIZE, calm=True)
    assert all(view is not None for view in views[16:23])
    assert_like_a_plain_pass(path, calm=True)


def test_a_stamp_that_reaches_back_into_a_chunk_joins_the_two():
    class Packets(list):
        lost = cut_short = False

    def packet(number):
        return SimpleNamespace(
            size=1, is_keyframe=number % 10 == 0, is_discard=False, has_sidedata=lambda _: False
        )

    stamps = [*range(23), 18.5, *range(24, 40)]
    demuxer = Packets((number, stamp, packet(number), False) for number, stamp in enumerate(stamps))
    found = [(each.start, each.stop, each.is_sound) for each in chunks.chunks_of(demuxer, 0)]
    assert found == [(0, 10, True), (10, 30, False), (30, np.inf, True)]


@pytest.mark.filterwarnings("ignore::reelcut.errors.DamageWarning")
def test_a_file_that_ends_early_needs_partial(videos, tmp_path):
    whole = remux(videos["one-reference.mp4"], tmp_path / "whole.mkv")
    path = changed(whole, tmp_path, place_of(whole, 40)[0])
    with pytest.raises(DamagedError, match="ends early at 00:00:01"):
        glimpsed(path, SIZE, calm=True)
    assert_like_a_plain_pass(path, calm=True, partial=True)


def test_a_chunk_too_long_to_hold_is_read_whole(videos, monkeypatch):
    monkeypatch.setattr(chunks, "_MOST_PACKETS", 12)
    views, _ = assert_like_a_plain_pass(videos["one-reference.mp4"], calm=True)
    assert len(views) > 64


def test_an_error_in_a_thread_reaches_the_caller_and_leaves_none_running(videos):
    before = threading.active_count()
    source = open_frames(videos["h264.mp4"], threads=2)
    with pytest.raises(ZeroDivisionError):
        list(source.glimpses(Skim(lambda _: 1 / 0, lambda *_: True, 0.25)))
    assert threading.active_count() == before
