"""The default method's kernels against slow, obvious versions."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut_kernels.events.default import partition, recurrences
from reelcut_kernels.events.default.costs import Signal, segment_costs
from tests.oracles import events as oracle


def random_signal(rng, count):
    steps = rng.normal(size=(count, 2))
    products = (steps[:, [0, 1, 1]] * steps[:, [0, 0, 1]]).astype("f4")
    return Signal(
        levels=rng.normal(size=(count, 3)).cumsum(axis=0).astype("f4"),
        precisions=rng.uniform(0.1, 1, count).astype("f4"),
        products=products,
        usual_products=products.mean(axis=0, dtype=float),
        motion_weight=0.2,
        patterns=rng.normal(0, 0.3, ((count + 3) // 4, 2)).astype("f4"),
        jumps=rng.uniform(0, 0.5, count + 1).astype("f4"),
    )


@st.composite
def cases(draw, longest=30):
    """A signal and some edges."""
    count, rng = draw(st.integers(1, longest)), np.random.default_rng(draw(st.integers(0, 99)))
    inner = rng.permutation(np.arange(1, count))[: draw(st.integers(0, 4))]
    return random_signal(rng, count), np.sort(np.r_[0, inner, count])


@given(cases())
def test_segment_costs(case):
    signal, edges = case
    expected = [oracle.segment_cost(signal, *pair) for pair in pairwise(edges)]
    np.testing.assert_allclose(segment_costs(signal, edges), expected, atol=1e-3)


@given(cases())
def test_penalised_cuts_are_the_cheapest_that_keep_the_fixed(case):
    signal, edges = case
    fixed = np.arange(len(edges)) == 2
    choices = [c for c in oracle.subsets(edges.tolist()) if set(edges[fixed]) <= set(c)]
    found = partition.penalised_cuts(signal, edges, fixed).tolist()
    assert found == min(choices, key=lambda chosen: oracle.total_cost(signal, chosen))


@given(cases(), st.integers(1, 4), st.integers(1, 4))
def test_best_cuts_are_the_cheapest(case, shortest, count):
    signal, edges = case
    choices = [c for c in oracle.subsets(edges.tolist(), count) if np.diff(c).min() >= shortest]
    if choices:
        found = partition.best_cuts(signal, edges, np.arange(edges[-1] + 1) + shortest, count)
        assert found.tolist() == min(choices, key=lambda chosen: oracle.total_cost(signal, chosen))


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
    scores, marks = rng.normal(size=(50, n_marks)).astype("f4"), rng.permutation(n_marks)
    frames, found = np.arange(50), np.zeros((50, 3), np.int64)
    recurrences.nearest_landmarks(scores, frames, marks, 5, 0.0, found)
    scores[np.abs(frames[:, None] - marks) < 5] = -np.inf
    np.testing.assert_array_equal(found, np.argsort(-scores)[:, :3])


@given(st.lists(st.integers(1, 12), min_size=12, max_size=30))
def test_cycle_means(periods):
    values = np.random.default_rng(0).normal(size=(len(periods), 2)).astype("f4")
    found = np.empty_like(values)
    recurrences.cycle_means(values, np.array(periods), np.zeros(2), found)
    for t, period in enumerate(periods):
        first = np.clip(t - period // 2, 0, len(values) - period)
        np.testing.assert_allclose(found[t], values[first : first + period].mean(axis=0), atol=1e-5)
