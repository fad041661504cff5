"""From labelled cells to labelled pixels at full size, with borders on the image's edges."""

import functools
import math

import numpy as np

from reelcut.arrays import Indices, Singles, Size, Unsigned
from reelcut.images import PackedImage
from reelcut.regions.default.graph import look_up
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut_kernels.regions.default import snapping

# The most that one enlargement scales by.
ENLARGEMENT = 2.3


def pixel_regions(
    guide: PackedImage,
    cells: Unsigned,
    colours: Singles,
    owners: Unsigned,
    settings: Settings = DEFAULTS,
) -> Unsigned:
    """Each pixel's region at the guide's size, from `cells` (h, w) and their RGB and regions.

    Labels are enlarged in steps. After each, the pixels on a border choose between the cells
    around them by colour, as the paper's extension places pixels among its sampled columns.
    """
    regions = look_up(owners, cells)
    if cells.shape == guide.size:
        return regions
    scales, smoothness = np.divide(guide.size, cells.shape), np.float32(settings.smoothness)
    n_steps = math.ceil(math.log(scales.max(), ENLARGEMENT))
    for coarser in range(n_steps)[::-1]:
        height, width = np.rint(guide.size / scales ** (coarser / n_steps)).astype(int).tolist()
        cells, regions = enlarged(cells, (height, width)), enlarged(regions, (height, width))
        pixels, grid = _border_pixels(regions), _nearest(guide.size, (height, width))
        for _ in range(settings.snaps):  # After the first, only where the border has just moved.
            seen = np.empty((len(pixels), 3), np.float32)
            snapping.read_colours(guide.planes, *grid, pixels, seen)
            exposed = np.empty(4 * len(pixels), np.int64)
            count = snapping.snap_pixels(seen, colours, pixels, smoothness, cells, regions, exposed)
            pixels = exposed[:count]
    return regions


def enlarged(labels: Unsigned, size: Size) -> Unsigned:
    """Repeat labels to fill `size`."""
    if labels.shape == size:
        return labels
    large = np.empty(size, np.uint32)
    snapping.enlarge(labels, *_nearest(labels.shape, size), large)
    return large


@functools.lru_cache(maxsize=16)
def _nearest(source: Size, size: Size) -> tuple[Unsigned, Unsigned]:
    """The row and the column of `source` under the middle of each of those of `size`."""
    rows, columns = (
        ((2 * np.arange(new) + 1) * old // (2 * new)).astype(np.uint32)
        for old, new in zip(source, size, strict=True)
    )
    return rows, columns


def _border_pixels(regions: Unsigned) -> Indices:
    """The flat numbers of the pixels that have another region beside them."""
    flags = np.zeros(-(-regions.shape[1] // 8) * 8, np.uint8)
    pixels = np.empty(regions.size + 8, np.int64)
    return pixels[: snapping.list_border_pixels(regions, flags, pixels)]
