"""Local scaling (Zelnik-Manor and Perona 2004): how far colours are apart around each pixel."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Singles
from reelcut_kernels.policy import kernel


@kernel(fastmath=True)
def nearest_colour_distances(planes: Singles, offsets: NDArray[np.int64], nearest: Singles) -> None:
    """Keep, for each pixel, the smallest squared colour distances to the pixels at `offsets`.

    `planes` is (3, H, W) and `offsets` is (N, 2) as (dy, dx). `nearest` is (H, K, W); it comes
    in as infinity and leaves ascending along K. O(H W N K), with whole rows inserted at once.
    """
    _, height, width = planes.shape
    buffer = np.empty(width, np.float32)
    for y in range(height):
        for link in range(len(offsets)):
            dy, dx = offsets[link, 0], offsets[link, 1]
            left, right = max(0, -dx), min(width, width - dx)
            if not 0 <= y + dy < height or left >= right:
                continue
            distances = buffer[left:right]
            for x in range(len(distances)):
                distances[x] = 0
            for channel in range(3):
                here = planes[channel, y, left:right]
                there = planes[channel, y + dy, left + dx : right + dx]
                for x in range(len(distances)):
                    distances[x] += (here[x] - there[x]) * (here[x] - there[x])
            for rank in range(nearest.shape[1]):
                kept = nearest[y, rank, left:right]
                for x in range(len(distances)):
                    old, new = kept[x], distances[x]
                    kept[x], distances[x] = min(old, new), max(old, new)
