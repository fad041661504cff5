import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut.regions.default.graph import Edges
from reelcut.regions.default.sums import Overlap
from reelcut.regions.objects.cues import Bond, lengths, shortest_paths
from reelcut.regions.objects.groups import Bins, Groups, Outlines
from reelcut_kernels.regions.objects import differences, spreading
from reelcut_kernels.regions.objects.edges import Scales, weigh_borders, weigh_links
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
    count, laters, earliers, bonds = graph(rng)
    rest, values = 0.1 + rng.random((2, count), "f")
    shares, past, future = np.empty((2, len(bonds)), "f"), values.copy(), values.copy()
    spreading.share_out(laters, earliers, bonds, rest, np.float32(0.9), shares)
    spreading.carry(laters, earliers, shares, past, future)
    assert past == pytest.approx(oracle.carried(laters, earliers, bonds, rest, 0.9, values), 1e-4)
    assert future == pytest.approx(oracle.carried(earliers, laters, bonds, rest, 0.9, values), 1e-4)


@seeded
@given(generators)
def test_borders_and_links_are_weighed_by_their_formulas(rng):
    count, firsts, seconds, contrasts = graph(rng)
    ends, pixels = (firsts, seconds), 1 + rng.random(len(firsts), "f")
    colours, earlier = rng.random((2, count, 3), "f")
    velocities, scales = rng.random((count, 2), "f"), Scales(*(0.2 + rng.random(6, "f")))
    out = np.empty((3, len(firsts)), "f")
    cells = colours, velocities, lengths(velocities)
    weigh_borders(ends, (pixels, contrasts), cells, scales, tuple(out))
    expected = oracle.borders(*ends, pixels, contrasts, colours, velocities, scales)
    assert out == pytest.approx(np.array(expected), abs=1e-4)
    before = rng.random((count, 2), "f")
    weigh_links(ends, pixels, cells, (earlier, before, lengths(before)), scales, out[0])
    now, then = velocities[firsts], before[seconds]
    unit = scales.jolt * (scales.slow + np.minimum(lengths(now), lengths(then)))
    pixels = pixels / (1 + (lengths(now - then) / unit) ** 2)
    gaps = np.linalg.norm(colours[firsts] - earlier[seconds], axis=1)
    assert out[0] == pytest.approx(pixels * (np.exp(-gaps / scales.colour) + scales.weakest), 1e-4)


@seeded
@given(generators)
def test_mismatches(rng):
    size = rng.integers(1, 7, 2)
    image, other = rng.integers(0, 256, (2, *size, 3), np.uint8)
    cells, shifts = rng.integers(0, 3, size, np.uint32), 3 * rng.standard_normal((3, 4), "f")
    sums = np.zeros((3, 3), "f")
    differences.mismatches(image, other, cells, shifts, sums)
    assert sums == pytest.approx(oracle.mismatches(image, other, cells, shifts), abs=1e-2)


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
    rows, (sizes, values) = rng.integers(-1, 1, (20, 4)).astype("f"), 1 + rng.random((2, 20), "f")
    weights = (rows[:, None] == rows).all(axis=2) * sizes
    assert Bins(rows, sizes).means(values) == pytest.approx(weights @ values / weights.sum(1), 1e-4)


@seeded
@given(generators)
def test_outlines_average_over_the_borders_that_leave_a_set(rng):
    count, firsts, seconds, lengths = graph(rng)
    numbers, values = rng.integers(0, 3, count, np.uint32), rng.random(count, "f")
    groups, on_borders = Groups(numbers, np.ones(count, "f")), rng.random(len(firsts), "f")
    outlines = Outlines(groups, Edges(firsts, seconds, Overlap(lengths)))
    means, leads = outlines.means(on_borders), outlines.lead(values)
    for cell, number in enumerate(numbers):
        outward = (numbers[firsts] == number) * 1 - (numbers[seconds] == number)
        total = 1 + lengths @ abs(outward)
        assert outlines.lengths[cell] == pytest.approx(total, 1e-4)
        assert means[cell] == pytest.approx(lengths * abs(outward) @ on_borders / total, abs=1e-5)
        steps = np.tanh(values[firsts] - values[seconds])
        assert leads[cell] == pytest.approx(lengths * outward @ steps / total, abs=1e-5)
