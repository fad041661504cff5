import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.images import resized
from reelcut.shots.cuts import LOOK_AHEAD, THUMBNAIL_SIZE, mark_cuts
from tests.media import shots

CUTS = [20, 33, 53]


def cuts_in(frames):
    marked = list(mark_cuts(range(len(frames)), lambda t: resized(frames[t], THUMBNAIL_SIZE)))
    assert [t for t, _ in marked] == list(range(len(frames)))
    return [t for t, cut in marked if cut]


@given(st.lists(st.integers(8, 20), min_size=1, max_size=5), st.integers(0, 1000))
def test_cuts_are_exact(lengths, seed):
    assert cuts_in(shots(lengths, seed=seed)) == np.cumsum(lengths[:-1]).tolist()


@pytest.mark.parametrize("lengths", [(1, 20), (20, 1), (2, 9, 2), (1, 1), (12, 6, 6, 12), (1,)])
def test_cuts_near_an_end_or_each_other(lengths):
    assert cuts_in(shots(lengths)) == np.cumsum(lengths[:-1]).tolist()


def test_no_frames():
    assert cuts_in([]) == []


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda frames: frames // 8, id="dark"),
        pytest.param(lambda frames: frames[..., [1, 1, 1]], id="grey"),
        pytest.param(lambda frames: frames[:, ::6, ::6], id="tiny"),
        pytest.param(lambda frames: np.pad(frames, ((0,), (30,), (0,), (0,))), id="letterbox"),
        pytest.param(lambda frames: np.pad(frames, ((0,), (0,), (130,), (0,))), id="pillarbox"),
    ],
)
def test_the_look_of_the_footage_changes_nothing(change):
    assert cuts_in(np.ascontiguousarray(change(shots()))) == CUTS


@pytest.mark.parametrize("start", [5, 17, 22, 40])
@pytest.mark.parametrize("light", [[1], [1, 1], [0.5, 0.5], [1, 0.5], [0.4]])
def test_a_flash_is_no_cut_and_hides_none(start, light):
    frames = shots()
    for t, share in enumerate(light, start):
        frames[t] += ((255 - frames[t]) * share).astype(np.uint8)
    assert cuts_in(frames) == CUTS


def test_a_short_cutaway_is_two_cuts():
    frames = shots((40, 8))
    assert cuts_in(frames[np.r_[:15, 40:48, 15:30]]) == [15, 23]


@pytest.mark.parametrize("repeat", [1, 2, 3, 6])
def test_a_fast_pan_is_no_cut_even_with_repeated_frames(repeat):
    rng = np.random.default_rng(0)
    scene = cv2.resize(rng.integers(0, 255, (8, 60, 3), np.uint8), (600, 72))
    places = np.repeat([0] * 10 + list(range(0, 450, 30)) + [450] * 10, repeat)
    assert cuts_in([scene[:, x : x + 128].copy() for x in places]) == []


def test_a_change_of_exposure_is_no_cut():
    frames = shots((30,))
    frames[15:] = frames[15:] * 0.7
    assert cuts_in(frames) == []


@pytest.mark.parametrize("length", [5, 10])
def test_flat_frames_are_cut_by_their_level(length):
    levels = np.repeat(np.uint8([0, 255, 100, 140]), length)
    frames = [np.full((8, 8, 3), level) for level in levels]
    assert cuts_in(frames) == [length, 2 * length, 3 * length]


def test_a_source_may_reuse_its_buffer():
    buffer = np.empty((*THUMBNAIL_SIZE, 3), np.uint8)
    frames = np.pad(shots(), ((0,), (20,), (0,), (0,)))
    frames[33:] = shots(size=frames.shape[1:3])[33:]

    def thumbnail(frame):
        buffer[:] = resized(frame, THUMBNAIL_SIZE)
        return buffer

    assert [t for t, (_, cut) in enumerate(mark_cuts(frames, thumbnail)) if cut] == CUTS


def test_it_reads_a_bounded_way_ahead():
    frames = iter(shots(size=THUMBNAIL_SIZE))
    next(mark_cuts(frames, lambda frame: frame))
    assert len(list(frames)) == 70 - 1 - LOOK_AHEAD
