"""Where each region of one frame is, what colour it has and how it moves."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Image, Indices, Labels, Singles, Unsigned
from reelcut_kernels.regions.runs import add_colours, run_means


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

    def merged(self, owners: NDArray[np.integer]) -> "Measures":
        """With id `i` renamed `owners[i]`. Ids may then repeat, which a table adds up."""
        ids = owners[self.shapes.ids].astype(np.int64)
        return self._replace(shapes=self.shapes._replace(ids=ids))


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


def mean_colours(image: Image, patches: Unsigned, count: int) -> Singles:
    """(count, 3): the mean RGB of each patch, given (h, w) of their numbers."""
    sums = np.zeros((count, 2), np.int64)
    add_colours(np.require(image, requirements=("C", "W")).ravel(), patches.ravel(), sums)
    halves = sums.view(np.uint32).astype(np.float32)
    return np.asarray(halves[:, :3] / halves[:, 3:])


def shapes_of(labels: Labels) -> Shapes:
    """The regions of (H, W) labels, by rising id. O(H W), however large the ids."""
    return _Runs(labels).shapes()


def measure(labels: Labels, image: Image, motion: Singles) -> Measures:
    """`image` (h, w, 3) and `motion` (h, w, 4), as in `LabelledFrame`, may be smaller."""
    runs, (height, width), (small_height, small_width) = (
        _Runs(labels),
        labels.shape,
        image.shape[:2],
    )
    rows = (2 * runs.rows + 1) * small_height // (2 * height)
    firsts, lasts = ((2 * x + 1) * small_width // (2 * width) for x in (runs.firsts, runs.lasts))
    by_run = np.empty((8, len(rows)))
    image = np.require(image, requirements=("C", "W"))  # Or the kernel would compile twice.
    run_means(image, motion, rows, firsts, lasts + 1, by_run)
    colours, flows, own, speeds = np.split(runs.means(by_run), [3, 5, 7], axis=1)
    scale = np.array([width / small_width, height / small_height])
    return Measures(runs.shapes(), colours, flows * scale, own * scale, speeds[:, 0] * scale.mean())
