"""The published method's graph of pixels. Its links are never stored."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Image, Indices, Singles, Size, Unsigned
from reelcut.regions.flow import Flow
from reelcut.regions.paper.scratch import Scratch
from reelcut.regions.paper.vectors import beside
from reelcut_kernels.regions.paper.links import Block
from reelcut_kernels.regions.paper.products import add_product
from reelcut_kernels.regions.paper.scales import nearest_colour_distances

SCALE_NEIGHBOUR = 7  # Zelnik-Manor and Perona's K.
MIN_SCALE = 4.0  # Lab units. Flat and clipped areas would otherwise have a scale of 0.
# A usual degree is in the tens. Without a floor, pixels that are all but isolated take over.
MIN_DEGREE = 0.1

_OWN_ORDER = np.empty(0, np.uint32)


class Pixels(NamedTuple):
    """Some pixels of one frame, in raster order."""

    colours: Singles
    """(m, 4): Lab, then 1 / sigma."""
    places: Unsigned
    origins: Unsigned
    """The place that each came from in the frame before."""

    def select(self, which: Indices | slice) -> Pixels:
        return Pixels(self.colours[which], self.places[which], self.origins[which])


class Columns(NamedTuple):
    """Pixels with the running counts that find them by place and by origin."""

    pixels: Pixels
    before_place: Unsigned
    by_origin: Unsigned
    before_origin: Unsigned


def raster_shape(size: Size, radius: int) -> Size:
    """A frame padded so that no neighbourhood wraps, below four rows where no pixel looks."""
    return size[0] + 2 * radius + 8, size[1] + radius + 3


def disc_offsets(radius: int) -> Indices:
    """(dy, dx) of the other pixels within `radius`, in raster order."""
    offsets = np.indices((2 * radius + 1,) * 2).reshape(2, -1).T - radius
    lengths = (offsets**2).sum(axis=1)
    return np.ascontiguousarray(offsets[(lengths > 0) & (lengths <= radius**2)], np.int64)


def inverse_root(degrees: np.typing.NDArray[np.floating]) -> Singles:
    """D^-½, with a floor under the degrees."""
    return np.asarray(np.maximum(degrees, MIN_DEGREE) ** -0.5, np.float32)


class PixelGraph:
    """Section 3.1 of Ghafarianzadeh, Blaschko and Sibley (2014), a frame at a time.

    A pixel is linked to the others within `radius` in its frame, and both ways to the 3 x 3
    around its origin in the frame before. W(i, j) = exp(-|Lab i - Lab j|² / (sigma i sigma j)).
    """

    def __init__(self, size: Size, radius: int, scratch: Scratch) -> None:
        self.size, self.n_frames, self._scratch = size, 0, scratch
        rows, self.pitch = raster_shape(size, radius)
        self._n_places, self._corner = rows * self.pitch, (radius + 5) * self.pitch
        self._offsets = disc_offsets(radius)
        self.n_neighbours = len(self._offsets)
        steps = self._offsets @ (self.pitch, 1)
        runs = np.split(steps, np.flatnonzero(np.diff(steps) != 1) + 1)
        self._disc = np.array([(run[0], run[-1] + 1) for run in runs], np.int64)
        self._square = np.arange(-1, 2, dtype=np.int64)[:, None] * self.pitch + (-1, 2)

    def add(self, image: Image, flow: Flow) -> None:
        """Add the next frame, with its motion since the one before."""
        (height, width), (y, x) = self.size, np.indices(self.size)
        from_y, from_x = np.rint(y - flow[..., 1]), np.rint(x - flow[..., 0])
        linked = (from_y >= -1) & (from_y <= height) & (from_x >= -1) & (from_x <= width)
        nowhere = self.pitch + 1
        origins = np.where(linked, self._corner + from_y * self.pitch + from_x, nowhere)
        self._scratch["pixels", self.n_frames] = Pixels(
            _scaled_colours(image, self._offsets).reshape(-1, 4),
            (self._corner + y * self.pitch + x).astype(np.uint32).ravel(),
            origins.astype(np.uint32).ravel(),
        )
        self.n_frames += 1

    def pixels(self, frame: int) -> Pixels:
        """All those of a frame."""
        pixels: Pixels = self._scratch["pixels", frame]
        return pixels

    def indexed(self, pixels: Pixels) -> Columns:
        """Make pixels fit to be a block's columns."""
        before_place, before_origin = (
            np.cumsum(np.bincount(places + 1, minlength=self._n_places), dtype=np.uint32)
            for places in (pixels.places, pixels.origins)
        )
        by_origin = np.argsort(pixels.origins, kind="stable").astype(np.uint32)
        return Columns(pixels, before_place, by_origin, before_origin)

    def block(self, rows: Pixels, columns: Columns, step: int) -> Block:
        """W[rows, columns], for columns `step` frames later: -1, 0 or 1."""
        centres = rows.origins if step < 0 else rows.places
        before, order = (
            (columns.before_origin, columns.by_origin)
            if step > 0
            else (columns.before_place, _OWN_ORDER)
        )
        stretches = self._square if step else self._disc
        return Block(rows.colours, centres, stretches, columns.pixels.colours, before, order)


