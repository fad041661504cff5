import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.regions.default import motion
from reelcut.regions.default.camera import camera_shifts
from reelcut.regions.default.cells import find_cells
from reelcut.regions.default.colours import lab_of
from reelcut.regions.default.frames import cell_frames
from reelcut.regions.flow import flow_since
from reelcut.sources.opening import open_frames
from reelcut_kernels.regions.default import fitting, gradients, matching
from reelcut_kernels.regions.default.pixels import SAMPLES
from tests.oracles import cells as oracle
from tests.regions.scenes import as_dict, moving_disc, pictures, texture


def setting(image, columns):
    """A picture in Lab, two others, its cells and mesh, and a random shift for each cell."""
    lab = lab_of(image)
    others = [lab_of(np.roll(image, 1, axis)) for axis in (0, 1)]
    cells = find_cells(lab, 5)
    shifts = np.random.default_rng(0).normal(0, 2, (len(cells.sizes), columns))
    return (lab, *others), cells, motion.mesh_of(lab, cells), shifts.astype(np.float32)


def dense_bonds(mesh):
    count = len(mesh.starts) - 1
    bonds = np.zeros((count, count))
    bonds[np.repeat(range(count), np.diff(mesh.starts)), mesh.neighbours] = mesh.bonds
    return bonds


@pytest.mark.parametrize("size", [(1, 1), (5, 300), (300, 5), (31, 33), (33, 3000), (3000, 33)])
def test_flow_is_finite_at_any_size(size):
    flow = flow_since(texture(size, 128, 0), texture(size, 128, 1))
    assert flow.shape == (*size, 2)
    assert np.isfinite(flow).all()


def test_flow_points_the_way_that_things_went():
    image = texture((64, 96), 128, 0)
    flow = flow_since(image, np.roll(image, (-1, 3), (0, 1)))
    assert np.median(flow, axis=(0, 1)) == pytest.approx([3, -1], abs=0.1)


@given(pictures(), st.integers(0, 999))
def test_a_cell_adopts_the_cheapest_shift_on_offer(image, choice):
    frames, cells, mesh, shifts = setting(image, 4)
    count, cell = len(shifts), choice % len(shifts)
    shifts, bonds = np.concatenate([shifts, shifts[::-1] + 1]), dense_bonds(mesh)[cell]
    ys, xs = oracle.spaced(cells.labels, cell, SAMPLES)
    own, *others = map(oracle.planes, frames)

    def cost(shift):
        gaps = np.minimum(abs(shifts - shift).sum(axis=1) / 2, matching.BREAK)
        better, worse = sorted(
            oracle.mismatch(own, other, ys, xs, half, matching.WORST_PIXEL)
            for other, half in zip(others, np.split(shift, 2), strict=True)
        )
        error = better + matching.WORSE_SHARE * (worse - better)
        return cells.sizes[cell] * (error + 0.5 * gaps[count + cell]) + bonds @ gaps[:count]

    found, errors = shifts.copy(), np.full(count, -1, np.float32)
    words, visits = (frames[1].words, frames[2].words), (np.uint32([cell]), np.float32(0.5))
    matching.adopt_shifts(words, frames[0].units, mesh, *visits, found, errors, errors > 0)
    offers = shifts[[cell, count + cell, *np.flatnonzero(bonds)]]
    assert cost(found[cell]) == pytest.approx(min(map(cost, offers)), rel=1e-3, abs=1e-3)


@given(pictures(), st.integers(1, 3))
def test_the_gradient_step_equals_dense_least_squares(image, sweeps):
    (lab, other, _), cells, mesh, shifts = setting(image, 2)
    sobel = np.random.default_rng(0).integers(-200, 200, (*lab.words.shape, 2), np.int16)
    found, unit = np.empty((len(shifts), 5), np.float32), lab.units[0]
    packed = sobel.view(np.int32)[..., 0]
    gradients.brightness_equations(mesh, packed, other.words, unit, shifts, found)
    matrices, sides = found[:, [0, 1, 1, 2]].reshape(-1, 2, 2), found[:, 3:]
    pictures = oracle.planes(lab)[0], sobel.transpose(2, 0, 1) * unit / 8, oracle.planes(other)[0]
    for cell, shift in enumerate(shifts):
        pixels, share = oracle.spaced(cells.labels, cell, SAMPLES), cells.sizes[cell] / SAMPLES
        matrix, side = oracle.brightness_equations(
            *pictures, *pixels, shift, gradients.NOISE, gradients.GRADIENT_NOISE
        )
        assert matrices[cell] == pytest.approx(share * matrix, rel=1e-3, abs=1e-3)
        assert sides[cell] == pytest.approx(share * side, rel=1e-3, abs=1e-3)
    found[:, [0, 2]] += 1  # Keeps rounding from growing where the slopes are all alike.
    expected = oracle.relax(
        matrices + np.eye(2),
        sides,
        dense_bonds(mesh),
        shifts,
        sweeps,
        gradients.KNEE,
        gradients.DAMPING,
    )
    gradients.relax(found, mesh, np.float32(1), sweeps, shifts)
    assert shifts == pytest.approx(expected, abs=0.01)


@given(pictures())
def test_links_count_where_each_pixel_came_from(image):
    (_, other, _), cells, mesh, flow = setting(image, 2)
    earlier = find_cells(other, 2)
    found = {pair: row[0] for pair, row in as_dict(motion.flow_links(mesh, flow, earlier)).items()}
    assert found == oracle.origins(cells.labels, flow, earlier.labels, SAMPLES)


@given(st.integers(5, 40), st.sampled_from([3, 6]), st.integers(1, 4))
def test_a_round_of_the_robust_fit_equals_weighted_least_squares(half, n_terms, k):
    rng = np.random.default_rng(half)
    rows, trust = rng.normal(size=(6 + k, 2 * half + 1)), rng.uniform(1, 9, 2 * half + 1)
    model = rng.normal(size=(6, k))
    expected = oracle.reweighted(
        rows[:n_terms].T, rows[6:].T, trust, model[:n_terms], fitting.RIDGE
    )
    fitting.reweigh(rows, n_terms, trust, model, np.empty((2, len(trust))), np.empty((6, 6 + k)))
    assert model[:n_terms] == pytest.approx(expected, rel=0.02, abs=0.01)  # Its median is to 1%.


def test_the_camera_is_found_behind_a_large_object():
    cells = find_cells(lab_of(texture((90, 120), 128, 0)), 4)
    x, y = cells.centres.T
    field = np.column_stack([2 + 0.01 * y + 1e-4 * x * x, -1 - 0.01 * x])
    is_object = np.hypot(x - 60, y - 45) < 35
    found = camera_shifts(cells, field + 6 * is_object[:, None], curved=True)
    assert found == pytest.approx(field, abs=0.02)


def test_velocity_is_sharp_at_an_edge_where_dense_flow_is_not():
    frames, masks = moving_disc(3, pan=1, speed=4)
    middle = list(cell_frames(open_frames(frames), None))[1]
    near_edge = cv2.morphologyEx(np.uint8(masks[1]), cv2.MORPH_GRADIENT, np.ones((9, 9))) > 0
    ours = middle.motion.velocity[middle.cells.labels, 0] - 5 * masks[1]
    dense = flow_since(frames[0], frames[1])[..., 0] + 1 - 5 * masks[1]
    assert abs(ours[near_edge]).mean() < 0.25 * abs(dense[near_edge]).mean()
