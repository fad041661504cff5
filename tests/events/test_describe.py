import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut import segment_events
from reelcut.events.describe import describe
from reelcut.sources.opening import open_frames, open_source
from tests.media import shots, write_photos, write_video


def described(frames):
    return describe(open_frames(frames))


def test_bars_leave_the_vectors_alone():
    frames = shots()
    plain, barred = described(frames), described(np.pad(frames, ((0,), (24,), (40,), (0,))))
    between_shots = np.linalg.norm(plain.vectors[20] - plain.vectors[19])
    assert np.linalg.norm(barred.vectors - plain.vectors, axis=1).max() < between_shots / 5


def test_video_and_its_frames_as_photos_give_the_same_events(tmp_path):
    frames = shots()
    for source in write_video(tmp_path / "a.mp4", frames), write_photos(tmp_path / "b", frames):
        assert segment_events(source).boundaries.tolist() == [20, 33, 53]


@pytest.mark.parametrize(("fps", "expected"), [(2, range(70)), (40, range(0, 70, 10))])
def test_at_most_four_frames_a_second_are_sampled(fps, expected):
    samples = describe(open_source(shots(), fps=fps)).samples
    assert samples.frames.tolist() == list(expected)
    assert len(samples.planes) == len(expected)


@given(
    st.lists(
        st.tuples(st.integers(1, 12), st.sampled_from([0, 1, 40, 255])), min_size=1, max_size=6
    ),
    st.tuples(st.integers(1, 40), st.integers(1, 40)),
    st.booleans(),
    st.sampled_from([0.1, 2, 25]),
)
def test_any_frames_give_a_valid_result_at_every_level(parts, size, fading, fps):
    rng = np.random.default_rng(0)
    pictures = [
        rng.integers(0, peak, (1, *size, 3), endpoint=True).repeat(length, axis=0)
        * (np.linspace(1, 0, length)[:, None, None, None] if fading else 1)
        for length, peak in parts
    ]
    frames = np.concatenate(pictures).astype(np.uint8)[:, ::-1]
    assert np.isfinite(described(frames).vectors).all()
    counts = [segment_events(frames, level=each, fps=fps).n_events for each in ("scenes", "shots")]
    events = segment_events(frames, fps=fps)
    assert max(counts) <= events.n_events
    for count in {1, *counts, min(events.n_events + 1, len(frames)), len(frames)}:
        cut = events.cut(count)
        assert cut.n_events == count == len(cut.kinds) + 1
        assert (cut.ends > cut.starts).all()
