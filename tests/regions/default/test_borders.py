import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from reelcut.images import PackedImage, resized, shrunk
from reelcut.regions.default.borders import _border_pixels, enlarged, pixel_regions
from reelcut.regions.default.cells import find_cells, mean_colours
from reelcut.regions.default.colours import lab_of
from reelcut_kernels.regions.default.snapping import read_colours, snap_pixels
from tests.oracles import cells as oracle
from tests.regions.scenes import pictures, texture


@given(pictures(), st.integers(1, 4))
def test_snapping_equals_trying_every_move(image, n_regions):
    cells, rng = find_cells(lab_of(image), 3).labels, np.random.default_rng(0)
    colours = rng.integers(0, 256, (cells.max() + 1, 3)).astype(np.float32)
    regions, pixels = cells % np.uint32(n_regions), np.arange(cells.size)
    expected, left = oracle.snap(image, colours, pixels, 30, cells, regions)
    seen, exposed = image.reshape(-1, 3).astype(np.float32), np.empty(4 * cells.size, np.int64)
    count = snap_pixels(seen, colours, pixels, np.float32(30), cells, regions, exposed)
    assert np.array_equal(regions, expected)
    assert exposed[:count].tolist() == left


@given(pictures())
def test_a_cell_has_the_mean_of_its_colours(image):
    cells = find_cells(lab_of(image), 3)
    expected = [image[cells.labels == cell].mean(axis=0) for cell in range(len(cells.sizes))]
    assert mean_colours(image, cells) == pytest.approx(np.array(expected), abs=1e-3)


@given(pictures())
def test_single_pixels_of_a_packed_picture_have_its_colours(image):
    packed, pixels = PackedImage(image), np.arange(image[..., 0].size)
    rows, columns = (np.arange(side, dtype=np.uint32)[::-1].copy() for side in packed.size)
    seen = np.empty((len(pixels), 3), np.float32)
    read_colours(packed.planes, rows, columns, pixels, seen)
    assert abs(seen.clip(0, 255) - packed.image()[::-1, ::-1].reshape(-1, 3)).max() <= 1


@given(pictures(), st.sampled_from([1, 3, 5]), st.sampled_from([1, 2, 4]))
def test_enlarging_repeats_labels(image, down, across):
    labels = image[..., 0].astype(np.uint32)
    expected = labels.repeat(down, 0).repeat(across, 1)
    assert np.array_equal(enlarged(labels, expected.shape), expected)


@given(pictures(), st.floats(1, 6))
def test_enlarging_neither_splits_nor_loses_a_region(image, scale):
    cells = find_cells(lab_of(image), 3)
    size = tuple(round(side * scale) for side in image.shape[:2])
    owners = np.arange(len(cells.sizes), dtype=np.uint32)
    guide, colours = PackedImage(resized(image, size)), mean_colours(image, cells)
    regions = pixel_regions(guide, cells.labels, colours, owners)
    assert regions.shape == size
    assert np.array_equal(np.unique(regions), owners)
    assert oracle.parts(regions).max() == owners.max()


@pytest.mark.parametrize("size", [(480, 640), (277, 370), (240, 320), (107, 143), (48, 64)])
def test_the_quick_way_to_shrink_is_near_the_true_average(size):
    image = texture((480, 640), 128, 0)
    assert abs(shrunk(image, size).astype(int) - resized(image, size)).mean() < 1.5


@given(pictures(), st.integers(1, 200))
def test_border_pixels_are_those_beside_another_region(image, step):
    regions = (image[..., 0] // step).astype(np.uint32)
    cross = ndimage.generate_binary_structure(2, 1)
    expected = ndimage.morphological_gradient(regions, footprint=cross, mode="nearest")
    assert np.array_equal(_border_pixels(regions), np.flatnonzero(expected))
