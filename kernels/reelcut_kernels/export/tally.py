"""Running totals for each region of a label volume."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.policy import kernel

# The columns of `extents`: the least frame, x and y, then the greatest.
FIRST, LEFT, TOP, LAST, RIGHT, BOTTOM = range(6)
# The columns of `sums`. MOVED counts the pixels that DX and DY are summed over.
AREA, RED, GREEN, BLUE, MOVED, DX, DY = range(7)


@kernel()
def tally_frame(
    frame: int,
    labels: NDArray[np.int32],
    image: NDArray[np.uint8],
    flow: NDArray[np.float32],
    columns: NDArray[np.int64],
    extents: NDArray[np.int64],
    sums: NDArray[np.float64],
) -> None:
    """Add one frame, a run of equal labels at a time, in O(H W).

    `image` and `flow` may be smaller than `labels` (H, W); `columns` (W,) maps x into them.
    A region that has not been seen has an area of 0. Its first frame adds no motion.
    """
    height, width = labels.shape
    for y in range(height):
        row = labels[y]
        small_y = (2 * y + 1) * image.shape[0] // (2 * height)
        start = 0
        while start < width:
            region = row[start]
            end = start + 1
            while end < width and row[end] == region:
                end += 1
            red = green = blue = 0
            dx = dy = 0.0
            left, right = columns[start], columns[end - 1] + 1
            for x in range(left, right):
                red += image[small_y, x, 0]
                green += image[small_y, x, 1]
                blue += image[small_y, x, 2]
                dx += flow[small_y, x, 0]
                dy += flow[small_y, x, 1]
            if sums[region, AREA] == 0:
                extents[region, FIRST] = frame
                extents[region, LEFT] = start
                extents[region, TOP] = y
            extents[region, LEFT] = min(extents[region, LEFT], start)
            extents[region, TOP] = min(extents[region, TOP], y)
            extents[region, LAST] = frame
            extents[region, RIGHT] = max(extents[region, RIGHT], end - 1)
            extents[region, BOTTOM] = max(extents[region, BOTTOM], y)
            weight = (end - start) / (right - left)
            sums[region, AREA] += end - start
            sums[region, RED] += weight * red
            sums[region, GREEN] += weight * green
            sums[region, BLUE] += weight * blue
            if extents[region, FIRST] < frame:
                sums[region, MOVED] += end - start
                sums[region, DX] += weight * dx
                sums[region, DY] += weight * dy
            start = end
