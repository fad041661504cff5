"""Sums along runs of pixels."""

import math

from reelcut_kernels.arrays import Bytes, Doubles, Indices, Singles, Unsigned
from reelcut_kernels.policy import kernel


@kernel(fastmath=True)
def run_means(
    image: Bytes, motion: Singles, rows: Indices, starts: Indices, stops: Indices, out: Doubles
) -> None:
    """Fill `out` (8, runs) with each run's mean colour, motion (4) and length of `motion[2:]`."""
    for run in range(len(rows)):
        colours, moves = image[rows[run]], motion[rows[run]]
        red = green = blue = dx = dy = own_x = own_y = speed = 0.0
        for x in range(starts[run], stops[run]):
            red += colours[x, 0]
            green += colours[x, 1]
            blue += colours[x, 2]
            dx += moves[x, 0]
            dy += moves[x, 1]
            own_x += moves[x, 2]
            own_y += moves[x, 3]
            speed += math.sqrt(moves[x, 2] * moves[x, 2] + moves[x, 3] * moves[x, 3])
        for index, total in enumerate((red, green, blue, dx, dy, own_x, own_y, speed)):
            out[index, run] = total / (stops[run] - starts[run])


@kernel()
def add_colours(channels: Bytes, patches: Unsigned, sums: Indices) -> None:
    """Add each pixel's (red, green, blue, 1) to its patch's two words, 32 bits to each."""
    for pixel in range(len(patches)):
        red, green, blue = channels[3 * pixel], channels[3 * pixel + 1], channels[3 * pixel + 2]
        patch = patches[pixel]
        sums[patch, 0] += red + (green << 32)
        sums[patch, 1] += blue + (1 << 32)
