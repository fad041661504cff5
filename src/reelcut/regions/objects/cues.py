"""What one frame alone says about which of its cells move by themselves."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Mask, Singles, Unsigned
from reelcut.regions.default.camera import camera_shifts
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.frames import CellFrame
from reelcut.regions.default.graph import Edges
from reelcut.regions.default.sums import Sums, sum_by
from reelcut.regions.objects.settings import Settings
from reelcut_kernels.regions.objects import spreading

Terms = dict[str, Singles]
"""A value for each cell, under the name of its weight in `Settings`."""

# Speeds and depths are measured against this quantile of the frame's, which one wild cell is not.
TOP = 0.99
# A speed of this many times the noise is clearly motion.
CLEAR = 4
# Scenery seldom passes more than this many times as fast as the rest does.
NEAREST = 3
# The grey levels by which two frames of one still scene differ.
GRAIN = 2


class Bond(NamedTuple):
    """Between two cells, in one frame or along the flow."""

    strength: Singles
    """The pairs of pixels that it joins, times how alike the cells are."""


class Clue(NamedTuple):
    """A frame, with all that does not depend on its window."""

    frame: CellFrame
    bonds: Edges[Bond]
    """One for each of the cells' borders."""
    links: Edges[Bond] | None
    """To the frame before. None on the first frame of a shot."""
    shear: Singles
    """The jump in velocity across each border, against the noise and the speed there."""
    steps: Singles
    """The jump in colour across each border, beyond what shading explains."""
    noise: float
    """The speed that says nothing, in pixels a frame."""
    terms: Terms
    pixel_terms: Callable[[], Terms]
    """Dearer ones, which a backdrop makes needless."""


def clue_of(frame: CellFrame, earlier: CellFrame | None, settings: Settings) -> Clue:
    """Weigh a frame's edges, and measure its cells' cues. O(pixels)."""
    cells, motion, borders = frame.cells, frame.motion, frame.cells.borders
    speeds = lengths(motion.velocity)
    noise = settings.least_noise + 2 * quantile(speeds, 0.5)
    gaps = np.sqrt(borders.squared_distances(cells.colours))
    shear = np.sqrt(borders.squared_distances(motion.velocity))
    shear /= noise + settings.slow + borders.least(speeds) / 4

    def bond(pixels: Singles, distances: Singles) -> Bond:
        likeness = np.exp(-np.minimum(distances, 30))
        return Bond(np.asarray(pixels * (likeness + settings.weakest_bond), np.float32))

    contrast = (gaps + borders.sums.contrast / borders.sums.length) / 2
    distances = contrast / settings.bond_colour + shear / settings.bond_shear
    bonds = Edges(borders.firsts, borders.seconds, bond(borders.sums.length, distances))
    steps = np.maximum(gaps - settings.plain_step, 0)
    terms, links = _motion_terms(frame, steps, speeds, noise, settings), None
    if frame.links and earlier:
        now, then, (pixels,) = frame.links
        changes = lengths(cells.colours.take(now, 0) - earlier.cells.colours.take(then, 0))
        links = Edges(now, then, bond(pixels, changes / settings.bond_colour))
    pixel_terms = cache(partial(_pixel_terms, frame, earlier if links else None))
    return Clue(frame, bonds, links, shear, steps, noise, terms, pixel_terms)


def _motion_terms(
    frame: CellFrame, steps: Singles, speeds: Singles, noise: float, settings: Settings
) -> Terms:
    cells, velocity, camera = frame.cells, frame.motion.velocity, frame.motion.camera
    clear = CLEAR * noise
    speed = np.sqrt(np.minimum(speeds / max(quantile(speeds, TOP), clear), 1))
    depths, _ = shortest_paths(cells.borders, steps, np.where(on_rim(cells), 0, np.inf))
    enclosed = np.minimum(depths / (quantile(depths, TOP) + settings.plain_step), 1)
    pan, seen, floor = lengths(camera), lengths(camera + velocity), clear + CLEAR * settings.slow
    cosines = np.einsum("ij,ij->i", velocity, camera) / ((pan + noise) * (speeds + noise))
    across, down = velocity.T / (speeds + noise + settings.slow)
    return {
        "across": across,
        "down": down,
        "speed_now": speed,
        "moving": speeds**2 / (speeds**2 + clear**2),
        "salient": speed * np.sqrt(enclosed),
        "followed": np.maximum(np.log((pan + floor) / (seen + floor)), 0),
        "parallax": np.maximum(cosines, 0) ** 2 * pan / (pan + speeds / NEAREST + 1e-6),
    }


def _pixel_terms(frame: CellFrame, earlier: CellFrame | None) -> Terms:
    """Compare every fourth pixel with where it was, by its cell's motion and by the camera's."""
    cells, own = frame.cells, -frame.motion.flow
    if earlier is None:
        return dict.fromkeys(["own_fit", "unexplained"], np.zeros_like(cells.sizes))
    labels, image = cells.labels[::2, ::2].copy(), frame.picture.image[::2, ::2].copy()
    places = 2 * np.indices(labels.shape[::-1], np.float32).T
    counts = np.bincount(labels.ravel(), minlength=len(own)).clip(1).astype(np.float32)

    def mismatch(shifts: Singles) -> Singles:
        origins = np.add(shifts.take(labels, 0), places, order="C")
        before = cv2.remap(
            earlier.picture.image, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        gaps = np.asarray(cv2.absdiff(image, before), np.float32).reshape(-1, 3)
        sums = sum_by(labels.ravel(), gaps, len(own))
        return np.asarray(sums.mean(axis=1) / counts + GRAIN)

    by_camera = mismatch(camera_shifts(cells, own, curved=True))
    relative = by_camera / (2 * GRAIN + np.sqrt(frame.motion.texture / cells.sizes))
    return {
        "own_fit": np.log(by_camera / mismatch(own)),
        "unexplained": np.log((1 + relative / quantile(relative, 0.5)) / 2),
    }


def shortest_paths(edges: Edges[Sums], steps: Singles, starts: Singles) -> tuple[Singles, Unsigned]:
    """Each cell's least sum of a cell's start and the steps from there, and which cell that is."""
    distances, sources = starts.astype(np.float32), np.arange(len(starts), dtype=np.uint32)
    spreading.shorten_paths(edges.firsts, edges.seconds, steps, distances, sources)
    return distances, sources


def on_rim(cells: Cells) -> Mask:
    """Which cells touch the frame's edge."""
    labels, touches = cells.labels, np.zeros(len(cells.sizes), np.bool_)
    touches[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = True
    return touches


def lengths(vectors: Singles) -> Singles:
    """Of each row."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def quantile(values: Singles, share: float) -> float:
    """The nearest rank below, without the overhead of `np.quantile`."""
    place = int(share * (len(values) - 1))
    return float(np.partition(values, place)[place])
