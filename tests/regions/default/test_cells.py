import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.regions.default.cells import cell_step, connected_parts, find_cells
from reelcut.regions.default.colours import BLACK, lab_of
from reelcut_kernels.regions.default.clustering import nearest_centres
from tests.oracles import cells as oracle
from tests.regions.scenes import as_dict, moving_disc, pictures


@given(pictures(), st.integers(1, 5))
def test_pixels_take_the_nearest_centre_around_them(image, step):
    lab = lab_of(image)
    rows, columns = (-(-side // step) for side in image.shape[:2])
    centres = np.random.default_rng(step).uniform(0, 20, (rows, columns, 6)).astype(np.float32)
    labels = np.empty(image.shape[:2], np.uint32)
    spread = np.zeros((4, 6, (columns + 2) * step), np.float32)
    nearest_centres(lab.words, lab.units, centres, step, 1, np.float32(2), spread, labels)
    for place, distances in oracle.nearest_centres(oracle.planes(lab), centres, step, 2).items():
        assert distances[labels[place]] == pytest.approx(min(distances.values()), rel=1e-5)


@given(pictures(), st.integers(1, 4))
def test_parts_are_the_connected_components(image, n_labels):
    labels = (image[..., 0] % n_labels).astype(np.uint32)
    parts, count = connected_parts(labels)
    assert np.array_equal(parts, oracle.parts(labels))
    assert count == parts.max() + 1


@given(pictures(), st.integers(1, 6))
def test_cells_are_connected_and_truly_described(image, step):
    lab = lab_of(image)
    cells, planes = find_cells(lab, step), oracle.planes(lab) - (BLACK * lab.units)[:, None, None]
    assert np.array_equal(cells.labels, oracle.parts(cells.labels))
    for cell in range(len(cells.sizes)):
        ys, xs = np.nonzero(cells.labels == cell)
        assert cells.sizes[cell] == len(xs)
        assert cells.colours[cell] == pytest.approx(planes[:, ys, xs].mean(axis=1), abs=1e-3)
        assert cells.centres[cell] == pytest.approx([xs.mean(), ys.mean()], abs=1e-3)
    found, expected = as_dict(cells.borders), oracle.borders(planes, cells.labels)
    assert found.keys() == expected.keys()
    assert all(found[pair] == pytest.approx(expected[pair], rel=1e-4) for pair in found)


def test_cells_do_not_straddle_an_edge():
    frames, masks = moving_disc(1)
    labels = find_cells(lab_of(frames[0]), 6).labels
    assert not set(labels[masks[0]]) & set(labels[~masks[0]])


@pytest.mark.parametrize(
    ("size", "n_regions", "step"),
    [((240, 427), None, 7), ((240, 427), 400, 7), ((240, 427), 5000, 2), ((8, 8), 64, 1)],
)
def test_cells_shrink_when_many_regions_are_asked_for(size, n_regions, step):
    assert cell_step(size, n_regions) == step
