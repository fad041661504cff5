"""What needs no backdrop: how each cell moves against the camera, and the regions that hold it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.blocks import BLOCK_FRAMES, pieces_of
from reelcut.regions.default.camera import camera_shifts
from reelcut.regions.default.cell_graph import cell_starts
from reelcut.regions.default.costs import region_costs
from reelcut.regions.default.graph import merge
from reelcut.regions.objects.cues import CLEAR, Clue, lengths, quantile, shortest_paths
from reelcut.regions.objects.settings import CELLS, Settings
from reelcut_kernels.regions.objects import differences

# Speeds and depths are measured against this quantile of the frame's, which one wild cell is not.
TOP = 0.99
# The grey levels by which two frames of one still scene differ.
GRAIN = 2


class Cues(NamedTuple):
    """Per cell of one frame."""

    enclosed: Singles
    """From 0 to 1: the colour edges between it and what is still on the frame's edge."""
    salient: Singles
    """That, times its speed against the frame's highest."""
    followed: Singles
    """The log of how much less it moves in the picture than the scene does."""
    parallax: Singles
    rim: Singles
    """On the frame's edge, about the length that it has there for each of its pixels."""
    outer: Singles
    """From 0 in the frame's centre to 1 on its edge."""
    by_camera: Singles
    """The grey levels by which its pixels differ from where the camera's motion takes them..."""
    by_own: Singles
    """...and from where its own does."""
    parts: Singles
    """The number of its region within its block of frames, before the last merges..."""
    wholes: Singles
    """...and after them."""


def motion_cues(clues: Sequence[Clue], start: int, settings: Settings) -> Iterator[Cues]:
    """For each frame from `start` on. The frames are of one shot. O(pixels)."""
    for first in range(start, len(clues), BLOCK_FRAMES):
        block = clues[first : first + BLOCK_FRAMES]
        for number, regions in enumerate(_regions(block, settings), first):
            clue = clues[number]
            yield Cues(*_speeds(clue, settings), *_places(clue), *_fits(clues, number), *regions)


def _speeds(clue: Clue, settings: Settings) -> tuple[Singles, Singles, Singles, Singles]:
    speeds, motion, clear = clue.speeds, clue.frame.motion, CLEAR * clue.noise
    speed = np.sqrt(np.minimum(speeds / max(quantile(speeds, TOP), clear), 1))
    outside = np.where(clue.rim & (speeds < clear / 2), 0, clue.steps.sum())
    depths, _ = shortest_paths(clue.bonds, clue.steps, outside)
    enclosed = np.sqrt(np.minimum(depths / (quantile(depths, TOP) + settings.plain_step), 1))
    pan, seen = lengths(motion.camera), lengths(motion.camera + motion.velocity)
    floor = clear + CLEAR * settings.slow
    followed = np.maximum(np.log((pan + floor) / (seen + floor)), 0)
    return enclosed, speed * enclosed, followed, clue.parallax()


def _places(clue: Clue) -> tuple[Singles, Singles]:
    # A region that lies along the edge for some three times its width counts in full.
    return clue.rim / (3 * np.sqrt(clue.frame.cells.sizes.mean())), clue.outer()


def _fits(clues: Sequence[Clue], number: int) -> tuple[Singles, Singles]:
    """The better of the frames on both sides counts: what is hidden in one shows in the other."""
    _, image, cells, motion, links = clues[number].frame
    shifts = np.hstack([camera_shifts(cells, motion.flow, curved=True), motion.flow])
    means = np.hstack([motion.camera, motion.camera + motion.velocity])
    sides = [(number - 1, -shifts)] if number else []
    if number + 1 < len(clues):
        sides.append((number + 1, 2 * means - shifts if links else means))
    sums = np.zeros((max(len(sides), 1), 3, len(cells.sizes)), np.float32)
    for (other, moves), side in zip(sides, sums, strict=False):
        seen = clues[other].frame.image
        differences.mismatches(image, seen, cells.labels, moves, side)
    by_camera, by_own = (sums[:, :2] / np.maximum(sums[:, 2:], 1)).min(axis=0) + GRAIN
    return by_camera, by_own


def _regions(clues: Sequence[Clue], settings: Settings) -> Iterator[tuple[Singles, Singles]]:
    """Merge a block's cells as the regions default does. Gives each frame's parts and wholes."""
    frames, costs = [clue.frame for clue in clues], partial(region_costs, settings=CELLS)
    graph, pieces = pieces_of(frames, None, 0, CELLS)
    merged = partial(merge, cost=costs, excess=lambda graph: graph.n_nodes - 2, pace=CELLS.pace)
    graph, parts = merged(graph, limit=settings.part_limit)
    _, wholes = merged(graph, limit=settings.whole_limit)
    table = np.array([parts, wholes.take(parts)], np.float32)
    by_frame = np.split(pieces, cell_starts([frame.cells for frame in frames])[1:-1])
    return ((table[0].take(own), table[1].take(own)) for own in by_frame)
