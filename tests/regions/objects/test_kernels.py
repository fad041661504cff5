import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut.regions.default.graph import Edges
from reelcut.regions.objects.cues import Bond, shortest_paths
from reelcut.regions.objects.volume import Bins
from reelcut_kernels.regions.objects import differences, spreading
from tests.oracles import objects as oracle

generators = st.integers(0, 9999).map(np.random.default_rng)
seeded = settings(max_examples=30, deadline=None)


def graph(rng):
    """A count of nodes, and weighted edges by rising first, each to a lower second."""
    count = rng.integers(1, 9)
    firsts, seconds = np.nonzero(np.tril(rng.random((count, count)) < 0.4, -1))
    return count, firsts.astype(np.uint32), seconds.astype(np.uint32), rng.random(len(firsts), "f")


@seeded
@given(generators)
def test_shortest_paths(rng):
    count, firsts, seconds, steps = graph(rng)
    starts = rng.choice([0, 0.5, np.inf], count)
    distances, sources = shortest_paths(Edges(firsts, seconds, Bond(steps)), steps, starts)
    costs = oracle.shortest_paths(firsts, seconds, steps, starts)
    assert distances == pytest.approx(costs.min(axis=0), abs=1e-5)
    assert distances == pytest.approx(costs[sources, np.arange(count)], abs=1e-5)


@seeded
@given(generators)
def test_carry_sums_over_all_paths(rng):
    count, *edges = graph(rng)
    rows = rng.random((count, 3), "f")
    expected = oracle.carried(*edges, rows)
    spreading.carry(*edges, rows)
    assert rows == pytest.approx(expected, rel=1e-4)


@seeded
@given(generators)
def test_flattened_values_above_zero_are_the_least_cut(rng):
    count, *edges = graph(rng)
    sizes, values = 1 + rng.random(count, "f"), rng.standard_normal(count, "f")
    gains = sizes * values
    spreading.flatten(*edges, 1 / sizes, 300, values)
    least = oracle.least_cut_cost(*edges, gains)
    assert oracle.cut_cost(values > 0, *edges, gains) == pytest.approx(least, abs=1e-3)


@seeded
@given(generators)
def test_medians_leave_covered_pixels_out(rng):
    images = rng.integers(0, 256, (rng.integers(1, 9), 3, 4, 3), np.uint8)
    covered = rng.integers(0, 2, images.shape[:3], np.uint8)
    middle, spread = np.empty_like(images[0]), np.empty((3, 4), np.float32)
    differences.medians(images, covered, middle, spread)
    expected = oracle.medians(images, covered)
    assert (middle == expected[0]).all()
    assert spread == pytest.approx(expected[1], abs=1e-3)


@seeded
@given(generators)
def test_compare(rng):
    image, scene = rng.integers(0, 256, (2, 3, 4, 3), np.uint8)
    noise, maps = 1 + 30 * rng.random((3, 4), "f"), np.empty((3, 3, 4), np.float32)
    differences.compare(image, scene, np.float32(0.75), noise, maps)
    assert maps == pytest.approx(np.array(oracle.compared(image, 0.75 * scene, noise)), abs=1e-3)


@seeded
@given(generators)
def test_bins_average_over_like_rows(rng):
    rows, (sizes, values) = rng.integers(-2, 2, (20, 2)).astype("f"), 1 + rng.random((2, 20), "f")
    weights = (rows[:, None] == rows).all(axis=2) * sizes
    assert Bins(rows, sizes).means(values) == pytest.approx(weights @ values / weights.sum(1), 1e-4)