class Normalised:
    """D^-½ A D^-½, for the square block A of some chosen pixels and its degrees D."""

    def __init__(self, graph: PixelGraph, chosen: Iterable[Indices], scratch: Scratch) -> None:
        """`chosen` has the pixels' rising numbers in each frame."""
        self._graph, self._scratch, self.pitch, self.sizes = (
            graph,
            scratch,
            graph.pitch,
            list[int](),
        )
        for frame, which in enumerate(chosen):
            scratch["columns", frame] = graph.indexed(graph.pixels(frame).select(which))
            self.sizes.append(len(which))
        for frame in range(graph.n_frames):
            blocks = (self.block(frame, other) for other in beside(frame, graph.n_frames))
            scratch["scale", frame] = inverse_root(row_sums(blocks))

    def columns(self, frame: int) -> Columns:
        columns: Columns = self._scratch["columns", frame]
        return columns

    def scale(self, frame: int) -> Singles:
        """D^-½."""
        scale: Singles = self._scratch["scale", frame]
        return scale

    def block(self, frame: int, other: int) -> Block:
        """A[frame, other]."""
        return self._graph.block(self.columns(frame).pixels, self.columns(other), other - frame)

    def add_product(self, frame: int, other: int, gain: float, x: Singles, out: Singles) -> None:
        left = self.scale(frame) * np.float32(gain)
        add_product(self.block(frame, other), left, self.scale(other), x, out)


def row_sums(blocks: Iterable[Block]) -> Singles:
    """The sums along the rows of blocks that lie side by side."""
    sums = []
    for block in blocks:
        left, right = (
            np.ones(len(side), np.float32) for side in (block.centres, block.column_colours)
        )
        sums.append(np.zeros_like(left))
        add_product(block, left, right, right[:, None], sums[-1][:, None])
    return np.asarray(np.sum(sums, axis=0))


def _lab(image: Image) -> Singles:
    return np.asarray(cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), np.float32)


def _scaled_colours(image: Image, offsets: Indices) -> Singles:
    """(H, W, 4): Lab, then 1 / sigma. With under seven neighbours, sigma is to the farthest."""
    lab = _lab(image)
    nearest = np.full((lab.shape[0], SCALE_NEIGHBOUR, lab.shape[1]), np.inf, np.float32)
    nearest_colour_distances(np.ascontiguousarray(lab.transpose(2, 0, 1)), offsets, nearest)
    squared = nearest.max(axis=1, where=np.isfinite(nearest), initial=MIN_SCALE**2)
    return np.dstack([lab, squared**-0.5])
