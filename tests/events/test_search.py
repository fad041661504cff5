"""The default method's kernels against slow, obvious versions."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut_kernels.events.default import partition, recurrences
from reelcut_kernels.events.default.costs import N_COSINES, Signal, segment_costs, with_blocks
from tests.oracles import events as oracle


def random_signal(rng, count):
    steps, (rows, columns) = rng.normal(size=(count, 3)), np.tril_indices(3)
    products = np.ascontiguousarray(steps[:, rows] * steps[:, columns], "f4")
    signal = Signal(
        levels=rng.normal(size=(count, 3)).cumsum(axis=0).astype("f4"),
        precisions=rng.uniform(0.1, 1, count).astype("f4"),
        reach=1.3,
        variance=4.0,
        spread_weight=0.3,
        products=products,
        moves=rng.uniform(0, 1, count).astype("f4"),
        usual_products=products.mean(axis=0, dtype=float),
        motion_weight=0.2,
        patterns=rng.normal(0, 0.1, ((count + 3) // 4, 2 * N_COSINES)).astype("f4"),
        jumps=rng.uniform(0, 0.5, count + 1).astype("f4"),
    )
    return with_blocks(signal)


@st.composite
def cases(draw, longest=30):
    """A signal and some edges."""
    count, rng = draw(st.integers(1, longest)), np.random.default_rng(draw(st.integers(0, 99)))
    inner = rng.permutation(np.arange(1, count))[: draw(st.integers(0, 4))]
    return random_signal(rng, count), np.sort(np.r_[0, inner, count])


@given(cases() | cases(longest=500))
def test_segment_costs(case):
    signal, edges = case
    expected = [oracle.segment_cost(signal, *pair) for pair in pairwise(edges)]
    np.testing.assert_allclose(segment_costs(signal, edges), expected, rtol=1e-5, atol=1e-3)


@given(cases())
def test_penalised_cuts_are_the_cheapest_that_keep_the_fixed(case):
    signal, edges = case
    fixed = np.arange(len(edges)) == 2
    choices = [c for c in oracle.subsets(edges.tolist()) if set(edges[fixed]) <= set(c)]
    found = partition.penalised_cuts(signal, edges, fixed).tolist()
    assert found == min(choices, key=lambda chosen: oracle.total_cost(signal, chosen))


@given(cases(), st.integers(1, 4), st.integers(1, 4), st.integers(0, 3))
def test_best_cuts_are_the_cheapest_that_keep_the_fixed(case, shortest, count, place):
    signal, edges = case
    fixed, earliest = np.arange(len(edges)) == place, np.arange(edges[-1] + 1) + shortest
    choices = [c for c in oracle.subsets(edges.tolist(), count) if np.diff(c).min() >= shortest]
    if choices := [c for c in choices if set(edges[fixed]) <= set(c)]:
        found = partition.best_cuts(signal, edges, earliest, fixed, count)
        assert found.tolist() == min(choices, key=lambda chosen: oracle.total_cost(signal, chosen))


@pytest.mark.parametrize("start", [1380, 1499, 1503, 1650])
def test_refining_over_a_long_way(start):
    signal = random_signal(np.random.default_rng(0), 3000)
    levels = np.diff(signal.levels, axis=0, prepend=signal.levels[:1])
    levels[1501:] += 3
    signal, edges = with_blocks(signal._replace(levels=levels)), np.array([0, start, 3000])
    found = partition.refined_cuts(signal, edges, np.arange(3001) + 1, np.zeros(3, bool))
    assert found.tolist() == [0, 1501, 3000]


@given(cases(longest=9))
def test_refining(case):
    signal, edges = case
    expected = edges.tolist()
    for i in range(1, len(edges) - 1):
        start, end = expected[i - 1], expected[i + 1]
        totals = [oracle.total_cost(signal, [start, t, end]) for t in range(start + 1, end)]
        expected[i] = start + 1 + np.argmin(totals)
    earliest, fixed = np.arange(edges[-1] + 1) + 1, np.zeros(len(edges), bool)
    assert partition.refined_cuts(signal, edges, earliest, fixed).tolist() == expected


@pytest.mark.parametrize("n_marks", [20, 32, 101])
def test_nearest_landmarks(n_marks):
    rng = np.random.default_rng(0)
    scores, marks = rng.normal(size=(n_marks, 50)).astype("f4"), rng.permutation(n_marks)
    frames, found = np.arange(50, dtype="i4"), np.zeros((3, 50), "i4")
    recurrences.nearest_landmarks(scores, frames, marks.astype("i4"), 3, found)
    scores[np.abs(frames - marks[:, None]) < 3] = -np.inf
    assert found.tolist() == [(3 * scores[i::3].argmax(axis=0) + i).tolist() for i in range(3)]


@pytest.mark.parametrize("width", [1, 4])
def test_patch_steps(width):
    points, starts = np.random.default_rng(0).normal(size=(40, 2)), np.array([0, 7, 16])
    totals, found = np.vstack([[0, 0], points.cumsum(axis=0)]), np.empty((3, 5, 2), "f4")
    recurrences.patch_steps(totals, starts, width, found)
    runs = np.array([points[t : t + 6 * width].reshape(6, width, 2).sum(axis=1) for t in starts])
    np.testing.assert_allclose(found, np.diff(runs, axis=1), atol=1e-5)


@given(st.lists(st.integers(1, 12), min_size=12, max_size=30))
def test_cycle_means(periods):
    values = np.random.default_rng(0).normal(size=(len(periods), 2)).astype("f4")
    found = np.empty_like(values)
    recurrences.cycle_means(values, np.array(periods), np.zeros(2), found)
    for t, period in enumerate(periods):
        first = np.clip(t - period // 2, 0, len(values) - period)
        np.testing.assert_allclose(found[t], values[first : first + period].mean(axis=0), atol=1e-5)
