"""A pixel's links to the pixels of one frame, found and weighed when they are needed.

Every pixel has a place in its frame's raster, which is padded so that no neighbourhood wraps round.
A set of pixels is indexed by place, so those in a stretch of a row have consecutive numbers, and
two look-ups in a running count find them.
"""

from typing import NamedTuple

import numpy as np

from reelcut_kernels.arrays import Indices, Singles, Unsigned
from reelcut_kernels.decay import decay
from reelcut_kernels.policy import kernel

# Links never fall below exp(-40), so that their products stay clear of slow denormal numbers.
MAX_EXPONENT = 40.0
# Links are listed and weighed this many at a time, so that loops have no ragged ends.
BATCH = 8


class Block(NamedTuple):
    """The affinities between pixels of one frame (rows) and those of the same or another."""

    row_colours: Singles
    """(rows, 4): three channels, then 1 / sigma."""
    centres: Unsigned
    """(rows,): the place around which each has its links."""
    stretches: Indices
    """The linked places, as (start, stop) from the centre."""
    column_colours: Singles
    before: Unsigned
    """For each place, how many of the columns lie before it."""
    order: Unsigned
    """The columns' numbers in order of place, or none if that is their own order."""


@kernel(fastmath=True, inline=True)
def list_links(block: Block, row: int, links: Unsigned, weights: Singles) -> int:
    """Write a row's columns and affinities, and return their count.

    Both buffers need room for the columns and 2 `BATCH` more.
    """
    count, centre = 0, np.int64(block.centres[row])
    for stretch in range(len(block.stretches)):
        first = np.int64(block.before[np.uint64(centre + block.stretches[stretch, 0])])
        length = np.int64(block.before[np.uint64(centre + block.stretches[stretch, 1])]) - first
        # Writing a whole batch and then stepping back is quicker than a mispredicted branch.
        for link in range(BATCH):
            links[np.uint64(count + link)] = first + link
        for link in range(BATCH, length):
            links[np.uint64(count + link)] = first + link
        count += int(length)
    if len(block.order):
        for link in range(count):
            links[link] = block.order[links[link]]
    own, colours = block.row_colours, block.column_colours
    c0, c1, c2, sharpness = own[row, 0], own[row, 1], own[row, 2], own[row, 3]
    for link in range(count):
        j = links[link]
        d0, d1, d2 = colours[j, 0] - c0, colours[j, 1] - c1, colours[j, 2] - c2
        weights[link] = (d0 * d0 + d1 * d1 + d2 * d2) * sharpness * colours[j, 3]
    for link in range((count + BATCH - 1) // BATCH * BATCH):
        weights[link] = decay(min(weights[link], np.float32(MAX_EXPONENT)))
    return count
