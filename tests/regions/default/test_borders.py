import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reelcut.images import PackedImage, resized
from reelcut.regions.default.borders import pixel_regions
from reelcut.regions.default.cells import colour_planes, find_cells
from reelcut_kernels.regions.default.snapping import snap_pixels
from tests.oracles import cells as oracle
from tests.regions.scenes import pictures


@given(pictures(), st.integers(1, 4))
def test_snapping_equals_trying_every_move(image, n_regions):
    cells, rng = find_cells(colour_planes(image), 3).labels, np.random.default_rng(0)
    colours = rng.integers(0, 256, (cells.max() + 1, 3)).astype(np.float32)
    regions, pixels = cells % np.uint32(n_regions), np.arange(cells.size, dtype=np.uint32)
    expected = oracle.snap(image, colours, pixels, 30, cells, regions)
    snap_pixels(image, colours, pixels, np.float32(30), cells, regions)
    assert np.array_equal(regions, expected)


@given(pictures(), st.floats(1, 6))
def test_enlarging_neither_splits_nor_loses_a_region(image, scale):
    cells = find_cells(colour_planes(image), 3)
    size = tuple(round(side * scale) for side in image.shape[:2])
    owners = np.arange(len(cells.sizes), dtype=np.uint32)
    regions = pixel_regions(image, PackedImage(resized(image, size)), cells.labels, owners)
    assert regions.shape == size
    assert np.array_equal(np.unique(regions), owners)
    assert oracle.parts(regions).max() == owners.max()
