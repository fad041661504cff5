import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut import segment_events
from reelcut.events.describe import describe
from reelcut.shots.blends import BATCH
from reelcut.sources.opening import open_frames
from tests.media import shots, write_photos, write_video


def described(frames):
    return describe(open_frames(frames))


def transition(old, new, level=0, before=20):
    """Two shots joined with these weights on each, and `level` making up the rest."""
    old, new = np.r_[np.ones(before), old, np.zeros(20)], np.r_[np.zeros(before), new, np.ones(20)]
    weights = np.stack([old, new])[..., None, None, None]
    pair = shots((len(old), len(old)), size=(48, 80))
    mixed = (weights * pair.reshape(2, -1, *pair.shape[1:])).sum(axis=0)
    return np.rint(mixed + level * (1 - weights.sum(axis=0))).astype(np.uint8)


def ramp(length):
    return np.linspace(0, 1, length + 2)[1:-1]


@pytest.mark.parametrize("length", [1, 2, 4, 10, 25])
@pytest.mark.parametrize("before", [20, BATCH - 3])
def test_a_dissolve_is_one_boundary(length, before):
    (cut,) = described(transition(1 - ramp(length), ramp(length), before=before)).cuts
    assert abs(cut - before - length / 2) <= max(1, length / 4)


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("hold", [0, 1, 12])
@pytest.mark.parametrize(("out", "back"), [(4, 4), (12, 12), (30, 30), (70, 70), (10, 0), (0, 10)])
def test_a_fade_is_one_boundary(out, back, hold, level):
    old = np.r_[1 - ramp(out), np.zeros(hold + back)]
    new = np.r_[np.zeros(out + hold), ramp(back)]
    (cut,) = described(transition(old, new, level)).cuts
    assert 20 <= cut <= 20 + out + hold + back


def test_fading_in_at_the_start_and_out_at_the_end_is_no_boundary():
    gain = np.r_[0, ramp(10), np.ones(20), 1 - ramp(10), 0, 0]
    frames = shots((len(gain),)) * gain[:, None, None, None]
    assert described(frames.astype(np.uint8)).cuts.tolist() == []


@pytest.mark.parametrize(("black", "cuts"), [(2, [20]), (10, [20, 30]), (100, [20, 120])])
def test_black_between_hard_cuts_is_a_shot_if_it_lasts(black, cuts):
    assert described(transition(np.zeros(black), np.zeros(black))).cuts.tolist() == cuts


def test_a_shot_that_looks_like_a_mix_of_its_neighbours_is_a_shot():
    frames = np.repeat(np.uint8([40, 120, 200]), 11)[:, None, None] * np.ones((8, 8), np.uint8)
    assert described(frames).cuts.tolist() == [11, 22]


def test_a_dying_flash_is_no_fade():
    frames = shots((40,))
    for t, share in enumerate([1, 0.6, 0.3], 15):
        frames[t] += ((255 - frames[t]) * share).astype(np.uint8)
    assert described(frames).cuts.tolist() == []


def test_a_pan_past_a_plain_wall_is_no_dissolve():
    left, right = shots((1, 1))
    scene = np.hstack([left, np.full_like(left, (left.mean() + right.mean()) / 2), right])
    places = np.clip(np.arange(-40, 300, 4), 0, 256)
    assert described(np.array([scene[:, x : x + 128] for x in places])).cuts.tolist() == []


def test_bars_leave_the_vectors_alone():
    frames = shots()
    plain, barred = described(frames), described(np.pad(frames, ((0,), (24,), (40,), (0,))))
    assert barred.cuts.tolist() == plain.cuts.tolist() == [20, 33, 53]
    between_shots = np.linalg.norm(plain.vectors[20] - plain.vectors[19])
    assert np.linalg.norm(barred.vectors - plain.vectors, axis=1).max() < between_shots / 5


def test_video_and_its_frames_as_photos_give_the_same_events(tmp_path):
    frames = shots()
    for source in write_video(tmp_path / "a.mp4", frames), write_photos(tmp_path / "b", frames):
        assert segment_events(source).boundaries.tolist() == [20, 33, 53]


@pytest.mark.parametrize("burst", [1, 3])
def test_a_photo_stream_is_cut_by_its_colours_and_not_at_every_photo(burst, tmp_path):
    photos = shots([1] * (90 // burst)).repeat(burst, axis=0).mean(axis=3, keepdims=True)
    tints = np.repeat([(1, 0.5, 0.3), (0.3, 1, 0.5), (0.5, 0.3, 1)], 30, axis=0)
    photos = (photos * tints[:, None, None]).astype(np.uint8)
    photos = write_photos(tmp_path, photos) if burst > 1 else photos
    description = described(photos)
    assert (len(description.cuts), description.min_uncut) == (0, 1)
    assert segment_events(photos, n_events=3).boundaries.tolist() == [30, 60]


def test_a_long_shot_is_divided_only_if_it_changes():
    rng = np.random.default_rng(0)
    wander = 1 + 0.03 * np.sin(np.arange(400) / 30)[:, None, None, None]
    calm = shots((1,), size=(24, 32)) * 0.9 * wander + rng.uniform(0, 2, (400, 24, 32, 3))
    assert segment_events(calm.astype(np.uint8), fps=2).n_events == 1
    calm[..., 0] *= np.clip((230 - np.arange(400)) / 60, 0.5, 1)[:, None, None]
    (boundary,) = segment_events(calm.astype(np.uint8), fps=2).boundaries
    assert 170 <= boundary <= 200


@given(
    st.lists(
        st.tuples(st.integers(1, 12), st.sampled_from([0, 1, 40, 255])), min_size=1, max_size=6
    ),
    st.tuples(st.integers(1, 40), st.integers(1, 40)),
    st.booleans(),
)
def test_any_frames_give_a_sound_description(parts, size, fading):
    rng = np.random.default_rng(0)
    pictures = [
        rng.integers(0, peak, (1, *size, 3), endpoint=True).repeat(length, axis=0)
        * (np.linspace(1, 0, length)[:, None, None, None] if fading else 1)
        for length, peak in parts
    ]
    frames = np.concatenate(pictures).astype(np.uint8)[:, ::-1]
    vectors, cuts, strengths, min_uncut = described(frames)
    assert len(vectors) == len(frames)
    assert np.isfinite(vectors).all()
    assert (np.diff([0, *cuts, len(frames)]) > 0).all()
    assert strengths.shape == cuts.shape
    assert (strengths > 0).all()
    assert min_uncut >= 1
