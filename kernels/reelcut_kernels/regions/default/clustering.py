"""The two steps of SLIC (Achanta et al. 2012), arranged so that whole rows vectorise."""

import numpy as np

from reelcut_kernels.arrays import Indices, Singles, Unsigned
from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.default.pixels import Words, channel

# Sums share two 64-bit words. One has this many bits for each colour. The other has so many for
# each of x and y, and the rest for the count.
COLOUR, PLACE = 21, 26


@kernel(fastmath=True)
def nearest_centres(
    words: Words,
    units: Singles,
    centres: Singles,
    step: int,
    every: int,
    stiffness: np.float32,
    spread: Singles,
    labels: Unsigned,
) -> None:
    """Label the pixels of `every`-th row with the nearest of the 3 x 3 centres around them.

    A colour is a channel of `words` times its unit. `centres` is (rows, columns, 6), each (size,
    three colours, x, y). `stiffness` weighs squared pixels against squared colour units. `spread`
    is scratch of shape (4, 6, (columns + 2) * step), where three rows of centres are repeated to
    one per pixel.
    """
    height, width = words.shape
    rows, columns, _ = centres.shape
    least, chosen, own = spread[3, 0], spread[3, 1], spread[3, 2:]
    for row in range(-1, rows + 1):
        source, target = min(max(row, 0), rows - 1), spread[(row + 1) % 3]
        for place in range(columns + 2):
            column = min(max(place - 1, 0), columns - 1)
            for x in range(place * step, (place + 1) * step):
                target[0, np.uint32(x)] = source * columns + column
                for k in range(1, 6):
                    target[k, np.uint32(x)] = centres[source, column, k]
        for y in range(max(row - 1, 0) * step, min(row * step, height)):
            if y % every:
                continue
            for x in range(width):
                least[x] = np.inf
            for k in range(3):
                unit = units[k]
                for x in range(width):
                    own[k, x] = unit * channel(words[y, x], k)
            for around in range(9):
                near, shift = spread[around // 3], around % 3 * step
                number, light, red = near[0, shift:], near[1, shift:], near[2, shift:]
                yellow, across, down = near[3, shift:], near[4, shift:], near[5, shift:]
                for x in range(width):
                    dx, dy = np.float32(np.int32(x)) - across[x], np.float32(y) - down[x]
                    dl, da = own[0, x] - light[x], own[1, x] - red[x]
                    db = own[2, x] - yellow[x]
                    distance = dl * dl + da * da + db * db + stiffness * (dx * dx + dy * dy)
                    so_far, old, new = least[x], chosen[x], number[x]
                    chosen[x] = new if distance < so_far else old
                    least[x] = distance if distance < so_far else so_far
            for x in range(width):
                labels[y, x] = np.int32(chosen[x])


@kernel()
def add_pixels(
    words: Words, units: Singles, labels: Unsigned, every: int, totals: Indices, sums: Singles
) -> None:
    """Set each label's row of `sums` to its (1, three colours, x, y) summed over `every`-th row.

    `totals` is scratch, zeros of shape (labels, 2). A label may have up to 2,047 pixels.
    """
    height, width = words.shape
    for y in range(0, height, every):
        place = 1 << 2 * PLACE | y << PLACE
        for x in range(width):
            label, word = labels[y, x], words[y, x]
            totals[label, 0] += (
                word & 0xFF | (word & 0xFF00) << COLOUR - 8 | (word & 0xFF0000) << 2 * COLOUR - 16
            )
            totals[label, 1] += place + x
    for row in range(len(sums)):
        colours, places = totals[row, 0], totals[row, 1]
        sums[row, 0] = places >> 2 * PLACE
        for k in range(3):
            sums[row, 1 + k] = np.float32(colours >> k * COLOUR & (1 << COLOUR) - 1) * units[k]
        for k in range(2):
            sums[row, 4 + k] = places >> k * PLACE & (1 << PLACE) - 1
