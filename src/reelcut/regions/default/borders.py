"""From labelled cells to labelled pixels at full size, with borders on the image's edges."""

import math

import cv2
import numpy as np

from reelcut.arrays import Image, Size, Unsigned
from reelcut.images import PackedImage, resized
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.sums import sum_by
from reelcut_kernels.regions.default import snapping

# The most that one enlargement scales by.
ENLARGEMENT = 2.3


def pixel_regions(
    image: Image,
    guide: PackedImage,
    cells: Unsigned,
    owners: Unsigned,
    settings: Settings = DEFAULTS,
) -> Unsigned:
    """Each pixel's region at the guide's size, from `cells` (h, w) and each cell's region.

    Labels are enlarged in steps. After each, the pixels on a border choose between the cells
    around them by colour, as the paper's extension places pixels among its sampled columns.
    """
    if cells.shape == guide.size:
        return owners.take(cells)
    colours = sum_by(cells.ravel(), image.reshape(-1, 3), len(owners))
    colours /= np.bincount(cells.ravel(), minlength=len(owners))[:, None]
    regions = owners.take(cells)
    scale = max(large / small for large, small in zip(guide.size, cells.shape, strict=True))
    n_steps = math.ceil(math.log(scale, ENLARGEMENT))
    sizes = np.geomspace(cells.shape, guide.size, n_steps + 1).round().astype(int).tolist()
    large, smoothness = guide.image(), np.float32(settings.smoothness)
    for height, width in sizes[1:]:
        picture = resized(large, (height, width))
        cells, regions = enlarged(cells, (height, width)), enlarged(regions, (height, width))
        for _ in range(settings.snaps):
            pixels = _border_pixels(regions)
            snapping.snap_pixels(picture, colours, pixels, smoothness, cells, regions)
    return regions


def enlarged(labels: Unsigned, size: Size) -> Unsigned:
    """Repeat labels to fill `size`."""
    if labels.shape == size:
        return labels
    large = cv2.resize(labels.view(np.int32), size[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return large.view(np.uint32)


def _border_pixels(regions: Unsigned) -> Unsigned:
    """The flat numbers of the pixels that have another region beside them."""
    flat, on_border = regions.ravel(), np.zeros(regions.size, np.bool_)
    for away in 1, regions.shape[1]:  # The ends of rows get in too, which does no harm.
        differs = flat[away:] != flat[:-away]
        on_border[away:] |= differs
        on_border[:-away] |= differs
    return np.flatnonzero(on_border).astype(np.uint32)
