"""A coarser graph, whose nodes are small groups of strongly linked pixels in one frame."""

import numpy as np

from reelcut_kernels.arrays import Indices, Mask, Singles, Unsigned
from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.paper.links import BATCH, Block, list_links

# Squared pixels. A seed at this distance draws a pixel half as strongly as one beside it.
_NEAR = 8.0


@kernel(fastmath=True)
def aggregate(block: Block, pitch: int, order: Indices, needs: Singles, groups: Unsigned) -> int:
    """Group a frame's pixels around seeds, and return how many groups there are.

    As in Sharon, Brandt and Basri (2000), each pixel in `order` becomes a seed unless its links
    to earlier seeds add up to its need. The others join the seed that is strongest and nearest.
    """
    links = np.zeros(len(groups) + 2 * BATCH, np.uint32)
    weights = np.zeros(len(links), np.float32)
    covers, pulls = np.zeros(len(groups), np.float32), np.zeros(len(groups), np.float32)
    seeds: Mask = np.zeros(len(groups), np.bool_)
    for seed in order:
        if covers[seed] > needs[seed]:
            continue
        seeds[seed], groups[seed], pulls[seed] = True, seed, 2  # No link is that strong.
        y, x = divmod(np.int64(block.centres[seed]), pitch)
        for link in range(list_links(block, seed, links, weights)):
            other = links[link]
            other_y, other_x = divmod(np.int64(block.centres[other]), pitch)
            pull = weights[link] / (_NEAR + (other_y - y) ** 2 + (other_x - x) ** 2)
            covers[other] += weights[link]
            if pull > pulls[other]:
                pulls[other], groups[other] = pull, seed
    count = 0
    for pixel in range(len(groups)):  # In the seeds' raster order, which the cache likes.
        links[pixel] = count
        count += int(seeds[pixel])
    for pixel in range(len(groups)):
        groups[pixel] = links[groups[pixel]]
    return count


@kernel(fastmath=True)
def sum_links(
    block: Block, members: Indices, bounds: Indices, groups: Unsigned, least: float
) -> tuple[Indices, Unsigned, Singles]:
    """The block summed over groups, as the fields of a `Stored`, without sums under `least`.

    Row g has the rows `members[bounds[g] : bounds[g + 1]]`. `groups` are those of the columns.
    """
    links = np.zeros(len(groups) + 2 * BATCH, np.uint32)
    weights = np.zeros(len(links), np.float32)
    sums, touched = np.zeros(len(groups), np.float32), np.zeros(len(groups) + 1, np.uint32)
    starts = np.zeros(len(bounds), np.int64)
    out_links, out_weights = [np.uint32(0)], [np.float32(0)]
    for row in range(len(bounds) - 1):
        n_touched = 0
        for member in members[bounds[row] : bounds[row + 1]]:
            for link in range(list_links(block, member, links, weights)):
                group = groups[links[link]]
                touched[n_touched] = group
                n_touched += int(sums[group] == 0)
                sums[group] += weights[link]
        for group in touched[:n_touched]:
            if sums[group] >= least:
                out_links.append(group)
                out_weights.append(sums[group])
            sums[group] = 0
        while (len(out_links) - 1) % BATCH:
            out_links.append(out_links[-1])
            out_weights.append(np.float32(0))
        starts[row + 1] = len(out_links) - 1
    return starts, np.array(out_links)[1:], np.array(out_weights)[1:]
