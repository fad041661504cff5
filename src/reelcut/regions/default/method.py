"""The default regions method: frames -> cells -> pieces -> regions -> pixels, as one stream."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from reelcut.errors import ReelcutError
from reelcut.regions.default.blocks import Block, PieceFrame, blocks_of
from reelcut.regions.default.borders import enlarged, pixel_regions
from reelcut.regions.default.frames import WORKING_PIXELS, cell_frames, scaled_to_area
from reelcut.regions.default.hierarchy import BlockHierarchy
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.specks import without_specks
from reelcut.regions.default.windows import label_blocks
from reelcut.regions.numbering import Numbering
from reelcut.regions.result import Keep, LabelledFrame
from reelcut.sources.frames import FrameSource

# At this count a region has ten pixels a frame at the working size, and a window takes 3 GB.
MAX_REGIONS = 10_000


def default_regions(
    source: FrameSource,
    n_regions: int | None,
    detail: float,
    keep: Keep | None = None,
    settings: Settings = DEFAULTS,
) -> Iterator[LabelledFrame]:
    """Label frames as they are read, in O(frames) time and, without `keep`, constant memory."""
    source.require_one_size()
    most = min(math.prod(scaled_to_area(source.size, WORKING_PIXELS)), MAX_REGIONS)
    if n_regions and n_regions > most:
        raise ReelcutError(
            f"n_regions is {n_regions:,}, but frames of {source.name} can hold at most {most:,}; "
            "ask for fewer"
        )
    return _labelled_frames(source, n_regions, detail, keep, settings)


def _labelled_frames(
    source: FrameSource, n_regions: int | None, detail: float, keep: Keep | None, settings: Settings
) -> Iterator[LabelledFrame]:
    numbering, hierarchy = Numbering(), BlockHierarchy(settings)
    open_blocks: deque[Block] = deque()
    waiting: deque[PieceFrame] = deque()  # A frame is freed as soon as it is done.

    def blocks() -> Iterator[Block]:
        for block, frames in blocks_of(
            cell_frames(source, n_regions, settings), n_regions, settings
        ):
            open_blocks.append(block)
            waiting.extend(frames)
            frames.clear()
            yield block

    for owners, ids in label_blocks(blocks(), n_regions, detail, settings):
        settled = [(open_blocks.popleft(), regions) for regions in owners]
        by_frame = [regions for block, regions in settled for _ in range(block.n_frames)]
        numbers = np.zeros(len(ids), np.int64)
        for tidy in without_specks(list(islice(waiting, len(by_frame))), by_frame, settings):
            (time, duration, image, guide), cells, motion, *_ = waiting.popleft()
            present, local = np.unique(tidy, return_inverse=True)
            regions = pixel_regions(image, guide, cells.labels, local.astype(np.uint32), settings)
            labels = enlarged(numbering.number(regions, ids[present]), source.size).view(np.int32)
            numbers[present] = list(numbering.latest.values())
            by_pixel: Callable[[], Any] = partial(motion.take, cells.labels, axis=0)
            yield LabelledFrame(labels, time, duration, image, guide, by_pixel)
        if keep:
            for block, regions in settled:
                hierarchy.add(block, numbers[regions])
    if keep:
        keep(hierarchy)
