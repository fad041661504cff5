"""Cut one frame into small cells of one colour, the nodes of every later stage."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Image, Singles, Size, Unsigned
from reelcut.regions.default.graph import Edges, connect, sum_by
from reelcut_kernels.regions.default import clustering, components, forest

# Cells a frame. Twice as many take longer, and found no more objects on BMS.
USUAL_CELLS = 2100
# Smaller cells hold too few pixels to tell motion from noise.
SHORTEST_STEP = 4
# A frame has at least this many cells for each region asked for, where it has the pixels.
CELLS_PER_REGION = 3
# The colour distance that is as bad as lying a whole step from a cell's centre.
COMPACTNESS = 6.0
# Further rounds of SLIC no longer move the borders that matter.
ROUNDS = 2
# A part under this share of a grid square joins the neighbour nearest in colour.
SMALLEST_SHARE = 0.22
# Shading changes lightness within an object more than it changes hue.
CHROMA_GAIN = 1.5


class Cells(NamedTuple):
    """The connected cells of one frame."""

    labels: Unsigned
    """(h, w): each pixel's cell."""
    sizes: Singles
    colours: Singles
    centres: Singles
    """(cells, 2): x and y."""
    borders: Edges
    """Sums of (1, colour distance) over the pairs of pixels that face each other."""


def cell_step(size: Size, n_regions: int | None) -> int:
    """The side of the grid squares that cells start from."""
    pixels = math.prod(size)
    usual = max(round(math.sqrt(pixels / USUAL_CELLS)), SHORTEST_STEP)
    return max(min(usual, math.isqrt(pixels // (CELLS_PER_REGION * (n_regions or 1)))), 1)


def colour_planes(image: Image) -> Singles:
    """(h, w, 3) RGB -> (3, h, w) Lab, with a and b times `CHROMA_GAIN`."""
    planes = np.array(cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2Lab)), np.float32)
    planes[0] *= 100 / 255
    planes[1:] -= 128
    planes[1:] *= CHROMA_GAIN
    return planes


def find_cells(planes: Singles, step: int) -> Cells:
    """SLIC superpixels (Achanta et al. 2012) from a grid of `step` pixels. O(pixels)."""
    _, height, width = planes.shape
    rows, columns = -(-height // step), -(-width // step)
    ys, xs = (np.arange(side, dtype=np.uint32) // np.uint32(step) for side in (height, width))
    labels = ys[:, None] * np.uint32(columns) + xs
    spread = np.zeros((4, 6, (columns + 2) * step), np.float32)
    stiffness = np.float32((COMPACTNESS / step) ** 2)
    for _ in range(ROUNDS if step > 1 else 0):
        centres = _means(_pixel_sums(planes, labels, rows * columns)).reshape(rows, columns, 6)
        clustering.nearest_centres(planes, centres, step, stiffness, spread, labels)
    parts, sums, borders = connected_parts(planes, labels)
    owners = absorb(sums, borders, sums[:, 0] < SMALLEST_SHARE * step**2)
    count = int(owners.max()) + 1
    means = _means(sum_by(owners, sums, count))
    sizes, colours, centres = (np.ascontiguousarray(a) for a in np.split(means, [1, 4], axis=1))
    return Cells(owners.take(parts), sizes[:, 0], colours, centres, borders.between(owners, count))


def connected_parts(planes: Singles, labels: Unsigned) -> tuple[Unsigned, Singles, Edges]:
    """Each pixel's 4-connected part, the parts' sums of (1, colour, x, y), and their borders."""
    parts, parents = np.empty_like(labels), np.arange(labels.size, dtype=np.uint32)
    parents = parents[: components.split_parts(labels, parts, parents)]
    count = forest.number_sets(parents)
    parts = parents.take(parts)
    firsts, seconds = np.empty((2, 2 * labels.size), np.uint32)
    sums = np.empty((2 * labels.size, 2), np.float32)
    found = components.list_borders(planes, parts, firsts, seconds, sums)
    borders = Edges(firsts[:found], seconds[:found], sums[:found]).distinct(count)
    return parts, _pixel_sums(planes, parts, count), borders


def absorb(sums: Singles, borders: Edges, doomed: np.typing.NDArray[np.bool_]) -> Unsigned:
    """Group the parts so that each doomed one is with its neighbour nearest in colour."""
    distances = np.tile(borders.squared_distances(sums[:, 1:4] / sums[:, :1]), 2)
    parts = np.concatenate([borders.firsts, borders.seconds])
    others = np.concatenate([borders.seconds, borders.firsts])
    open_to = np.flatnonzero(doomed.take(parts))
    parts, others, distances = parts[open_to], others[open_to], distances[open_to]
    least = np.full(len(sums), np.inf, np.float32)
    np.minimum.at(least, parts, distances)
    nearest = distances == least[parts]
    everyone = np.arange(len(sums), dtype=np.uint32)
    hosts = everyone.copy()
    hosts[parts[nearest]] = others[nearest]
    return connect(len(sums), everyone, hosts)


def _pixel_sums(planes: Singles, labels: Unsigned, count: int) -> Singles:
    sums = np.zeros((count, 6), np.float32)
    clustering.add_pixels(planes, labels, sums)
    return sums


def _means(sums: Singles) -> Singles:
    """Divide all but the size by the size."""
    sums[:, 1:] /= np.maximum(sums[:, :1], 1)
    return sums
