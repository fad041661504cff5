"""Enlarge labels, and move the borders between regions onto image edges a pixel at a time."""

import numpy as np

from reelcut_kernels.arrays import Bytes, Indices, Singles, Unsigned
from reelcut_kernels.policy import kernel

# A ring has a bit for each of the eight pixels around one, clockwise from the one above.
SIDES = 0b01010101
ABOVE, RIGHT, BELOW, LEFT = 0b10000011, 0b00001110, 0b00111000, 0b11100000
_RINGS = np.arange(256)
_TWICE = _RINGS | _RINGS << 8
COUNTS = np.bitwise_count(_RINGS).astype(np.float32)
# Yokoi's number counts the sides that are not joined to the next one round the corner. Where it is
# 1, the pixel can leave without splitting its region or ending it.
CAN_LEAVE = np.bitwise_count(_RINGS & ~(_TWICE >> 1 & _TWICE >> 2) & SIDES) == 1
# The way to a ring's first side.
_FIRST_SIDE = np.bitwise_count((_RINGS & -_RINGS) - 1) // 2 % 4
DOWN, ACROSS = np.array([-1, 0, 1, 0])[_FIRST_SIDE], np.array([0, 1, 0, -1])[_FIRST_SIDE]


@kernel()
def enlarge(small: Unsigned, rows: Unsigned, columns: Unsigned, large: Unsigned) -> None:
    """Set large[y, x] to small[rows[y], columns[x]]."""
    for y in range(len(rows)):
        source, target, above = small[rows[y]], large[y], large[y - 1]
        if y and rows[y] == rows[y - 1]:
            for x in range(len(columns)):
                target[x] = above[x]
        else:
            for x in range(len(columns)):
                target[x] = source[columns[x]]


@kernel()
def list_border_pixels(regions: Unsigned, flags: Bytes, pixels: Indices) -> int:
    """List the flat numbers of the pixels with another region beside them, and return how many.

    `flags` is scratch: zeros for a row, and on to a multiple of 8. `pixels` holds H W + 8.
    """
    height, width = regions.shape
    count, words = np.uint64(0), flags.view(np.uint64)
    for y in range(height):
        row, above, below = regions[y], regions[max(y - 1, 0)], regions[min(y + 1, height - 1)]
        after, later = row[1:], flags[1:]
        for x in range(width):
            flags[x] = (row[x] != above[x]) | (row[x] != below[x])
        for x in range(width - 1):
            flags[x] |= row[x] != after[x]
        for x in range(width - 1):
            later[x] |= row[x] != after[x]
        for word in range(len(words)):
            if words[word]:
                for x in range(8 * word, 8 * word + 8):
                    pixels[count] = y * width + x
                    count += np.uint64(flags[np.uint64(x)])
    return int(count)


@kernel(fastmath=True)
def read_colours(
    planes: Bytes, rows: Unsigned, columns: Unsigned, pixels: Indices, out: Singles
) -> None:
    """The RGB of `pixels`, flat numbers in the grid of `rows` and `columns` of a packed picture.

    `planes` is BT.601 I420 at video range, of shape (1.5 H, W).
    """
    flat, width = planes.ravel(), np.uint32(planes.shape[1])
    quarter = np.uint32(len(flat) // 6)
    for visit in range(len(pixels)):
        row = np.uint32(np.uint32(pixels[visit]) // np.uint32(len(columns)))
        y, x = rows[row], columns[np.uint32(pixels[visit] - row * len(columns))]
        place = np.uint32(4 * quarter + (y >> 1) * (width >> 1) + (x >> 1))
        light = np.float32(1.164) * (np.float32(flat[y * width + x]) - np.float32(16))
        blue = np.float32(flat[place]) - np.float32(128)
        red = np.float32(flat[place + quarter]) - np.float32(128)
        out[visit, 0] = light + np.float32(1.596) * red
        out[visit, 1] = light - np.float32(0.813) * red - np.float32(0.391) * blue
        out[visit, 2] = light + np.float32(2.018) * blue


@kernel()
def _ring(around: tuple[np.uint32, ...], region: np.uint32) -> int:
    """The bits of the eight that are `region`."""
    ring = 0
    for place in range(8):
        ring |= (around[place] == region) << place
    return ring


@kernel(fastmath=True)
def _distance(colour: tuple[np.float32, ...], colours: Singles, cell: np.uint32) -> np.float32:
    red, green = abs(colour[0] - colours[cell, 0]), abs(colour[1] - colours[cell, 1])
    return np.float32(red + green + abs(colour[2] - colours[cell, 2]))


@kernel(fastmath=True)
def snap_pixels(
    seen: Singles,
    colours: Singles,
    pixels: Indices,
    smoothness: np.float32,
    cells: Unsigned,
    regions: Unsigned,
    exposed: Indices,
) -> int:
    """Let each of `pixels` (flat numbers) move to the cell beside it in another region.

    It moves if that lowers the distance from its row of `seen` to the cell's colour, less
    `smoothness` for each of its eight neighbours in the cell's region. No move splits a region or
    leaves a lone pixel. `cells` and `regions` are (H, W). `exposed`, four times as long as
    `pixels`, lists the pixels that a neighbour left. Returns how many.
    """
    height, width = regions.shape
    count = np.uint64(0)
    for visit in range(len(pixels)):
        pixel = np.uint32(pixels[visit])
        y = np.uint32(pixel // np.uint32(width))
        x = np.uint32(pixel - y * np.uint32(width))
        up, down = np.uint32(y - (y > 0)), np.uint32(y + (y + 1 < height))
        left, right = np.uint32(x - (x > 0)), np.uint32(x + (x + 1 < width))
        inside = 255 & ~(
            ABOVE * (up == y) | RIGHT * (right == x) | BELOW * (down == y) | LEFT * (left == x)
        )
        around = (
            regions[up, x],
            regions[up, right],
            regions[y, right],
            regions[down, right],
            regions[down, x],
            regions[down, left],
            regions[y, left],
            regions[up, left],
        )
        own, best = regions[y, x], cells[y, x]
        friends = np.uint8(_ring(around, own) & inside)
        untried, chosen = np.uint8(SIDES & inside & ~friends), own
        if not CAN_LEAVE[friends]:
            continue
        colour = seen[visit, 0], seen[visit, 1], seen[visit, 2]
        least = _distance(colour, colours, best) - smoothness * COUNTS[friends]
        while untried:
            there = np.uint32(y + DOWN[untried]), np.uint32(x + ACROSS[untried])
            region, cell = regions[there], cells[there]
            ring = np.uint8(_ring(around, region) & inside)
            untried = np.uint8(untried & ~ring)
            cost = _distance(colour, colours, cell) - smoothness * COUNTS[ring]
            if cost < least:
                least, chosen, best = cost, region, cell
        if chosen != own:
            regions[y, x], cells[y, x] = chosen, best
            for side, away in enumerate((-width, 1, width, -1)):
                exposed[count] = pixel + away
                count += np.uint64(friends >> 2 * side & 1)
    return int(count)
