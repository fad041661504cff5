"""Where each region of one frame is, what colour it has and how it moves."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Image, Indices, Labels, Singles, Size


class Shapes(NamedTuple):
    """The regions in one frame, in pixels."""

    ids: Indices
    areas: Indices
    lows: Indices
    """(regions, 2): the least x and y."""
    highs: Indices
    """(regions, 2): the greatest x and y."""
    centroids: Doubles
    """(regions, 2)"""


class Measures(NamedTuple):
    """Means over each region's pixels in one frame. Motion is in pixels a frame."""

    shapes: Shapes
    colours: Doubles
    """(regions, 3)"""
    flows: Doubles
    """(regions, 2): motion since the frame before."""
    own_motions: Doubles
    """(regions, 2): motion less the camera's."""
    own_speeds: Doubles


class Patches(NamedTuple):
    """A frame at the working size, in parts that each lie in one region and move as one."""

    size: Size
    pixels: Singles
    colours: Singles
    """(patches, 3): the mean RGB."""
    ids: NDArray[np.integer]
    """Each patch's region."""
    motion: Singles
    """(patches, 4), in working pixels a frame: the flow (dx, dy) since the frame before, then the
    motion less the camera's. 0 where unknown."""

    @classmethod
    def of_pixels(cls, image: Image, labels: Labels, motion: Singles) -> Patches:
        """Each pixel is a patch. `motion` is (h, w, 4)."""
        ones, colours = np.ones(labels.size, np.float32), image.reshape(-1, 3).astype(np.float32)
        return cls(labels.shape, ones, colours, labels.ravel(), motion.reshape(-1, 4))


class Looks(NamedTuple):
    """What a frame's labels cannot tell later: sums over the working pixels of its regions."""

    ids: Indices
    """They may repeat."""
    pixels: Doubles
    colours: Doubles
    """(3, regions)"""
    motions: Doubles
    """(5, regions), at full size: the four of `Patches`, and the length of the last two."""


def looks_of(patches: Patches, size: Size) -> Looks:
    """For a frame of `size`."""
    pixels, scale = patches.pixels.astype(np.float64), np.divide(size, patches.size)[::-1]
    dx, dy, own_x, own_y = patches.motion.T * np.tile(scale, 2)[:, None] * pixels
    ids, places = np.unique(patches.ids, return_inverse=True)
    rows = pixels, *patches.colours.T * pixels, dx, dy, own_x, own_y, np.sqrt(own_x**2 + own_y**2)
    sums = np.array([np.bincount(places, row) for row in rows], np.float64)
    return Looks(ids.astype(np.int64), sums[0], sums[1:4], sums[4:])


class _Runs:
    """A frame's runs of one id along its rows."""

    def __init__(self, labels: Labels) -> None:
        begins = np.ones(labels.shape, np.bool_)
        np.not_equal(labels[:, 1:], labels[:, :-1], out=begins[:, 1:])
        places = np.flatnonzero(begins)
        self.rows, self.firsts = np.divmod(places, labels.shape[1])
        self.lengths = np.diff(places, append=labels.size)
        self.lasts = self.firsts + self.lengths - 1
        self.ids, self.regions = np.unique(labels[self.rows, self.firsts], return_inverse=True)
        self.areas = np.bincount(self.regions, self.lengths)

    def means(self, values: NDArray[Any]) -> Doubles:
        """(k, runs) -> (regions, k), weighted by length."""
        sums = [np.bincount(self.regions, row * self.lengths) for row in values]
        return np.asarray(np.transpose(sums) / self.areas[:, None])

    def shapes(self) -> Shapes:
        lows = np.full((2, len(self.ids)), np.iinfo(np.int64).max)
        highs = np.zeros_like(lows)
        for axis, (first, last) in enumerate([(self.firsts, self.lasts), (self.rows, self.rows)]):
            np.minimum.at(lows[axis], self.regions, first)
            np.maximum.at(highs[axis], self.regions, last)
        centroids = self.means(np.array([(self.firsts + self.lasts) / 2, self.rows]))
        return Shapes(
            self.ids.astype(np.int64), self.areas.astype(np.int64), lows.T, highs.T, centroids
        )


def shapes_of(labels: Labels) -> Shapes:
    """The regions of (H, W) labels, by rising id. O(H W), however large the ids."""
    return _Runs(labels).shapes()


def measure(labels: Labels, looks: Looks) -> Measures:
    """A region that is too small to have a working pixel gets zeros for its means."""
    shapes = shapes_of(labels)
    known = np.isin(looks.ids, shapes.ids)
    places, sums = np.searchsorted(shapes.ids, looks.ids[known]), np.vstack(looks[1:])[:, known]
    pixels, *rows = (np.bincount(places, row, len(shapes.ids)) for row in sums)
    colours, flows, own, speeds = np.split((rows / np.maximum(pixels, 1)).T, [3, 5, 7], axis=1)
    return Measures(shapes, colours, flows, own, speeds[:, 0])
