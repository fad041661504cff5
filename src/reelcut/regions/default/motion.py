"""How each cell moves: dense flow, made sharp at the edges of objects."""

from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.camera import camera_shifts
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.graph import Edges, sort_by_group
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.sums import Overlap, sum_by
from reelcut.regions.flow import Flow
from reelcut_kernels.regions.default import gradients, matching


class Neighbour(NamedTuple):
    """The frame before or after, and the flow of the later of the two frames."""

    planes: Singles
    flow: Flow


class Motion(NamedTuple):
    """Per cell of one frame."""

    flow: Singles
    """(cells, 2): pixels moved since the frame before, or zeros."""
    velocity: Singles
    """(cells, 2): pixels a frame, less the camera's motion."""
    camera: Singles
    """(cells, 2): the camera's, so that the two add up to the motion in the picture."""
    texture: Singles
    """How firmly the pixels fix the motion."""
    error: Singles
    """The colour mismatch per pixel that remains."""


def cell_motion(
    planes: Singles,
    cells: Cells,
    before: Neighbour | None,
    after: Neighbour | None,
    settings: Settings = DEFAULTS,
) -> Motion:
    """Measure the motion of a frame's cells against the frames on both sides. O(pixels)."""
    count = len(cells.sizes)
    sides = []
    if before:
        moved = sum_by(cells.labels.ravel(), before.flow.reshape(-1, 2), count)
        sides.append((before.planes, -moved / cells.sizes[:, None]))
    if after:
        sides.append((after.planes, _onward(cells.centres, after.flow)))
    still = np.zeros((count, 2), np.float32)
    if not sides:
        return Motion(still, still, still, still[:, 0], still[:, 0])

    mesh = _mesh(cells, settings)
    (first, to_first), (last, to_last) = sides[0], sides[-1]
    shifts, error = _sharpen(
        (planes, first, last), cells, mesh, np.hstack([to_first, to_last]), settings
    )
    shifts, texture = _polish((planes, first, last), mesh, shifts, settings)
    camera = camera_shifts(cells, shifts, curved=True, settings=settings)
    signs = -1 if before else 1, 1 if after else -1

    def per_frame(both: Singles) -> Singles:
        return np.asarray((both[:, :2] * signs[0] + both[:, 2:] * signs[1]) / 2, np.float32)

    flow = -shifts[:, :2] if before else still
    return Motion(flow, per_frame(shifts - camera), per_frame(camera), texture, error)


def flow_links(cells: Cells, flow: Singles, earlier: Cells) -> Edges[Overlap]:
    """From each cell to the cells of the frame before that its pixels came from, with counts."""
    height, width = cells.labels.shape
    firsts, seconds = np.empty((2, height * width), np.uint32)
    counts = np.empty(height * width, np.float32)
    found = matching.list_origins(
        cells.labels, np.rint(flow).astype(np.int32), earlier.labels, firsts, seconds, counts
    )
    return Edges(firsts[:found], seconds[:found], Overlap(counts[:found])).distinct()


def _onward(points: Singles, flow: Flow) -> Singles:
    """Where points go, by fixed-point inversion of the next frame's flow."""
    height, width, _ = flow.shape
    shifts = np.zeros_like(points)
    for _ in range(3):
        xs, ys = (points + shifts + 0.5).astype(np.intp).T
        shifts = flow.reshape(-1, 2).take(ys.clip(0, height - 1) * width + xs.clip(0, width - 1), 0)
    return shifts


def _mesh(cells: Cells, settings: Settings) -> matching.Mesh:
    count, borders = len(cells.sizes), cells.borders
    pixel_starts, pixels = sort_by_group(cells.labels.ravel(), count)
    width = np.uint32(cells.labels.shape[1])
    ys = pixels // width
    likeness = np.exp(-np.sqrt(borders.squared_distances(cells.colours)) / settings.bond_colour)
    bonds = np.tile(settings.bond * borders.sums.length * (settings.weakest_bond + likeness), 2)
    starts, order = sort_by_group(np.concatenate([borders.firsts, borders.seconds]), count)
    neighbours = np.concatenate([borders.seconds, borders.firsts]).take(order)
    return matching.Mesh(
        pixel_starts, pixels - ys * width, ys, starts, neighbours, bonds.take(order)
    )


def _sharpen(
    frames: tuple[Singles, Singles, Singles],
    cells: Cells,
    mesh: matching.Mesh,
    shifts: Singles,
    settings: Settings,
) -> tuple[Singles, Singles]:
    """Undo the blur of dense flow across object edges. Returns shifts and their errors."""
    forward = np.arange(len(shifts), dtype=np.uint32)
    choices = np.concatenate(
        [shifts, camera_shifts(cells, shifts, curved=False, settings=settings)]
    )
    errors = np.full(len(shifts), -1, np.float32)
    order = np.concatenate([forward, forward[::-1]])
    matching.adopt_shifts(frames, mesh, order, np.float32(settings.camera_pull), choices, errors)
    return choices[: len(shifts)], errors


def _polish(
    frames: tuple[Singles, Singles, Singles],
    mesh: matching.Mesh,
    shifts: Singles,
    settings: Settings,
) -> tuple[Singles, Singles]:
    """One gradient step towards each other frame. Returns shifts and each cell's texture."""
    light = frames[0][0]
    across, down = (
        np.asarray(cv2.Sobel(light, cv2.CV_32F, dx, 1 - dx, scale=1 / 8), np.float32)
        for dx in (1, 0)
    )
    equations = np.empty((len(shifts), 5), np.float32)
    halves = [half.copy() for half in np.hsplit(shifts, 2)]
    for other, half in zip(frames[1:], halves, strict=True):
        gradients.brightness_equations(light, (across, down), other[0], mesh, half, equations)
        gradients.relax(equations, mesh, np.float32(settings.stiffness), settings.sweeps, half)
    return np.hstack(halves), equations[:, 0] + equations[:, 2]
