"""Regions drawn over their frames."""

from collections.abc import Sequence

import cv2
import numpy as np

from reelcut.arrays import Image, Labels
from reelcut.images import resized
from reelcut.pictures.canvas import PALETTE, png

# Strong enough to follow a region by its colour, weak enough to see what lies under it.
_TINT = 0.35
_SHEET_WIDTH = 960
_SHEET_COLUMNS = 3
_GAP = 4
# Ids are written at full size in a picture with this longer side, and are never too small to read.
_FONT, _FONT_SIDE, _SMALLEST_FONT = cv2.FONT_HERSHEY_SIMPLEX, 1600, 0.4


def overlay(image: Image, labels: Labels, *, has_background: bool = False) -> Image:
    """Tint each region and outline it in white. `labels` is scaled to the image's size.

    With `has_background`, id 0 stays as it is and every other id is written on its object.
    """
    if labels.shape != image.shape[:2]:
        labels = np.asarray(
            cv2.resize(labels, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT), np.int32
        )
    tints = cv2.applyColorMap(labels.astype(np.uint8), PALETTE[:, None])
    drawn = np.asarray(cv2.addWeighted(image, 1 - _TINT, tints, _TINT, 0), np.uint8)
    if has_background:
        cv2.copyTo(image, (labels == 0).view(np.uint8), drawn)
    edges = np.zeros(labels.shape, np.bool_)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=edges[:, 1:])
    edges[1:] |= labels[1:] != labels[:-1]
    drawn.reshape(-1, 3)[np.flatnonzero(edges)] = 255
    if has_background:
        _write_ids(drawn, labels)
    return drawn


def _write_ids(drawn: Image, labels: Labels) -> None:
    """A tag in each object's colour, above its topmost pixel so that it hides no small object."""
    height, width = labels.shape
    flat = labels.ravel()
    starts = np.flatnonzero(np.diff(flat, prepend=0))
    ids, firsts = np.unique(flat[starts], return_index=True)
    scale = max(max(height, width) / _FONT_SIDE, _SMALLEST_FONT)
    for number, place in zip(ids[ids > 0].tolist(), starts[firsts][ids > 0].tolist(), strict=True):
        (across, up), _ = cv2.getTextSize(str(number), _FONT, scale, 1)
        left = max(min(place % width - across // 2, width - across - 2), 2)
        bottom = max(place // width - 4, up + 2)
        colour = PALETTE[number % len(PALETTE)].tolist()
        cv2.rectangle(
            drawn, (left - 2, bottom - up - 2), (left + across + 1, bottom + 2), colour, -1
        )
        cv2.putText(drawn, str(number), (left, bottom), _FONT, scale, (0, 0, 0), 1, cv2.LINE_AA)


def regions_png(
    images: Sequence[Image], labels: Sequence[Labels], *, has_background: bool = False
) -> bytes:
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
        tile = overlay(resized(image, (height, width)), frame, has_background=has_background)
        sheet[top : top + height, left : left + width] = tile
    return png(sheet)
