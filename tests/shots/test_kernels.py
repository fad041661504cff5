import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut_kernels.shots import matching
from reelcut_kernels.shots.bars import dark_margins
from reelcut_kernels.shots.colours import soft_histogram
from reelcut_kernels.shots.matching import BLOCK, HEIGHT, REACH, WIDTH
from tests.oracles import footage as oracle

seeds = st.integers(0, 2**32 - 1)
palettes = st.sampled_from([[0], [255], [0, 255], [0, 1, 2, 30], list(range(256))])


def picture(seed, palette, height, width):
    return np.random.default_rng(seed).choice(palette, (height, width, 3)).astype(np.uint8)


def flat(image):
    return image.reshape(len(image), -1)


@given(seeds, palettes, st.integers(1, 12), st.integers(1, 16))
def test_best_shift_has_the_least_cost(seed, palette, height, width):
    first, second = (picture(seed + step, palette, height, width) for step in range(2))
    reach = height // 2, width // 2
    cost, least = oracle.best_shift(first, second, *reach)
    assert cost(matching.best_shift(flat(first), flat(second), *reach)) == least


@given(seeds, palettes, palettes)
def test_blocks_match_the_exhaustive_search(seed, ours, theirs):
    first = picture(seed, ours, HEIGHT, WIDTH)
    padded = picture(seed + 1, theirs, HEIGHT + 2 * REACH, WIDTH + 2 * REACH)
    least = np.full((HEIGHT // BLOCK, WIDTH // BLOCK), 0xFFFF, np.uint16)
    matching.match_blocks(first.ravel(), padded.ravel(), least)
    np.testing.assert_array_equal(least, oracle.block_differences(first, padded, BLOCK))
    rows = np.sort(np.sqrt(least / (3 * BLOCK**2)).mean(axis=1))
    assert matching.typical_difference(least) == pytest.approx(rows[:-1].mean() ** 2)


@given(seeds, palettes, st.integers(1, 9), st.lists(st.integers(0, 5), min_size=4, max_size=4))
def test_dark_margins(seed, palette, side, bars):
    image = np.pad(picture(seed, palette, side, side), (bars[:2], bars[2:], (0, 0)))
    assert dark_margins(flat(image), 20, 8) == oracle.dark_margins(image, 20, 8)


@given(seeds, palettes, st.integers(1, 50), st.tuples(*[st.integers(2, 7)] * 3))
def test_soft_histogram(seed, palette, count, bins):
    pixels, shares = picture(seed, palette, 1, count)[0], np.zeros(bins, np.float32)
    soft_histogram(pixels, 24.0, shares)
    np.testing.assert_allclose(shares, oracle.soft_histogram(pixels, bins, 24.0), atol=1e-5)
