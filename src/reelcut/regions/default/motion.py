"""How each cell moves: dense flow, made sharp at the edges of objects."""

from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Singles, Unsigned
from reelcut.regions.default.camera import camera_shifts
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.colours import Lab
from reelcut.regions.default.graph import Edges, look_up, sort_by_group
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.sums import Overlap
from reelcut.regions.flow import Flow
from reelcut_kernels.regions.default import gradients, matching
from reelcut_kernels.regions.default.pixels import SAMPLES, Mesh, Words, pick_samples


class Neighbour(NamedTuple):
    """The frame before or after, and the flow of the later of the two frames."""

    lab: Lab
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
    lab: Lab,
    cells: Cells,
    mesh: Mesh,
    before: Neighbour | None,
    after: Neighbour | None,
    settings: Settings = DEFAULTS,
) -> Motion:
    """Measure the motion of a frame's cells against the frames on both sides. O(pixels)."""
    sides = []
    if before:
        sides.append((before.lab, -_flow_at(cells.centres, before.flow, lab)))
    if after:  # Where the cells go, by fixed-point inversion of the next frame's flow.
        guess = _flow_at(cells.centres, after.flow, lab)
        sides.append((after.lab, _flow_at(cells.centres + guess, after.flow, lab)))
    still = np.zeros((len(cells.sizes), 2), np.float32)
    if not sides:
        return Motion(still, still, still, still[:, 0], still[:, 0])

    (first, to_first), (last, to_last) = sides[0], sides[-1]
    shifts, error = _sharpen(
        (lab, first, last), cells, mesh, np.hstack([to_first, to_last]), settings
    )
    shifts, texture = _polish((lab, first, last), mesh, shifts, settings)
    camera = camera_shifts(cells, shifts, curved=True, settings=settings)
    signs = -1 if before else 1, 1 if after else -1
    per_frame = np.vstack([np.eye(2, dtype=np.float32) * (sign / 2) for sign in signs])
    flow = -shifts[:, :2] if before else still
    return Motion(flow, (shifts - camera) @ per_frame, camera @ per_frame, texture, error)


def flow_links(mesh: Mesh, flow: Singles, earlier: Cells) -> Edges[Overlap]:
    """From each cell to the cells of the frame before that its pixels came from, with counts."""
    room = len(flow) * SAMPLES + 1
    pairs, counts = np.empty((2, room), np.uint32), np.empty(room, np.float32)
    tally = np.zeros(len(earlier.sizes), np.uint32)
    found = matching.list_origins(mesh, flow, _cached(earlier.labels), tally, pairs, counts)
    return Edges(pairs[0, :found].copy(), pairs[1, :found].copy(), Overlap(counts[:found].copy()))


def mesh_of(lab: Lab, cells: Cells, settings: Settings = DEFAULTS) -> Mesh:
    """Sample each cell's pixels, and list its neighbours."""
    count, borders = len(cells.sizes), cells.borders
    places = (np.cumsum(cells.sizes) - cells.sizes).astype(np.uint32)
    listed, samples = (
        np.empty((2, lab.words.size), np.uint32),
        np.empty((count, 3, SAMPLES), np.int32),
    )
    pick_samples(cells.labels, lab.words, places, listed, samples)
    likeness = np.exp(-np.sqrt(borders.squared_distances(cells.colours)) / settings.bond_colour)
    bonds = np.tile(settings.bond * borders.sums.length * (settings.weakest_bond + likeness), 2)
    starts, order = sort_by_group(np.concatenate([borders.firsts, borders.seconds]), count)
    neighbours = look_up(np.concatenate([borders.seconds, borders.firsts]), order)
    return Mesh(cells.sizes, samples, starts, neighbours, look_up(bonds, order))


def _flow_at(points: Singles, flow: Flow, lab: Lab) -> Singles:
    """The flow, which may be of a smaller picture, at points of `lab` and in its pixels."""
    (height, width), (full_height, full_width) = flow.shape[:2], lab.words.shape
    scale = np.array([width / full_width, height / full_height], np.float32)
    xs, ys = ((points + 0.5) * scale).astype(np.intp).T
    places = np.ravel_multi_index((ys, xs), (height, width), mode="clip")
    return np.asarray(flow.reshape(-1, 2).take(places, 0) / scale)


def _sharpen(
    frames: tuple[Lab, Lab, Lab],
    cells: Cells,
    mesh: Mesh,
    shifts: Singles,
    settings: Settings,
) -> tuple[Singles, Singles]:
    """Undo the blur of dense flow across object edges. Returns shifts and their errors."""
    forward = np.arange(len(shifts), dtype=np.uint32)
    choices = np.concatenate(
        [shifts, camera_shifts(cells, shifts, curved=False, settings=settings)]
    )
    errors = np.full(len(shifts), -1, np.float32)
    others, units = (_cached(frames[1].words), _cached(frames[2].words)), frames[0].units
    # First each cell alone, or flow that has spilled on a plain ground would hold itself in place.
    alone = mesh._replace(starts=np.zeros_like(mesh.starts)), forward, settings.lone_pull
    together = mesh, np.concatenate([forward, forward[::-1]]), settings.camera_pull
    for bonded, order, pull in (alone, together) if settings.lone_pull else (together,):
        settled = np.zeros(len(shifts), np.bool_)
        matching.adopt_shifts(
            others, units, bonded, order, np.float32(pull), choices, errors, settled
        )
    return choices[: len(shifts)], errors


def _polish(
    frames: tuple[Lab, Lab, Lab],
    mesh: Mesh,
    shifts: Singles,
    settings: Settings,
) -> tuple[Singles, Singles]:
    """One gradient step towards each other frame. Returns shifts and each cell's texture."""
    own = frames[0]
    slopes = cv2.merge(cv2.spatialGradient(own.light)).view(np.int32)[..., 0]
    equations = np.empty((len(shifts), 5), np.float32)
    halves = [half.copy() for half in np.hsplit(shifts, 2)]
    for other, half in zip(frames[1:], halves, strict=True):
        pictures = _cached(slopes), _cached(other.words)
        gradients.brightness_equations(mesh, *pictures, own.units[0], half, equations)
        gradients.relax(equations, mesh, np.float32(settings.stiffness), settings.sweeps, half)
    return np.hstack(halves), equations[:, 0] + equations[:, 2]


def _cached[Picture: (Words, Unsigned)](picture: Picture) -> Picture:
    """Read it through once. The processor fetches ahead of that, but not of scattered reads."""
    picture.max()
    return picture
