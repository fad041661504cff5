"""Single passes over a frame's pixels."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Bytes, Indices, Unsigned
from reelcut_kernels.policy import kernel


@kernel()
def add_colours(channels: Bytes, patches: Unsigned, sums: Indices) -> None:
    """Add each pixel's (red, green, blue) to its patch's two words, 32 bits to each."""
    for pixel in range(len(patches)):
        red, green, blue = channels[3 * pixel], channels[3 * pixel + 1], channels[3 * pixel + 2]
        patch = patches[pixel]
        sums[patch, 0] += red + (green << 32)
        sums[patch, 1] += blue


@kernel()
def renumber(labels: Unsigned, numbers: NDArray[np.int32], count: int) -> int:
    """Replace flat labels by their `numbers`. Where that is -1, give out the next, from `count`.

    Returns the new count.
    """
    for pixel in range(len(labels)):
        label = labels[pixel]
        if numbers[label] < 0:
            numbers[label] = count
            count += 1
        labels[pixel] = numbers[label]
    return count
