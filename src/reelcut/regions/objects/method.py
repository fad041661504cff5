"""Moving objects: frames -> cues -> foreground -> tracks -> pixels, as one stream."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count

import cv2
import numpy as np

from reelcut.arrays import Size, Unsigned
from reelcut.regions.default.borders import enlarged, pixel_regions
from reelcut.regions.default.cells import mean_colours
from reelcut.regions.default.frames import CellFrame, cell_frames
from reelcut.regions.measures import Patches
from reelcut.regions.objects.settings import CELLS, DEFAULTS, Settings
from reelcut.regions.objects.windows import parted_frames
from reelcut.regions.result import LabelledFrame
from reelcut.sources.frames import FrameSource

# Blurred by this many pixels, a mask is just over this level along a straight border.
ROUNDING, LEVEL = 1.5, 0.6


def object_frames(source: FrameSource, settings: Settings = DEFAULTS) -> Iterator[LabelledFrame]:
    """Label frames as they are read, in O(frames) time and constant memory."""
    source.require_one_size()
    return label_objects(cell_frames(source, None, CELLS), source.size, settings)


def label_objects(
    frames: Iterable[CellFrame], size: Size, settings: Settings
) -> Iterator[LabelledFrame]:
    """0 is the background, and objects count from 1 in order of first appearance."""
    numbers = count(1)
    for found, shot_length in parted_frames(frames, settings):
        picture, image, cells, motion, _ = found.frame
        owners, colours = found.parting.owners, mean_colours(image, cells)
        wholes = [track.whole for track in found.parting.tracks]
        for track in wholes:
            if not track.number and track.is_object(shot_length, settings):
                track.number = next(numbers)
        ids = np.array([0, *(track.number for track in wholes)], np.uint32)[owners]
        if ids.any():
            pixels = pixel_regions(picture.guide, cells.labels, colours, ids)
            if pixels.shape == cells.labels.shape:  # No enlargement has smoothed the borders.
                pixels = _rounded(pixels)
            labels = enlarged(pixels, size).view(np.int32)
        else:
            labels = np.zeros(size, np.int32)
        both = np.hstack([motion.flow, motion.velocity])
        patches = partial(Patches, cells.labels.shape, cells.sizes, colours, ids, both)
        yield LabelledFrame(labels, *picture, patches)


def _rounded(labels: Unsigned) -> Unsigned:
    """Trim the spurs and corners that cells leave, but never a whole object."""
    mask = (labels > 0) * np.uint8(255)
    places = np.flatnonzero(mask)
    ids, kept = (
        labels.take(places),
        cv2.GaussianBlur(mask, (0, 0), ROUNDING).take(places) > 255 * LEVEL,
    )
    labels.put(places[~kept & np.isin(ids, ids[kept], kind="table")], 0)
    return labels
