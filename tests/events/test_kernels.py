"""The events kernels against slow, obvious versions."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut_kernels.events import frames, segments, spacing
from reelcut_kernels.events.merge import merge_neighbours
from reelcut_kernels.events.paper import patches
from tests.oracles import events as oracle


@st.composite
def cases(draw, longest=40, most_cuts=7):
    """Random float32 rows, weights for their columns, and edges."""
    count, width = draw(st.integers(1, longest)), draw(st.integers(1, 9))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    inner = rng.permutation(np.arange(1, count))[: draw(st.integers(0, most_cuts))]
    rows = rng.normal(size=(count, width)).astype(np.float32)
    return rows, rng.uniform(0.5, 2, width), np.sort(np.r_[0, inner, count])


@given(cases(), st.booleans())
def test_merging(case, ward):
    rows = case[0].astype(float)
    order, paid = merge_neighbours(rows.copy(), np.ones(len(rows)), ward=ward)
    expected, costs = oracle.merge_order(rows, ward=ward)
    assert order.tolist() == expected
    np.testing.assert_allclose(paid, costs)


@given(cases())
def test_pinned_boundaries_go_last(case):
    rows, pinned = case[0].astype(float), case[2][1:-1]
    order, _ = merge_neighbours(rows.copy(), np.ones(len(rows)), ward=True, pinned=pinned)
    assert order.tolist() == oracle.merge_order(rows, ward=True, pinned=pinned)[0]


def test_ties_merge_the_earlier_boundary_first():
    assert merge_neighbours(np.zeros((5, 2)), np.ones(5), ward=False)[0].tolist() == [4, 3, 2, 1]


@given(st.permutations(range(30)), st.integers(1, 9))
def test_keeping_apart(ranked, shortest):
    kept, expected = np.zeros(30, bool), []
    spacing.keep_apart(np.array(ranked), np.arange(30) + shortest, np.zeros(30, bool), kept)
    for frame in ranked:
        if all(abs(frame - other) >= shortest for other in expected):
            expected.append(frame)
    assert np.array(ranked)[kept].tolist() == expected


@given(cases())
def test_segment_statistics(case):
    rows, _, edges = case
    parts = [rows[start:end].astype(float) for start, end in pairwise(edges)]
    means = segments.segment_means(rows, edges)
    np.testing.assert_allclose(means, [part.mean(axis=0) for part in parts], atol=1e-12)
    squares = np.vstack([(part - part.mean(axis=0)) ** 2 for part in parts])

    distances = np.empty(len(rows))
    segments.distances_to_means(rows, edges, means, distances)
    np.testing.assert_allclose(distances, squares.sum(axis=1), atol=1e-9)


@given(cases())
def test_typical_frames(case):
    rows, _, edges = case
    distances, depths = rows[:, 0].astype(float), np.arange(len(rows)) % 3
    limits = np.array([np.median(distances[a:b]) for a, b in pairwise(edges)])
    found = np.empty(len(limits), np.int64)
    segments.typical_frames(distances, depths, edges, limits, found)
    assert found.tolist() == [
        min(range(a, b), key=lambda t, top=limit: (distances[t] > top, depths[t], distances[t]))
        for (a, b), limit in zip(pairwise(edges), limits, strict=True)
    ]


@pytest.mark.parametrize(
    ("remembered", "expected"), [(9, [0, 1, 2, 0, 1, 3]), (2, [0, 1, 2, 3, 4, 5])]
)
def test_grouping(remembered, expected):
    means, groups = np.array([[0], [5], [9], [0.9], [6.5], [10.5]]), np.empty(6, np.int64)
    radii = np.array([0, 3, 3, 0, 3, 2.0])
    segments.group_segments(means, np.full(6, 0.5), radii, np.empty(remembered, np.int64), groups)
    assert groups.tolist() == expected


@given(cases(), st.integers(1, 50))
def test_frame_measures(case, width):
    rows = case[0]
    contrasts = np.empty(len(rows), np.float32)
    frames.window_contrasts(rows, width, contrasts)
    expected = oracle.window_contrasts(rows, width)
    np.testing.assert_allclose(contrasts, expected, rtol=1e-4, atol=1e-6)

    products, steps = np.zeros((len(rows), 4), "f4"), np.diff(rows, axis=0, prepend=rows[:1])
    frames.step_products(rows, products)
    np.testing.assert_allclose(products[:, 3], np.abs(steps).sum(axis=1), rtol=1e-5)
    for lag in range(3):
        earlier = np.pad(steps, ((lag, 0), (0, 0)))[: len(steps)]
        np.testing.assert_allclose(products[:, lag], (steps * earlier).sum(axis=1), atol=1e-4)


@given(cases())
def test_outer_steps(case):
    rows, size = case[0], min(case[0].shape[1], 3)
    gains, (left, right) = np.arange(len(rows), dtype="f4"), np.tril_indices(size)
    found, steps = np.zeros((len(rows), len(left)), "f4"), np.diff(rows, axis=0, prepend=rows[:1])
    frames.outer_steps(rows, gains, size, found)
    np.testing.assert_allclose(found, gains[:, None] * steps[:, left] * steps[:, right], rtol=1e-5)


def test_outliers_are_drawn_in_and_steps_stay():
    rows = np.array([9, 0, 0, 0, 9, 8, 0, 0, 0, 9, 9, 9, 0, 0, 0], np.float32)[:, None].copy()
    excess = np.empty(15, np.float32)
    frames.draw_in_outliers(rows, np.full(15, 4, np.float32), excess)
    assert rows.ravel() == pytest.approx([2, 0, 0, 0, 2, 2, 0, 0, 0, 9, 9, 9, 0, 0, 0], abs=1e-5)
    assert np.flatnonzero(excess > 1).tolist() == [0, 4, 5]


@given(cases(), st.integers(1, 4), st.data())
def test_patch_distances(case, half, data):
    rows = case[0]
    top, left = (data.draw(st.integers(0, len(rows) - 1)) for _ in range(2))
    padded = np.pad(rows, ((half, half), (0, 0)), mode="reflect").T.copy()
    ring = np.empty((2 * half + 1, len(rows) + 2 * half), np.float32)
    out = np.empty((len(rows) - top, len(rows) - left), np.float32)
    patches.patch_distances(patches.Patches(padded, half, len(rows)), top, left, ring, out)
    np.testing.assert_allclose(out, oracle.patch_distances(rows, half)[top:, left:], rtol=1e-5)
