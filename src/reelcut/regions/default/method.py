"""The default regions method: frames -> cells -> pieces -> regions -> pixels, as one stream."""

import math
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from reelcut.arrays import Unsigned
from reelcut.crew import Crew, Task
from reelcut.errors import ReelcutError
from reelcut.regions.default.blocks import Block, PieceFrame, blocks_of
from reelcut.regions.default.borders import enlarged, pixel_regions
from reelcut.regions.default.frames import WORKING_PIXELS, CellFrame, cell_frames, scaled_to_area
from reelcut.regions.default.hierarchy import BlockHierarchy
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.specks import without_specks
from reelcut.regions.default.windows import label_blocks
from reelcut.regions.measures import Patches
from reelcut.regions.numbering import Numbering
from reelcut.regions.result import Keep, LabelledFrame
from reelcut.sources.frames import FrameSource

# At this count a region has ten pixels a frame at the working size, and a window takes 3 GB.
MAX_REGIONS = 10_000
# Frames whose pixels other threads may label before they are due.
PAINTED_AHEAD = 4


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

    def blocks(frames: Iterator[CellFrame]) -> Iterator[Block]:
        for block, members in blocks_of(frames, n_regions, settings):
            open_blocks.append(block)
            waiting.extend(members)
            members.clear()
            yield block

    with Crew(source.selection.threads) as crew:
        frames = cell_frames(source, n_regions, settings, crew)
        for owners, ids in label_blocks(blocks(frames), n_regions, detail, settings):
            settled = [(open_blocks.popleft(), regions) for regions in owners]
            by_frame = [regions for block, regions in settled for _ in range(block.n_frames)]
            tidy = without_specks(list(islice(waiting, len(by_frame))), by_frame, settings)
            tasks = (Task(partial(_painted, waiting.popleft(), own, settings)) for own in tidy)
            numbers = np.zeros(len(ids), np.int32)
            for frame, own, present, regions in crew.results(tasks, PAINTED_AHEAD):
                numbers[present] = numbering.number(regions, ids[present])
                labels = enlarged(regions, source.size).view(np.int32)
                cells = frame.cells.labels.shape, frame.cells.sizes, frame.colours
                patches = partial(Patches, *cells, numbers[own], frame.motion)
                time, duration, guide, _ = frame.picture
                yield LabelledFrame(labels, time, duration, guide, patches)
            if keep:
                for block, regions in settled:
                    hierarchy.add(block, numbers[regions])
    if keep:
        keep(hierarchy)


def _painted(
    frame: PieceFrame, owners: Unsigned, settings: Settings
) -> tuple[PieceFrame, Unsigned, Unsigned, Unsigned]:
    """Passes on a frame and its cells' regions. Adds those present, and each pixel's among them."""
    present, local = np.unique(owners, return_inverse=True)
    guide, cells = frame.picture.guide, frame.cells.labels.astype(np.uint32)
    regions = pixel_regions(guide, cells, frame.colours, local.astype(np.uint32), settings)
    return frame, owners, present, regions
