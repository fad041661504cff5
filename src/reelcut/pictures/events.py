"""Events drawn as a timeline and on their self-similarity."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image
from reelcut.pictures.canvas import PALETTE, png

_WIDTH = 640
_BAND_HEIGHT = 28
_CHANGE_HEIGHT = 72
_GAP = 6
_INK = (70, 80, 100)
_CUT = (235, 60, 60)
# Lines between events are left out once they would cover more than this share of the width.
_MOST_LINES = 0.25


def peaks(change: NDArray[Any], width: int) -> NDArray[Any]:
    """The greatest value under each of `width` columns, so that no spike is lost in shrinking."""
    return np.maximum.reduceat(change, np.arange(width) * len(change) // width)


def heat_map(similarity: NDArray[Any]) -> Image:
    """Values in 0-1 as colours, from dark (unlike) to bright (alike)."""
    levels = (np.clip(similarity, 0, 1) * 255).round().astype(np.uint8)
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS)
    return cast("Image", cv2.cvtColor(colours, cv2.COLOR_BGR2RGB))


def events_png(
    n_frames: int,
    boundaries: NDArray[np.int64],
    groups: NDArray[np.int64],
    change: NDArray[Any],
    similarity: NDArray[Any] | None,
) -> bytes:
    """From the top, on one time axis: events coloured by group, the change, the similarity."""
    frames = np.arange(_WIDTH) * n_frames // _WIDTH
    events = np.searchsorted(boundaries, frames, side="right")
    cuts = np.flatnonzero(np.diff(events)) + 1
    if len(cuts) > _MOST_LINES * _WIDTH:
        cuts = cuts[:0]
    band = np.tile(PALETTE[groups[events] % len(PALETTE)], (_BAND_HEIGHT, 1, 1))
    band[:, cuts] = 255
    curve = np.full((_CHANGE_HEIGHT + _GAP, _WIDTH, 3), 255, np.uint8)
    heights = np.arange(len(curve))[::-1, None] / _CHANGE_HEIGHT
    curve[heights <= peaks(change, _WIDTH)] = _INK
    parts = [band, curve]
    if similarity is not None:
        cells = np.arange(_WIDTH) * len(similarity) // _WIDTH
        square = heat_map(similarity[np.ix_(cells, cells)])
        for start, end in zip([0, *cuts], [*cuts, _WIDTH - 1], strict=True) if len(cuts) else ():
            cv2.rectangle(square, (int(start), int(start)), (int(end), int(end)), _CUT)
        parts += [np.full((_GAP, _WIDTH, 3), 255, np.uint8), square]
    return png(np.concatenate(parts))
