"""Products of sparse matrices with blocks of vectors. Each takes O(links B) for B vectors."""

from typing import NamedTuple

import numpy as np

from reelcut_kernels.arrays import Indices, Singles, Unsigned
from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.paper.links import BATCH, Block, list_links

_ROUNDING = np.float32(2**-24)  # A smaller share of a sum is lost in float32.


class Stored(NamedTuple):
    """A matrix in compressed rows, each padded to whole batches with weights of 0."""

    starts: Indices
    links: Unsigned
    weights: Singles


@kernel(fastmath=True)
def add_product(block: Block, left: Singles, right: Singles, x: Singles, out: Singles) -> None:
    """out += diag(left) block diag(right) x. The block's entries are computed as they are used."""
    links = np.zeros(len(x) + 2 * BATCH, np.uint32)
    weights = np.zeros(len(links), np.float32)
    for row in range(len(out)):
        n_links, count, total = list_links(block, row, links, weights), 0, np.float32(0)
        for link in range(n_links):
            total += weights[link]
        least, scale = _ROUNDING * total, left[row]
        for link in range(n_links):  # Edges make a third of the links too weak to count.
            column, weight = links[link], weights[link]
            links[np.uint64(count)], weights[np.uint64(count)] = (
                column,
                weight * scale * right[column],
            )
            count += int(weight > least)
        for link in range(BATCH):
            links[np.uint64(count + link)] = 0
            weights[np.uint64(count + link)] = 0
        _add_rows(x, links, weights, count, np.float32(1), out, row)


@kernel(fastmath=True)
def add_stored_product(matrix: Stored, gain: np.float32, x: Singles, out: Singles) -> None:
    """out += gain matrix x."""
    starts, links, weights = matrix
    for row in range(len(out)):
        first = starts[row]
        _add_rows(x, links[first:], weights[first:], starts[row + 1] - first, gain, out, row)


@kernel(fastmath=True)
def blend(x: Singles, share: np.float32, kept: np.float32, out: Singles) -> None:
    """out <- share x + kept out, in one pass."""
    for row in range(len(out)):
        for b in range(out.shape[1]):
            out[row, b] = share * x[row, b] + kept * out[row, b]


@kernel(inline=True)
def _add_rows(
    x: Singles,
    links: Unsigned,
    weights: Singles,
    count: int,
    gain: np.float32,
    out: Singles,
    row: int,
) -> None:
    """Add `count` weighted rows of x to one row, eight to each pass over it."""
    for first in range(0, count, BATCH):
        j, w = links[first:], weights[first:]
        j0, j1, j2, j3, j4, j5, j6, j7 = j[0], j[1], j[2], j[3], j[4], j[5], j[6], j[7]
        w0, w1, w2, w3, w4, w5, w6, w7 = w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]
        for b in range(out.shape[1]):
            out[row, b] += gain * (
                (w0 * x[j0, b] + w1 * x[j1, b] + w2 * x[j2, b] + w3 * x[j3, b])
                + (w4 * x[j4, b] + w5 * x[j5, b] + w6 * x[j6, b] + w7 * x[j7, b])
            )
