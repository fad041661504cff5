import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut.errors import ReelcutError
from reelcut.metrics import BoundaryScores, boundary_scores
from tests.oracles.measures import matches

frames = st.lists(st.integers(0, 60), min_size=1, max_size=15)


@settings(max_examples=200)
@given(frames, frames, st.integers(0, 8), st.sampled_from([np.uint8, np.int64, np.float32]))
def test_the_matching_is_the_largest(found, truth, tolerance, dtype):
    scores = boundary_scores(np.array(found, dtype), iter(truth), tolerance)
    best = matches(found, truth, tolerance)
    assert scores.precision == best / len(found)
    assert scores.recall == best / len(truth)
    assert scores.f_measure == 2 * best / (len(found) + len(truth))


def test_empty_lists():
    assert boundary_scores([], []) == BoundaryScores(1, 1, 1)
    assert boundary_scores([], [4]) == BoundaryScores(1, 0, 0)
    assert boundary_scores([4], []) == BoundaryScores(0, 1, 0)


def test_the_default_tolerance_is_five_frames():
    assert boundary_scores([15, 56], [10, 50]).recall == 0.5


@pytest.mark.parametrize("found", [[1.5], [-1], [np.nan], [[1, 2]], [[1], [2, 3]], "12", 7, [True]])
def test_anything_but_frame_numbers_is_refused(found):
    with pytest.raises(ReelcutError, match="whole frame numbers"):
        boundary_scores(found, [1])


@pytest.mark.parametrize("tolerance", [-1, np.nan, "5", None])
def test_a_bad_tolerance_is_refused(tolerance):
    with pytest.raises(ReelcutError, match="tolerance"):
        boundary_scores([1], [1], tolerance)
