"""Move the borders between regions onto image edges, a pixel at a time."""

import numpy as np

from reelcut_kernels.arrays import Bytes, Singles, Unsigned
from reelcut_kernels.policy import kernel

# The eight pixels around one, clockwise from the one above. Even places share a side with it.
RING_X = np.array([0, 1, 1, 1, 0, -1, -1, -1])
RING_Y = np.array([-1, -1, 0, 1, 1, 1, 0, -1])


@kernel()
def snap_pixels(
    image: Bytes,
    colours: Singles,
    pixels: Unsigned,
    smoothness: np.float32,
    cells: Unsigned,
    regions: Unsigned,
) -> None:
    """Let each of `pixels` (flat numbers) move to the cell beside it in another region.

    It moves if that lowers its distance to the cell's colour less `smoothness` for each of its
    eight neighbours in the cell's region. No move splits a region or leaves a lone pixel.
    `image` is (H, W, 3), and `cells` and `regions` are (H, W).
    """
    height, width = regions.shape
    for visit in range(len(pixels)):
        y, x = divmod(pixels[visit], np.uint32(width))
        own, least = regions[y, x], np.float32(np.inf)
        tried = (own, own, own)
        for side in range(-2, 8, 2):  # Staying comes first.
            from_y = y if side < 0 else np.uint32(min(max(y + RING_Y[side], 0), height - 1))
            from_x = x if side < 0 else np.uint32(min(max(x + RING_X[side], 0), width - 1))
            region, cell = regions[from_y, from_x], cells[from_y, from_x]
            if side >= 0 and (region == own or region in tried):
                continue
            tried, ring, friends = (region, tried[0], tried[1]), 0, 0
            for place in range(8):
                ring_y, ring_x = y + RING_Y[place], x + RING_X[place]
                if 0 <= ring_y < height and 0 <= ring_x < width:
                    is_friend = regions[np.uint32(ring_y), np.uint32(ring_x)] == region
                    ring |= is_friend << place
                    friends += is_friend
            if side < 0:
                # Yokoi's number: the sides that are not joined to the next one round the corner.
                twice = ring | ring << 8
                loose = ring & ~(twice >> 1 & twice >> 2) & 0b01010101
                if loose == 0 or loose & (loose - 1):
                    break
            distance = np.float32(0)
            for k in range(3):
                distance += abs(np.float32(image[y, x, k]) - colours[cell, k])
            cost = distance - smoothness * np.float32(friends)
            if cost < least:
                least, regions[y, x], cells[y, x] = cost, region, cell
