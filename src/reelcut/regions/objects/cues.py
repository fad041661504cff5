"""How firmly the cells of a frame hang together, and how clearly each one moves."""

from typing import NamedTuple

import numpy as np

from reelcut.arrays import Indices, Mask, Singles, Unsigned
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.frames import CellFrame
from reelcut.regions.default.graph import Edges
from reelcut.regions.default.sums import Fields
from reelcut.regions.objects.settings import Settings
from reelcut_kernels.regions.objects import edges, spreading

# A speed of this many times the noise is clearly motion.
CLEAR = 4
# Scenery seldom passes more than this many times as fast as the rest does.
NEAREST = 3
# Captions and logos lie beyond this share of the way from the frame's centre to its edge.
MARGIN = 0.6
# They move in the picture by under this share of what the scene does, which no camera keeps up.
PINNED = 1 / 4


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
    speeds: Singles
    """Less the camera's."""
    rim: Mask
    """Which cells touch the frame's edge."""

    def parallax(self, cells: Indices | slice = slice(None)) -> Singles:
        """From 0 to 1, as a cell moves the way that the scene passes, but faster."""
        motion, speeds = self.frame.motion, self.speeds[cells]
        velocity, camera = motion.velocity[cells], motion.camera[cells]
        pan, product = (
            lengths(camera),
            velocity[:, 0] * camera[:, 0] + velocity[:, 1] * camera[:, 1],
        )
        cosines = np.maximum(product, 0) / ((pan + self.noise) * (speeds + self.noise))
        return np.asarray(cosines**2 * pan / (pan + speeds / NEAREST + 1e-6))

    def outer(self, cells: Indices | slice = slice(None)) -> Singles:
        """The square of the share of the way from the frame's centre to its edge."""
        (height, width), (xs, ys) = self.frame.cells.labels.shape, self.frame.cells.centres[cells].T
        return np.asarray(np.maximum((xs * (2 / width) - 1) ** 2, (ys * (2 / height) - 1) ** 2))

    def pinned(self, cells: Indices) -> Mask:
        """Which cells stay in place near the frame's edge, while the scene passes under them."""
        motion = self.frame.motion
        camera = motion.camera[cells]
        stays = lengths(camera + motion.velocity[cells]) < PINNED * (lengths(camera) - self.noise)
        return np.asarray(stays & (self.outer(cells) > MARGIN**2))


def clue_of(frame: CellFrame, earlier: Clue | None, settings: Settings) -> Clue:
    """Weigh a frame's edges, and measure its noise. O(cells)."""
    cells, motion, borders = frame.cells, frame.motion, frame.cells.borders
    speeds = lengths(motion.velocity)
    noise = settings.least_noise + 2 * quantile(speeds, 0.5)
    strength, shear, steps = np.empty((3, len(borders.firsts)), np.float32)
    bond = settings.bond_colour, settings.bond_shear, settings.weakest_bond
    units = noise + settings.slow, settings.plain_step, settings.bond_jolt
    scales = edges.Scales(*map(np.float32, (*bond, *units)))
    ends, own = (borders.firsts, borders.seconds), (cells.colours, motion.velocity, speeds)
    edges.weigh_borders(ends, tuple(borders.sums), own, scales, (strength, shear, steps))
    bonds, links = Edges(*ends, Bond(strength)), None
    if frame.links and earlier:
        now, then, (pixels,) = frame.links
        links = Edges(now, then, Bond(np.empty_like(pixels)))
        before = earlier.frame.cells.colours, earlier.frame.motion.velocity, earlier.speeds
        edges.weigh_links((now, then), pixels, own, before, scales, links.sums.strength)
    return Clue(frame, bonds, links, shear, steps, noise, speeds, _on_rim(cells))


def clearness(speeds: Singles, noise: float | Singles) -> Singles:
    """From 0 to 1, as speeds get clear of the noise."""
    return np.asarray(speeds**2 / (speeds**2 + (CLEAR * noise) ** 2))


def shortest_paths[Sums: Fields](
    graph: Edges[Sums], steps: Singles, starts: Singles
) -> tuple[Singles, Unsigned]:
    """Each cell's least sum of a cell's start and the steps from there, and which cell that is."""
    distances, sources = starts.astype(np.float32), np.arange(len(starts), dtype=np.uint32)
    spreading.shorten_paths(graph.firsts, graph.seconds, steps, distances, sources)
    return distances, sources


def _on_rim(cells: Cells) -> Mask:
    labels, touches = cells.labels, np.zeros(len(cells.sizes), np.bool_)
    touches[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = True
    return touches


def lengths(vectors: Singles) -> Singles:
    """Of each row of (n, 2)."""
    return np.asarray(np.sqrt(vectors[:, 0] ** 2 + vectors[:, 1] ** 2))


def quantile(values: Singles, share: float) -> float:
    """The nearest rank below, without the overhead of `np.quantile`."""
    place = int(share * (len(values) - 1))
    return float(np.partition(values, place)[place])
