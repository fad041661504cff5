import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut_kernels.shots import differences, matching, structure, windows
from reelcut_kernels.shots.bars import dark_margins
from reelcut_kernels.shots.colours import soft_histogram
from reelcut_kernels.shots.matching import HEIGHT, WIDTH
from reelcut_kernels.shots.structure import MIDDLE, UNIT
from tests.oracles import footage as oracle

seeds = st.integers(0, 2**32 - 1)
palettes = st.sampled_from([[0], [255], [0, 255], [0, 1, 2, 30], list(range(256))])


def picture(seed, palette, height, width):
    return np.random.default_rng(seed).choice(palette, (height, width, 3)).astype(np.uint8)


def flat(image):
    return image.reshape(len(image), -1)


def planes(seed, palette, count=3):
    return structure.split_planes(picture(seed, palette, HEIGHT, WIDTH))[:count]


@settings(max_examples=10)
@given(seeds, palettes, palettes, st.sampled_from([1, 3]))
def test_blocks_match_the_exhaustive_search(seed, ours, theirs, count):
    first, second = planes(seed, ours, count), planes(seed + 1, theirs, count)
    cost, least = oracle.camera_shift(first, second, *matching.CAMERA_REACH)
    shift = matching.camera_shift(first, second)
    assert cost(shift) == least
    for enough, centres in (np.inf, [(0, 0)]), (0.0, [(0, 0), shift]):
        wanted = oracle.residuals(first, second, centres)
        np.testing.assert_allclose(matching.residuals(first, second, enough), wanted, rtol=1e-6)


def test_the_camera_is_found():
    first = planes(0, range(256))
    assert matching.camera_shift(first, np.roll(first, (-6, 20), (1, 2))) == (-6, 20)


@given(seeds, palettes)
def test_structure_and_moments(seed, palette):
    image = picture(seed, palette, HEIGHT, WIDTH)
    found, energy, texture = structure.structure_of(structure.split_planes(image), 1.0)
    units, deviation = oracle.structure(image, 1.0)
    np.testing.assert_allclose(found[0], np.clip(MIDDLE + UNIT * units, 0, 255), atol=0.51)
    assert energy == pytest.approx(np.abs(found.astype(int) - MIDDLE).mean())
    assert texture == pytest.approx(deviation, abs=1e-3)
    pixels = image.reshape(-1, 3).astype(int)
    steps = [np.square(pixels[by:][: -WIDTH + by or None] - pixels[:-WIDTH]) for by in (1, WIDTH)]
    wanted = pixels.mean(), pixels.std(axis=0).mean(), sum(steps).mean()
    assert structure.moments_of(structure.split_planes(image), image) == pytest.approx(wanted)


@given(seeds, palettes, palettes, st.floats(0.1, 10))
def test_differences(seed, ours, theirs, gain):
    first, second = picture(seed, ours, 12, 16), picture(seed + 1, theirs, 12, 16)
    wanted = np.abs(first * gain - second / gain).mean()
    assert differences.matched_difference(first, second, gain) == pytest.approx(wanted, abs=0.01)
    wanted = oracle.common_light(first, second, 10.0)
    assert differences.common_light(first, second, 10.0) == pytest.approx(wanted)


@given(seeds, palettes, palettes)
def test_novelty(seed, ours, theirs):
    first, second = planes(seed, ours, 1), planes(seed + 1, theirs, 1)
    blocks, block = oracle.residuals(first, second, [(0, 0)]), UNIT / 24
    wanted = (np.array([blocks.mean(), oracle.without_captions(blocks)]) + block / 2) / (30 + block)
    assert differences.novelty_of(first, second, 30.0, 0.5, np.inf) == pytest.approx(wanted, 1e-5)


@given(seeds, palettes)
def test_model_errors(seed, palette):
    cells = np.array([picture(seed + step, palette, 12, 16) for step in range(3)])
    found = windows.model_errors(cells, np.array([[0, 1, 2]]))
    assert found.ravel().tolist() == list(oracle.model_errors(*cells))
    cost, *push = windows.best_push(*cells)
    assert oracle.pushes(*cells)[tuple(push)] == cost


@given(st.lists(st.sampled_from([0.017, 0.04, 0.1, 5]), min_size=1, max_size=30))
def test_windows_around(steps):
    times, reaches = np.cumsum(steps), np.array([0.03, 0.05, 0.2, 1])
    found = windows.windows_around(times, 0, len(times), reaches).tolist()
    assert sorted(map(tuple, found)) == sorted(oracle.windows_around(times, reaches))


def test_misfit_is_least_for_a_dissolve_and_for_a_fade():
    share = np.linspace(0, 1, 9) ** 2
    times = 7 + 3 * share
    least = windows.misfit(np.zeros(9), times)
    assert windows.misfit(90 * (1 - share) ** 2 + 50 * share**2, times) == pytest.approx(least)
    assert windows.misfit((10 - 9 * share) ** 2, times) == pytest.approx(least)
    steady = np.log(101 / (100 * (1 - share) ** 2 + 100 * share**2 + 1)).mean()
    assert windows.misfit(np.full(9, 100.0), times) == pytest.approx(least + steady)


@given(seeds, palettes, st.integers(1, 9), st.lists(st.integers(0, 5), min_size=4, max_size=4))
def test_dark_margins(seed, palette, side, bars):
    image = np.pad(picture(seed, palette, side, side), (bars[:2], bars[2:], (0, 0)))
    assert dark_margins(flat(image), 20, 8) == oracle.dark_margins(image, 20, 8)


@given(seeds, palettes, st.integers(1, 50), st.tuples(*[st.integers(2, 7)] * 3))
def test_soft_histogram(seed, palette, count, bins):
    pixels, shares = picture(seed, palette, 1, count)[0], np.zeros(bins, np.float32)
    soft_histogram(pixels, 24.0, shares)
    np.testing.assert_allclose(shares, oracle.soft_histogram(pixels, bins, 24.0), atol=1e-5)
