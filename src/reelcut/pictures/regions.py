"""Regions drawn over their frames."""

from collections.abc import Sequence
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image
from reelcut.pictures.canvas import PALETTE, png

# Strong enough to follow a region by its colour, weak enough to see what lies under it.
_TINT = 0.35
_SHEET_WIDTH = 960
_SHEET_COLUMNS = 3
_GAP = 4


def overlay(image: Image, labels: NDArray[np.int32]) -> Image:
    """Tint each region and outline it in white. `labels` is scaled to the image's size."""
    if labels.shape != image.shape[:2]:
        labels = _resized(labels, image.shape[:2], cv2.INTER_NEAREST_EXACT)
    tints = cv2.applyColorMap(labels.astype(np.uint8), PALETTE[:, None])
    drawn = cv2.addWeighted(image, 1 - _TINT, tints, _TINT, 0)
    edges = np.zeros(labels.shape, np.bool_)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=edges[:, 1:])
    edges[1:] |= labels[1:] != labels[:-1]
    drawn.reshape(-1, 3)[np.flatnonzero(edges)] = 255
    return cast("Image", drawn)


def regions_png(images: Sequence[Image], labels: Sequence[NDArray[np.int32]]) -> bytes:
    """A contact sheet of a few frames with their regions. The images may be smaller."""
    n_columns = 2 if len(images) == 4 else min(len(images), _SHEET_COLUMNS)
    height, width = labels[0].shape
    scale = _SHEET_WIDTH / max(n_columns, 2) / max(height, width)
    height, width = max(1, round(height * scale)), max(1, round(width * scale))
    n_rows = -(-len(images) // n_columns)
    shape = (n_rows * (height + _GAP) - _GAP, n_columns * (width + _GAP) - _GAP, 3)
    sheet = np.full(shape, 255, np.uint8)
    for index, (image, frame) in enumerate(zip(images, labels, strict=True)):
        top, left = index // n_columns * (height + _GAP), index % n_columns * (width + _GAP)
        tile = overlay(_resized(image, (height, width), cv2.INTER_LINEAR), frame)
        sheet[top : top + height, left : left + width] = tile
    return png(sheet)


def _resized(array: NDArray[Any], size: tuple[int, ...], interpolation: int) -> NDArray[Any]:
    return cv2.resize(array, size[::-1], interpolation=interpolation)
