"""Encoded video, in which calm frames go unseen, gives the shots that its frames give."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reelcut
from reelcut.events import describe
from reelcut.shots.detector import ShotDetector
from reelcut.sources.opening import open_frames
from tests.media import shots, write_video


def encoded(folder, frames, preset="veryfast", **how):
    """Neither key frames nor B-frames heed the cuts."""
    options = {"preset": preset, "x264-params": "keyint=60:scenecut=0:b-adapt=0"}
    return write_video(folder / "edit.mp4", frames, options=options, **how)


def boundaries(source, **options):
    return reelcut.segment_events(source, level="shots", **options).boundaries.tolist()


@settings(max_examples=10)
@given(st.lists(st.integers(3, 45), min_size=2, max_size=6), st.sampled_from(["veryfast", "slow"]))
def test_cuts_are_exact_wherever_they_fall(tmp_path_factory, lengths, preset):
    frames = shots(lengths)
    path = encoded(tmp_path_factory.mktemp("edit"), frames, preset)
    assert boundaries(path) == boundaries(frames)


@pytest.mark.parametrize("start", range(20, 24))
@pytest.mark.parametrize("length", [1, 3, 6])
def test_a_flash_is_no_shot(tmp_path, start, length):
    frames = shots((50,))
    frames[start : start + length] = frames[start : start + length] // 4 + 190
    assert boundaries(encoded(tmp_path, frames)) == []


@pytest.mark.parametrize("start", range(20, 24))
@pytest.mark.parametrize(("rate", "length"), [(25, 9), (5, 2)])
def test_a_short_shot_within_another_is_found(tmp_path, start, rate, length):
    frames = shots((50,))
    frames[start : start + length] = shots((length,), seed=1)
    assert boundaries(encoded(tmp_path, frames, rate=rate)) == [start, start + length]


@pytest.mark.parametrize("cut", range(20, 24))
def test_a_jump_cut_in_a_still_scene_is_exact(tmp_path, cut):
    frames = shots((1,)).repeat(50, axis=0)
    frames[cut:, 5:45, 30:90] = shots((1,), seed=1)[0, 5:45, 30:90]
    assert boundaries(encoded(tmp_path, frames)) == [cut]


def test_most_frames_go_unseen_and_lie_between_their_neighbours(tmp_path, monkeypatch):
    path, unseen, push = encoded(tmp_path, shots((100,))), [], ShotDetector.push

    def counted(detector, thumbnail, time):
        unseen.append(thumbnail is None)
        push(detector, thumbnail, time)

    monkeypatch.setattr(ShotDetector, "push", counted)
    skimmed = describe.describe(open_frames(path)).vectors
    assert np.mean(unseen) > 0.6
    monkeypatch.setattr(describe, "is_calm", lambda _: False)
    np.testing.assert_allclose(skimmed, describe.describe(open_frames(path)).vectors, atol=0.02)


@pytest.mark.parametrize("crop", [None, (10, 4, 120, 70)])
def test_threads_change_nothing(tmp_path, crop):
    path = encoded(tmp_path, shots((90, 70, 33, 101, 50)))
    one, two = (reelcut.segment_events(path, threads=count, crop=crop) for count in (1, 2))
    assert one.boundaries.tolist() == two.boundaries.tolist() == [90, 160, 193, 294]
    np.testing.assert_array_equal(one.embedding, two.embedding)
    np.testing.assert_array_equal(one.key_frames, two.key_frames)


@pytest.mark.parametrize("threads", [0, 1.5, True, "2"])
def test_threads_is_a_count(threads):
    with pytest.raises(reelcut.ReelcutError, match="threads must be a whole number"):
        reelcut.segment_events(np.zeros((9, 2)), threads=threads)


def test_a_cut_between_fields_that_no_flag_tells_of_is_exact(tmp_path):
    frames = shots((21, 20), size=(288, 352))
    frames[20, 1::2] = frames[21, 1::2]
    events = reelcut.segment_events(encoded(tmp_path, frames), level="shots")
    assert (events.boundaries.tolist(), events.kinds.tolist()) == ([21], ["cut"])
