"""Cut one frame into small cells of one colour, the nodes of every later stage."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Image, Mask, Singles, Size, Unsigned
from reelcut.regions.default.graph import Edges, connect
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.sums import Border, sum_by
from reelcut_kernels.regions.default import clustering, components, forest

# Smaller cells hold too few pixels to tell motion from noise.
SHORTEST_STEP = 4
# A frame has at least this many cells for each region asked for, where it has the pixels.
CELLS_PER_REGION = 3
# Further rounds of SLIC no longer move the borders that matter.
ROUNDS = 2


class Cells(NamedTuple):
    """The connected cells of one frame."""

    labels: Unsigned
    """(h, w): each pixel's cell."""
    sizes: Singles
    colours: Singles
    centres: Singles
    """(cells, 2): x and y."""
    borders: Edges[Border]


def cell_step(size: Size, n_regions: int | None, settings: Settings = DEFAULTS) -> int:
    """The side of the grid squares that cells start from."""
    pixels = math.prod(size)
    usual = max(round(math.sqrt(pixels / settings.cells)), SHORTEST_STEP)
    return max(min(usual, math.isqrt(pixels // (CELLS_PER_REGION * (n_regions or 1)))), 1)


def colour_planes(image: Image, settings: Settings = DEFAULTS) -> Singles:
    """(h, w, 3) RGB -> (3, h, w) Lab, with a and b times the chroma gain."""
    planes = np.array(cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2Lab)), np.float32)
    planes[0] *= 100 / 255
    planes[1:] -= 128
    planes[1:] *= settings.chroma_gain
    return planes


def find_cells(planes: Singles, step: int, settings: Settings = DEFAULTS) -> Cells:
    """SLIC superpixels (Achanta et al. 2012) from a grid of `step` pixels. O(pixels)."""
    _, height, width = planes.shape
    rows, columns = -(-height // step), -(-width // step)
    ys, xs = (np.arange(side, dtype=np.uint32) // np.uint32(step) for side in (height, width))
    labels = ys[:, None] * np.uint32(columns) + xs
    spread = np.zeros((4, 6, (columns + 2) * step), np.float32)
    stiffness = np.float32((settings.compactness / step) ** 2)
    for _ in range(ROUNDS if step > 1 else 0):
        centres = _means(_pixel_sums(planes, labels, rows * columns)).reshape(rows, columns, 6)
        clustering.nearest_centres(planes, centres, step, stiffness, spread, labels)
    parts, sums, borders = connected_parts(planes, labels)
    sizes, colours, _ = _split(_means(sums.copy()))
    owners = absorb(colours, borders, sizes < settings.smallest_cell * step**2)
    count = int(owners.max()) + 1
    sizes, colours, centres = _split(_means(sum_by(owners, sums, count)))
    return Cells(owners.take(parts), sizes, colours, centres, borders.between(owners))


def connected_parts(planes: Singles, labels: Unsigned) -> tuple[Unsigned, Singles, Edges[Border]]:
    """Each pixel's 4-connected part, the parts' sums of (1, colour, x, y), and their borders."""
    parts, parents = np.empty_like(labels), np.arange(labels.size, dtype=np.uint32)
    parents = parents[: components.split_parts(labels, parts, parents)]
    count = forest.number_sets(parents)
    parts = parents.take(parts)
    firsts, seconds = np.empty((2, 2 * labels.size), np.uint32)
    contrast = np.empty(2 * labels.size, np.float32)
    found = components.list_borders(planes, parts, firsts, seconds, contrast)
    pairs = Border(np.ones(found, np.float32), contrast[:found])
    borders = Edges(firsts[:found], seconds[:found], pairs).distinct()
    return parts, _pixel_sums(planes, parts, count), borders


def absorb(colours: Singles, borders: Edges[Border], doomed: Mask) -> Unsigned:
    """Group the parts so that each doomed one is with its neighbour nearest in colour."""
    distances = np.tile(borders.squared_distances(colours), 2)
    parts = np.concatenate([borders.firsts, borders.seconds])
    others = np.concatenate([borders.seconds, borders.firsts])
    open_to = np.flatnonzero(doomed.take(parts))
    parts, others, distances = parts[open_to], others[open_to], distances[open_to]
    least = np.full(len(colours), np.inf, np.float32)
    np.minimum.at(least, parts, distances)
    nearest = distances == least[parts]
    everyone = np.arange(len(colours), dtype=np.uint32)
    hosts = everyone.copy()
    hosts[parts[nearest]] = others[nearest]
    return connect(len(colours), everyone, hosts)


def _pixel_sums(planes: Singles, labels: Unsigned, count: int) -> Singles:
    sums = np.zeros((count, 6), np.float32)
    clustering.add_pixels(planes, labels, sums)
    return sums


def _split(means: Singles) -> tuple[Singles, Singles, Singles]:
    """Sizes, colours and centres, from the rows that the SLIC kernels work on."""
    return means[:, 0].copy(), means[:, 1:4].copy(), means[:, 4:].copy()


def _means(sums: Singles) -> Singles:
    """Divide all but the size by the size."""
    sums[:, 1:] /= np.maximum(sums[:, :1], 1)
    return sums
