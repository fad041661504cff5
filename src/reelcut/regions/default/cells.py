"""Cut one frame into small cells of one colour, the nodes of every later stage."""

import math
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Image, Mask, Singles, Size, Unsigned
from reelcut.regions.default.colours import BLACK, Lab
from reelcut.regions.default.graph import Edges, connect, look_up
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.sums import Border, sum_by
from reelcut_kernels.regions.default import clustering, components, graphs
from reelcut_kernels.regions.passes import add_colours

# Smaller cells hold too few pixels to tell motion from noise.
SHORTEST_STEP = 4
# A frame has at least this many cells for each region asked for, where it has the pixels.
CELLS_PER_REGION = 3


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


def find_cells(lab: Lab, step: int, settings: Settings = DEFAULTS) -> Cells:
    """SLIC superpixels (Achanta et al. 2012) from a grid of `step` pixels. O(pixels).

    It takes two rounds. Further ones no longer move the borders that matter.
    """
    height, width = lab.words.shape
    rows, columns = -(-height // step), -(-width // step)
    ys, xs = (np.arange(side, dtype=np.uint32) // np.uint32(step) for side in (height, width))
    labels = ys[:, None] * np.uint32(columns) + xs
    spread = np.zeros((4, 6, (columns + 2) * step), np.float32)
    stiffness = np.float32((settings.compactness / step) ** 2)
    every = 2 if step > SHORTEST_STEP else 1  # Half the rows place the centres well enough.
    for labelled in (every, 1) if step > 1 else ():
        sums = _pixel_sums(lab, labels, rows * columns, every)
        centres = _means(sums).reshape(rows, columns, 6)
        clustering.nearest_centres(
            lab.words, lab.units, centres, step, labelled, stiffness, spread, labels
        )
    parts, count = connected_parts(labels)
    sums, borders = _pixel_sums(lab, parts, count, 1), _borders(lab, parts, count)
    owners = np.arange(count, dtype=np.uint32)
    for _ in range(2):  # Two small parts may choose each other, and still be small.
        groups = absorb(
            _means(sums)[:, 1:4], borders, sums[:, 0] < settings.smallest_cell * step**2
        )
        sums, borders = sum_by(groups, sums, int(groups.max()) + 1), borders.between(groups)
        owners = look_up(groups, owners)
    means = _means(sums)
    sizes, colours = sums[:, 0].copy(), means[:, 1:4] - BLACK * lab.units
    return Cells(look_up(owners, parts), sizes, colours, means[:, 4:].copy(), borders)


def mean_colours(image: Image, cells: Cells) -> Singles:
    """Each cell's mean RGB."""
    sums = np.zeros((len(cells.sizes), 2), np.int64)
    add_colours(image.ravel(), cells.labels.ravel(), sums)
    return np.divide(sums.view(np.uint32)[:, :3], cells.sizes[:, None], dtype=np.float32)


def connected_parts(labels: Unsigned) -> tuple[Unsigned, int]:
    """Each pixel's 4-connected part, and how many there are."""
    parts, pairs = np.empty_like(labels), np.empty((2, labels.size), np.uint32)
    count, found = components.split_parts(labels, parts, pairs)
    numbers = connect(count, pairs[0, :found], pairs[1, :found])
    return look_up(numbers, parts), int(numbers.max()) + 1


def absorb(colours: Singles, borders: Edges[Border], doomed: Mask) -> Unsigned:
    """Group the parts so that each doomed one is with its neighbour nearest in colour."""
    least = np.where(doomed, np.float32(np.inf), np.float32(0))
    everyone = np.arange(len(colours), dtype=np.uint32)
    hosts, distances = everyone.copy(), borders.squared_distances(colours)
    graphs.choose_nearest(borders.firsts, borders.seconds, distances, least, hosts)
    return connect(len(colours), everyone, hosts)


def _borders(lab: Lab, labels: Unsigned, count: int) -> Edges[Border]:
    pairs = np.empty((2, 2 * labels.size), np.uint32)
    contrast, row = np.empty(2 * labels.size, np.float32), np.empty(labels.shape[1], np.float32)
    found = components.list_borders(lab.words, lab.units, labels, pairs, contrast, row)
    sums = Border(np.ones(found, np.float32), contrast[:found])
    edges = Edges(pairs[0, :found], pairs[1, :found], sums)
    return edges.between(np.arange(count, dtype=np.uint32))


def _pixel_sums(lab: Lab, labels: Unsigned, count: int, every: int) -> Singles:
    """Each label's sum of (1, three colours, x, y) over `every`-th row."""
    sums, totals = np.empty((count, 6), np.float32), np.zeros((count, 2), np.int64)
    clustering.add_pixels(lab.words, lab.units, labels, every, totals, sums)
    return sums


def _means(sums: Singles) -> Singles:
    return np.asarray(sums / np.maximum(sums[:, :1], 1), np.float32)
