"""Make a picture of the empty scene, and compare frames with it."""

import numpy as np

from reelcut_kernels.arrays import Bytes, Singles, Unsigned
from reelcut_kernels.policy import kernel

# A pixel starts to count as changed at this many times its noise, and counts fully at that many.
UNCHANGED, CHANGED = np.float32(2), np.float32(6)
# Added to squared brightness, so that the ratio of two black pixels is 1.
DARK = np.float32(75)


@kernel(inline=True)
def _insert(values: Singles, count: int, value: np.float32) -> None:
    """Keep values[: count + 1] sorted."""
    for place in range(count):
        values[place], value = min(values[place], value), max(values[place], value)
    values[count] = value


@kernel()
def medians(images: Bytes, covered: Bytes, middle: Bytes, spread: Singles) -> None:
    """Each pixel's median over the `images` (n, h, w, 3) in which it is not `covered` (n, h, w).

    `spread` gets half the shortest range that holds half the values, averaged over the channels.
    A pixel that is always covered gets 0 in both.
    """
    values = np.empty(len(images), np.float32)
    for y, x in np.ndindex(spread.shape):
        spread[y, x] = 0
        for k in range(3):
            count = values[0] = 0
            for number in range(len(images)):
                if not covered[number, y, x]:
                    _insert(values, count, np.float32(images[number, y, x, k]))
                    count += 1
            middle[y, x, k] = values[count // 2]
            shortest = np.float32(255 if count else 0)
            for low in range(count - count // 2):
                shortest = min(shortest, values[low + count // 2] - values[low])
            spread[y, x] += shortest / 6


@kernel(fastmath=True)
def compare(
    image: Bytes, scene: Bytes, exposure: np.float32, noise: Singles, maps: Singles
) -> None:
    """Fill `maps` (3, h, w) with how `image` differs from `scene` times `exposure`.

    They are the change, from 0 to 1; the ratio of brightness; and the scene's brightness, in
    units of `noise`.
    """
    seen, known, noises = image.ravel(), scene.ravel(), noise.ravel()
    out, third = maps.reshape(len(maps), -1), np.float32(1 / 3)
    for pixel in range(len(noises)):
        product = square = DARK
        change = light = np.float32(0)
        for k in range(3):
            now, then = np.float32(seen[3 * pixel + k]), exposure * np.float32(known[3 * pixel + k])
            product += now * then
            square += then * then
            change += abs(now - then)
            light += then
        ratio, unit = product / square, third / noises[pixel]
        share = (change * unit - UNCHANGED) / (CHANGED - UNCHANGED)
        out[0, pixel] = min(max(share, np.float32(0)), np.float32(1))
        out[1, pixel], out[2, pixel] = ratio, light * unit


@kernel(fastmath=True)
def mismatches(image: Bytes, other: Bytes, cells: Unsigned, shifts: Singles, sums: Singles) -> None:
    """Compare every fourth pixel with `other`, at each of its cell's two shifts (cells, 4).

    `sums` (3, cells) gains the two mean differences over the channels, and 1 for the pixel.
    """
    height, width = cells.shape
    known, zero, third = other.ravel(), np.float32(0), np.float32(1 / 3)
    for y in range(0, height, 2):
        for x in range(0, width, 2):
            cell = cells[y, x]
            sums[2, cell] += 1
            for side in range(2):
                to_x = min(max(np.float32(x) + shifts[cell, 2 * side], zero), np.float32(width - 1))
                to_y = min(
                    max(np.float32(y) + shifts[cell, 2 * side + 1], zero), np.float32(height - 1)
                )
                left, top = int(to_x), int(to_y)
                right, down = to_x - np.float32(left), to_y - np.float32(top)
                place = 3 * (top * width + left)
                across, below = 3 * (left + 1 < width), 3 * width * (top + 1 < height)
                gap = zero
                for k in range(3):
                    a = np.float32(known[np.uint64(place + k)])
                    b = np.float32(known[np.uint64(place + across + k)])
                    c = np.float32(known[np.uint64(place + below + k)])
                    d = np.float32(known[np.uint64(place + below + across + k)])
                    a, c = a + right * (b - a), c + right * (d - c)
                    gap += abs(a + down * (c - a) - np.float32(image[y, x, k]))
                sums[side, cell] += third * gap
