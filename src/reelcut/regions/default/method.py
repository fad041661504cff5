"""The default regions method: frames -> cells -> pieces -> regions -> pixels, as one stream."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from reelcut.errors import ReelcutError
from reelcut.regions.default.blocks import blocks_of
from reelcut.regions.default.borders import enlarged, pixel_regions
from reelcut.regions.default.frames import WORKING_PIXELS, cell_frames, scaled_to_area
from reelcut.regions.default.specks import without_specks
from reelcut.regions.default.windows import label_blocks
from reelcut.regions.numbering import Numbering
from reelcut.regions.result import LabelledFrame
from reelcut.sources.frames import FrameSource
from reelcut.threads import one_core

# At this count a region has ten pixels a frame at the working size, and a window takes 3 GB.
MAX_REGIONS = 10_000


def default_regions(
    source: FrameSource, n_regions: int | None, detail: float
) -> Iterator[LabelledFrame]:
    """Label frames as they are read, in O(frames) time and constant memory."""
    source.require_one_size()
    most = min(math.prod(scaled_to_area(source.size, WORKING_PIXELS)), MAX_REGIONS)
    if n_regions and n_regions > most:
        raise ReelcutError(
            f"n_regions is {n_regions:,}, but frames of {source.name} can hold at most {most:,}; "
            "ask for fewer"
        )
    return _on_one_core(_labelled_frames(source, n_regions, detail))


def _labelled_frames(
    source: FrameSource, n_regions: int | None, detail: float
) -> Iterator[LabelledFrame]:
    blocks, numbering = blocks_of(cell_frames(source, n_regions), n_regions), Numbering()
    for frames, owners, ids in label_blocks(blocks, n_regions, detail):
        for tidy in without_specks(frames, owners):
            # Taking a frame off the list frees it as soon as it is done.
            (time, duration, image, guide), cells, motion, *_ = frames.pop(0)
            present, local = np.unique(tidy, return_inverse=True)
            regions = pixel_regions(image, guide, cells.labels, local.astype(np.uint32))
            labels = enlarged(numbering.number(regions, ids[present]), source.size).view(np.int32)
            by_pixel: Callable[[], Any] = partial(motion.take, cells.labels, axis=0)
            yield LabelledFrame(labels, time, duration, image, guide, by_pixel)


def _on_one_core(frames: Iterator[LabelledFrame]) -> Iterator[LabelledFrame]:
    """Give the caller its own thread settings back between frames."""
    while True:
        with one_core():
            frame = next(frames, None)
        if frame is None:
            return
        yield frame
