"""The two steps of SLIC (Achanta et al. 2012), arranged so that whole rows vectorise."""

import numpy as np

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel


@kernel(fastmath=True)
def nearest_centres(
    planes: Singles,
    centres: Singles,
    step: int,
    stiffness: np.float32,
    spread: Singles,
    labels: Unsigned,
) -> None:
    """Label each pixel with the nearest of the 3 x 3 centres around its grid square.

    `planes` is (3, H, W). `centres` is (rows, columns, 6), each (size, three colours, x, y).
    `stiffness` weighs squared pixels against squared colour units. `spread` is scratch of shape
    (4, 6, (columns + 2) * step), where three rows of centres are repeated to one per pixel.
    """
    _, height, width = planes.shape
    rows, columns, _ = centres.shape
    least, chosen = spread[3, 0], spread[3, 1]
    for row in range(-1, rows + 1):
        source, target = min(max(row, 0), rows - 1), spread[(row + 1) % 3]
        for place in range(columns + 2):
            column = min(max(place - 1, 0), columns - 1)
            for x in range(place * step, (place + 1) * step):
                target[0, np.uint32(x)] = source * columns + column
                for k in range(1, 6):
                    target[k, np.uint32(x)] = centres[source, column, k]
        for y in range(max(row - 1, 0) * step, min(row * step, height)):
            for x in range(width):
                least[x] = np.inf
            for around in range(9):
                near, shift = spread[around // 3], around % 3 * step
                number, light, red = near[0, shift:], near[1, shift:], near[2, shift:]
                yellow, across, down = near[3, shift:], near[4, shift:], near[5, shift:]
                for x in range(width):
                    dx, dy = np.float32(np.int32(x)) - across[x], np.float32(y) - down[x]
                    dl, da = planes[0, y, x] - light[x], planes[1, y, x] - red[x]
                    db = planes[2, y, x] - yellow[x]
                    distance = dl * dl + da * da + db * db + stiffness * (dx * dx + dy * dy)
                    so_far, old, new = least[x], chosen[x], number[x]
                    chosen[x] = new if distance < so_far else old
                    least[x] = distance if distance < so_far else so_far
            for x in range(width):
                labels[y, x] = np.int32(chosen[x])


@kernel()
def add_pixels(planes: Singles, labels: Unsigned, sums: Singles) -> None:
    """Add each pixel's (1, three colours, x, y) to its label's row of `sums`."""
    _, height, width = planes.shape
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            light, red, yellow = planes[0, y, x], planes[1, y, x], planes[2, y, x]
            sums[label, 0] += np.float32(1)
            sums[label, 1] += light
            sums[label, 2] += red
            sums[label, 3] += yellow
            sums[label, 4] += np.float32(x)
            sums[label, 5] += np.float32(y)
