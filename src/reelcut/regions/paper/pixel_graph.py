"""The published method's graph of pixels. Its links are never stored."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image, Singles, Unsigned
from reelcut.regions.flow import Flow
from reelcut_kernels.regions.paper.products import Block, Pixels, multiply
from reelcut_kernels.regions.paper.scales import nearest_colour_distances

SCALE_NEIGHBOUR = 7  # Zelnik-Manor and Perona's K.
MIN_SCALE = 4.0  # Lab units. Flat and clipped areas would otherwise have a scale of 0.


def raster_shape(n_frames: int, height: int, width: int, radius: int) -> tuple[int, int, int]:
    """Frames padded so that no neighbourhood wraps, with an empty one at each end."""
    return n_frames + 2, height + radius + 2, width + radius + 2


class PixelGraph:
    """Section 3.1 of Ghafarianzadeh, Blaschko and Sibley (2014).

    A pixel is linked to the others within `radius` in its frame, and both ways to the 3 x 3
    around its origin in the frame before. W(i, j) = exp(-|Lab i - Lab j|² / (sigma i sigma j)).
    """

    def __init__(self, images: Sequence[Image], flows: Sequence[Flow], radius: int) -> None:
        height, width = images[0].shape[:2]
        self._raster = raster_shape(len(images), height, width, radius)
        pitch = self._raster[2]
        offsets = _disc_offsets(radius)
        self._disc = _stretches(offsets @ (pitch, 1))
        self._square = np.array([(dy * pitch - 1, dy * pitch + 2) for dy in (-1, 0, 1)], np.int64)

        colours = np.empty((len(images), height, width, 4), np.float32)
        places = np.empty(colours.shape[:3], np.uint32)
        origins = np.empty_like(places)
        y, x = np.indices((height, width))
        for number, (image, flow) in enumerate(zip(images, flows, strict=True)):
            colours[number] = _scaled_colours(image, offsets)
            places[number] = self._place(number, y, x)
            from_y, from_x = np.rint(y - flow[..., 1]), np.rint(x - flow[..., 0])
            linked = (from_y >= -1) & (from_y <= height) & (from_x >= -1) & (from_x <= width)
            nowhere = pitch + 1  # In the empty first frame, where no pixel looks.
            origins[number] = np.where(
                linked & (number > 0), self._place(number - 1, from_y, from_x), nowhere
            )
        self.pixels = self._index(colours.reshape(-1, 4), places.ravel(), origins.ravel())

    def subset(self, chosen: NDArray[np.int64]) -> Pixels:
        """The pixels with these ascending numbers."""
        everything = self.pixels
        return self._index(
            everything.colours[chosen], everything.places[chosen], everything.origins[chosen]
        )

    def block(self, rows: Pixels, columns: Pixels) -> Block:
        """W[rows, columns]."""
        ones = (np.ones(len(pixels.places), np.float32) for pixels in (rows, columns))
        return Block(rows, columns, next(ones), next(ones), self._disc, self._square)

    def _place(
        self, number: int, y: NDArray[np.number], x: NDArray[np.number]
    ) -> NDArray[np.number]:
        _, rows, pitch = self._raster
        return ((number + 1) * rows + y) * pitch + x

    def _index(self, colours: Singles, places: Unsigned, origins: Unsigned) -> Pixels:
        by_origin = np.argsort(origins, kind="stable").astype(np.uint32)
        return Pixels(
            colours,
            places,
            origins,
            self._count_before(places),
            by_origin,
            self._count_before(origins),
        )

    def _count_before(self, places: Unsigned) -> Unsigned:
        counts = np.bincount(places + 1, minlength=math.prod(self._raster))
        return np.cumsum(counts, dtype=np.uint32)


def times(block: Block, x: Singles) -> Singles:
    """block @ x, for x of shape (columns, B)."""
    out = np.zeros((len(block.row_scale), x.shape[1]), np.float32)
    multiply(block, np.ascontiguousarray(x, np.float32), np.float32(0), np.float32(0), out)
    return out


def _disc_offsets(radius: int) -> NDArray[np.int64]:
    """(dy, dx) of the other pixels within `radius`, in raster order."""
    offsets = np.indices((2 * radius + 1,) * 2).reshape(2, -1).T - radius
    lengths = (offsets**2).sum(axis=1)
    return np.ascontiguousarray(offsets[(lengths > 0) & (lengths <= radius**2)], np.int64)


def _stretches(steps: NDArray[np.int64]) -> NDArray[np.int64]:
    """(start, stop) of each run of consecutive numbers."""
    runs = np.split(steps, np.flatnonzero(np.diff(steps) != 1) + 1)
    return np.array([(run[0], run[-1] + 1) for run in runs], np.int64)


def _scaled_colours(image: Image, offsets: NDArray[np.int64]) -> Singles:
    """(H, W, 4): Lab, then 1 / sigma. With under seven neighbours, sigma is to the farthest."""
    lab = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    nearest = np.full((lab.shape[0], SCALE_NEIGHBOUR, lab.shape[1]), np.inf, np.float32)
    nearest_colour_distances(np.ascontiguousarray(lab.transpose(2, 0, 1)), offsets, nearest)
    squared = nearest.max(axis=1, where=np.isfinite(nearest), initial=MIN_SCALE**2)
    return np.dstack([lab, squared**-0.5])
