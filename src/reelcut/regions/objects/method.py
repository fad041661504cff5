"""Moving objects: frames -> cues -> foreground -> tracks -> pixels, as one stream."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count

import cv2
import numpy as np

from reelcut.arrays import Mask, Singles, Size, Unsigned
from reelcut.images import PackedImage
from reelcut.regions.default.bars import with_bars
from reelcut.regions.default.borders import enlarged, pixel_regions
from reelcut.regions.default.cells import Cells, mean_colours
from reelcut.regions.default.frames import CellFrame, cell_frames
from reelcut.regions.measures import Patches
from reelcut.regions.objects.cues import shortest_paths
from reelcut.regions.objects.settings import CELLS, DEFAULTS, Settings
from reelcut.regions.objects.windows import parted_frames
from reelcut.regions.result import LabelledFrame
from reelcut.sources.frames import FrameSource

# Blurred by this many pixels, a mask is just over this level along a straight border.
ROUNDING, LEVEL = 2, 0.595
# A notch is up to twice this many working pixels wide, which is under a cell.
NOTCH = 2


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
        (time, duration, guide, bars), image, cells, motion, _ = found.frame
        owners, wholes = found.parting.owners, [track.whole for track in found.parting.tracks]
        for track in wholes:
            if not track.number and track.is_object(shot_length, settings):
                track.number = next(numbers)
        ids = np.array([0, *(track.number for track in wholes)], np.uint32)[owners]
        ids = _with_scraps(ids, owners > 0, cells) if ids.any() else ids
        places, sizes, colours = cells.labels, cells.sizes, mean_colours(image, cells)
        both = np.hstack([motion.flow, motion.velocity])
        if bars is not None:  # They are one more cell, which is black and still.
            places = with_bars(places, bars, len(ids))
            sizes = np.append(sizes, np.float32(places.size - cells.labels.size))
            ids = np.append(ids, np.uint32(0))
            colours, both = (np.pad(rows, ((0, 1), (0, 0))) for rows in (colours, both))
        if ids.any():
            labels = enlarged(_painted(guide, places, colours, ids), size).view(np.int32)
        else:
            labels = np.zeros(size, np.int32)
        patches = partial(Patches, places.shape, sizes, colours, ids, both)
        yield LabelledFrame(labels, time, duration, guide, patches)


def _painted(guide: PackedImage, cells: Unsigned, colours: Singles, ids: Unsigned) -> Unsigned:
    pixels = pixel_regions(guide, cells, colours, ids, CELLS)
    if pixels.shape == cells.shape:  # No enlargement has smoothed the borders.
        return _rounded(pixels)
    _fill_notches(pixels, round(NOTCH * len(pixels) / len(cells)))
    return pixels


def _with_scraps(ids: Unsigned, foreground: Mask, cells: Cells) -> Unsigned:
    """Give foreground that is no object to one that it hangs on, as a foot that shows briefly."""
    borders = cells.borders
    inner = borders.select(np.flatnonzero(foreground[borders.firsts] & foreground[borders.seconds]))
    _, sources = shortest_paths(
        inner, np.reciprocal(inner.sums.length), np.where(ids > 0, 0, np.inf)
    )
    return ids[sources]


def _fill_notches(labels: Unsigned, radius: int) -> None:
    """A cell that holds some of both sides often goes to the background, and leaves a notch."""
    x, y, width, height = cv2.boundingRect((labels > 0).view(np.uint8))
    side = 2 * radius + 1
    box = labels[max(y - side, 0) : y + height + side, max(x - side, 0) : x + width + side]
    closed = cv2.morphologyEx(box.astype(np.float32), cv2.MORPH_CLOSE, np.ones((side, side)))
    np.copyto(box, closed, "unsafe", box == 0)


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
