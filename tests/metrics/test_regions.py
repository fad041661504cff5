import math
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from reelcut.errors import ReelcutError
from reelcut.metrics import region_scores
from tests.oracles.measures import region_measures

ID_SETS = [
    np.array([0, 1, 2, 255], np.uint8),
    np.array([-7, 0, 3, 90_000, 2**31 - 1], np.int32),
    np.array([5, 2**62, 2**62 + 1], np.uint64),
    np.array([False, True]),
    np.arange(30, dtype=">u2"),
]
HALVES = np.repeat([0, 1], 4)[None, None].repeat(4, axis=1).repeat(2, axis=0)


@settings(max_examples=150)
@given(
    st.tuples(*[st.integers(1, 5)] * 3),
    st.sampled_from(ID_SETS),
    st.sampled_from([[0], [1, 2], [0, 1, 3, 255]]),
    st.booleans(),
    st.integers(0, 999),
)
def test_every_measure_matches_its_definition(shape, ids, true_ids, weighted, seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(ids, shape[::-1]).T
    truth = {t: rng.choice(true_ids, shape[1:]) for t in range(shape[0]) if rng.random() < 0.7}
    assume(any((frame != 255).any() for frame in truth.values()))
    penalty = rng.random((4, 4)) if weighted else None
    expected = region_measures(labels, truth, penalty)
    found = asdict(region_scores(labels, truth, penalty=penalty))
    assert found == pytest.approx(expected, nan_ok=True)


def test_a_perfect_result():
    scores = region_scores(9 - HALVES, HALVES)
    assert list(asdict(scores).values()) == [0, 0, 0, 1, 1, 1, 0, 1, 2]


def test_a_stream_may_reuse_its_array():
    labels = np.random.default_rng(0).integers(0, 3, HALVES.shape)

    def stream():
        frame = np.empty_like(labels[0])
        for source in labels:
            frame[:] = source
            yield frame

    assert region_scores(stream(), HALVES) == region_scores(labels, HALVES)


def test_truth_beyond_the_labels_is_ignored():
    assert region_scores(HALVES[:1], HALVES) == region_scores(HALVES[:1], {0: HALVES[0], 7: None})


def test_background_and_void_can_be_turned_off():
    assert math.isnan(region_scores(HALVES, HALVES * 255).achievable_iou)
    assert region_scores(HALVES, HALVES * 255, void=None).achievable_iou == 1
    assert region_scores(0 * HALVES, HALVES, background=None).achievable_iou == 0.25


@pytest.mark.parametrize(
    ("labels", "truth", "penalty", "message"),
    [
        (HALVES[0], HALVES, None, r"shape \(T, H, W\)"),
        (HALVES / 2, HALVES, None, "frame 0 of the labels must be integers"),
        (HALVES, HALVES[:, :2], None, "frame 0 of the truth has shape"),
        ([HALVES[0], HALVES[0].T], HALVES, None, "frame 1 of the labels has shape"),
        (HALVES, HALVES[:1], None, "after the truth's 1 frames"),
        (HALVES[:0], HALVES, None, "no frames"),
        (None, HALVES, None, "not NoneType"),
        (HALVES, {5: HALVES[0]}, None, "covers none"),
        (HALVES, HALVES * 0 + 255, None, "all void"),
        (HALVES, HALVES, [[0]], "ids 0 to 0"),
        (HALVES, HALVES, [[0, np.nan], [1, 0]], "finite"),
        (HALVES, HALVES, "ones", "square matrix"),
    ],
)
def test_bad_input_is_refused(labels, truth, penalty, message):
    with pytest.raises(ReelcutError, match=message):
        region_scores(labels, truth, penalty=penalty)
