"""Products with blocks of the pixel affinity matrix, whose entries are computed as they are used.

Every pixel has a place in one raster of all frames, padded so that no neighbourhood wraps round.
A set of pixels is kept in raster order, so those in a stretch of a row have consecutive numbers,
and two look-ups in a running count find them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.decay import decay
from reelcut_kernels.policy import kernel

# Links never fall below exp(-40), so that their products stay clear of slow denormal numbers.
MAX_EXPONENT = 40.0
# Links are listed and weighed this many at a time, so that loops have no ragged ends.
BATCH = 8


class Pixels(NamedTuple):
    """The rows, or the columns, of a block of the affinity matrix."""

    colours: Singles
    """(m, 4): three channels, then 1 / sigma."""
    places: Unsigned
    """(m,), ascending."""
    origins: Unsigned
    """(m,): the place that each came from in the frame before."""
    before_place: Unsigned
    """For each place, how many of the pixels lie before it."""
    by_origin: Unsigned
    """(m,): the pixels' numbers in order of origin."""
    before_origin: Unsigned
    """For each place, how many of the pixels came from before it."""


class Block(NamedTuple):
    """The matrix diag(row_scale) W[rows, columns] diag(column_scale)."""

    rows: Pixels
    columns: Pixels
    row_scale: Singles
    column_scale: Singles
    disc: NDArray[np.int64]
    """A pixel's neighbours in its frame, as stretches (start, stop) relative to its place."""
    square: NDArray[np.int64]
    """The 3 x 3 places around a place, likewise."""


@kernel(fastmath=True)
def multiply(block: Block, x: Singles, shift: np.float32, keep: np.float32, out: Singles) -> None:
    """out <- block @ x + shift * x + keep * out, for x (columns, B) and out (rows, B).

    `shift` must be 0 unless the rows are the columns. O(links B) time.
    """
    rows, columns = block.rows, block.columns
    links = np.zeros(len(x) + 2 * BATCH, np.uint32)
    weights = np.zeros(len(links), np.float32)
    total = np.empty(x.shape[1], np.float32)
    for row in range(len(out)):
        place, origin = rows.places[row], rows.origins[row]
        count = _list_numbers(columns.before_origin, place, block.square, links, 0)
        for link in range(count):
            links[link] = columns.by_origin[links[link]]
        count = _list_numbers(columns.before_place, origin, block.square, links, count)
        count = _list_numbers(columns.before_place, place, block.disc, links, count)
        _weigh(rows.colours, row, columns.colours, block.column_scale, links, count, weights)
        _sum_rows(x, links, weights, count, total)
        scale = block.row_scale[row]
        own = row if shift != 0 else 0
        for b in range(len(total)):
            out[row, b] = scale * total[b] + shift * x[own, b] + keep * out[row, b]


@kernel(inline=True)
def _list_numbers(
    before: Unsigned, centre: np.uint32, stretches: NDArray[np.int64], links: Unsigned, count: int
) -> int:
    """Append the numbers that a running count puts in the stretches around a place."""
    for stretch in range(len(stretches)):
        first = np.int64(before[np.uint64(np.int64(centre) + stretches[stretch, 0])])
        length = np.int64(before[np.uint64(np.int64(centre) + stretches[stretch, 1])]) - first
        # Writing a whole batch and then stepping back is quicker than a mispredicted branch.
        for link in range(BATCH):
            links[np.uint64(count + link)] = first + link
        for link in range(BATCH, length):
            links[np.uint64(count + link)] = first + link
        count += int(length)
    return count


@kernel(inline=True)
def _weigh(
    own: Singles,
    row: int,
    colours: Singles,
    scale: Singles,
    links: Unsigned,
    count: int,
    out: Singles,
) -> None:
    """Write each link's affinity times its column's scale, then a batch of empty links."""
    c0, c1, c2, sharpness = own[row, 0], own[row, 1], own[row, 2], own[row, 3]
    for link in range(count):
        j = links[link]
        d0, d1, d2 = colours[j, 0] - c0, colours[j, 1] - c1, colours[j, 2] - c2
        out[link] = (d0 * d0 + d1 * d1 + d2 * d2) * sharpness * colours[j, 3]
    for link in range((count + BATCH - 1) // BATCH * BATCH):
        out[link] = decay(min(out[link], np.float32(MAX_EXPONENT)))
    for link in range(count):
        out[link] *= scale[links[link]]
    for link in range(BATCH):
        links[np.uint64(count + link)] = 0
        out[np.uint64(count + link)] = 0


@kernel(inline=True)
def _sum_rows(x: Singles, links: Unsigned, weights: Singles, count: int, total: Singles) -> None:
    """total <- the weighted sum of the linked rows of x, eight rows to each pass over it."""
    for b in range(len(total)):
        total[b] = 0
    for first in range(0, count, BATCH):
        j, w = links[first:], weights[first:]
        j0, j1, j2, j3, j4, j5, j6, j7 = j[0], j[1], j[2], j[3], j[4], j[5], j[6], j[7]
        w0, w1, w2, w3, w4, w5, w6, w7 = w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]
        for b in range(len(total)):
            total[b] += (w0 * x[j0, b] + w1 * x[j1, b] + w2 * x[j2, b] + w3 * x[j3, b]) + (
                w4 * x[j4, b] + w5 * x[j5, b] + w6 * x[j6, b] + w7 * x[j7, b]
            )
