"""Tall blocks of vectors that are read a frame at a time, and the matrices that act on them."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from reelcut.arrays import Doubles, Singles
from reelcut.regions.paper.scratch import Scratch


class Banded(Protocol):
    """A symmetric M, with eigenvalues from -1 to 1, that links a frame to those beside it."""

    sizes: list[int]
    """Its rows in each frame."""

    def add_product(self, frame: int, other: int, gain: float, x: Singles, out: Singles) -> None:
        """out += gain M[frame, other] x."""


def beside(frame: int, n_frames: int) -> range:
    """The frames that a frame has links to, with itself."""
    return range(max(frame - 1, 0), min(frame + 2, n_frames))


def windows(blocks: Iterable[Singles], n_frames: int) -> Iterator[tuple[int, dict[int, Singles]]]:
    """Each frame's number, with the blocks of the frames `beside` it. Only those are held."""
    ahead, window = enumerate(blocks), dict[int, Singles]()
    for frame in range(n_frames):
        window.pop(frame - 2, None)
        while len(window) < len(beside(frame, n_frames)):
            window.update([next(ahead)])
        yield frame, window


class Vectors:
    """(rows of all frames, `width`), stored in tiles of one frame and `tile_width` columns."""

    def __init__(self, scratch: Scratch, n_frames: int, width: int, tile_width: int) -> None:
        self._scratch, self._key = scratch, object()
        self.n_frames, self.width, self.tile_width = n_frames, width, tile_width

    @property
    def lefts(self) -> range:
        """Each tile's first column."""
        return range(0, self.width, self.tile_width)

    def tile(self, frame: int, left: int) -> Singles:
        tile: Singles = self._scratch[self._key, frame, left]
        return tile

    def set_tile(self, frame: int, left: int, tile: Singles) -> None:
        self._scratch[self._key, frame, left] = np.ascontiguousarray(tile, np.float32)

    def __getitem__(self, frame: int) -> Singles:
        """A new array with the frame's rows."""
        for left in self.lefts:
            tile = self.tile(frame, left)
            if left == 0:
                rows = np.empty((len(tile), self.width), np.float32)
            rows[:, left : left + self.tile_width] = tile
        return rows

    def __setitem__(self, frame: int, rows: Singles) -> None:
        for left in self.lefts:
            self.set_tile(frame, left, rows[:, left : left + self.tile_width])

    def __iter__(self) -> Iterator[Singles]:
        return map(self.__getitem__, range(self.n_frames))

    def times(self, matrix: Doubles) -> Iterator[Singles]:
        """Each frame's rows times (width, any), which are not stored."""
        return (self[frame] @ matrix.astype(np.float32) for frame in range(self.n_frames))
