"""Pixels as words of three bytes, and a cell's sample of them.

A loop over a sample is one vector long. Its arithmetic is kept to 32 bits, or it would be two.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel

Words = NDArray[np.int32]
"""The lowest byte is the first channel."""

# This many of a cell's pixels, evenly spaced, stand for all of them.
SAMPLES = 16


class Mesh(NamedTuple):
    """A frame's cells. Cell c's neighbours and bonds are those from starts[c] to starts[c + 1]."""

    sizes: Singles
    samples: Words
    """(cells, 3, `SAMPLES`): x, y and the word."""
    starts: Unsigned
    neighbours: Unsigned
    bonds: Singles
    """How strongly the cell is tied to each neighbour."""


@kernel()
def channel(word: np.int32, k: int) -> np.float32:
    """A word's k-th byte."""
    return np.float32(np.int32(word >> 8 * k & 255))


@kernel()
def pick_samples(
    labels: Unsigned, words: Words, places: Unsigned, listed: Unsigned, out: Words
) -> None:
    """Fill `out` with a mesh's samples.

    `places` starts as the count of pixels in all earlier cells. `listed` (2, H W) is scratch.
    """
    height, width = labels.shape
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            place = places[label]
            listed[0, place], listed[1, place], places[label] = x, y, place + 1
    start = 0
    for cell in range(len(places)):
        size = places[cell] - start
        for sample in range(SAMPLES):
            pixel = np.uint32(start + (2 * sample + 1) * size // (2 * SAMPLES))
            x, y = listed[0, pixel], listed[1, pixel]
            out[cell, 0, sample], out[cell, 1, sample], out[cell, 2, sample] = x, y, words[y, x]
        start += size


@kernel()
def bilinear(dx: np.float32, dy: np.float32) -> tuple[np.int32, np.int32, tuple[np.float32, ...]]:
    """A shift's whole pixels, and the weights of the square of four pixels there."""
    x, y = np.floor(dx), np.floor(dy)
    right, down = dx - x, dy - y
    left, up = np.float32(1) - right, np.float32(1) - down
    return np.int32(x), np.int32(y), (up * left, up * right, down * left, down * right)


@kernel()
def square_at(
    frame: Words, size: tuple[int, int], x: int, y: int
) -> tuple[bool, tuple[np.int32, ...]]:
    """Whether the square of four pixels from (x, y) lies in a flat frame, and its words if so."""
    height, width = size
    inside = bool((np.uint32(x) < np.uint32(width - 1)) & (np.uint32(y) < np.uint32(height - 1)))
    top = np.uint32(y * width + x) if inside else np.uint32(0)
    right, down = np.uint64(width > 1), np.uint64(width * (height > 1))
    return inside, (frame[top], frame[top + right], frame[top + down], frame[top + down + right])


@kernel(fastmath=True)
def blend(square: tuple[np.int32, ...], weights: tuple[np.float32, ...], k: int) -> np.float32:
    """The weighted sum of one channel over a square."""
    upper = weights[0] * channel(square[0], k) + weights[1] * channel(square[1], k)
    return upper + weights[2] * channel(square[2], k) + weights[3] * channel(square[3], k)
