"""Read frames at a working size, and find each one's cells, their motion and their links."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Bytes, Doubles, Image, Size
from reelcut.crew import Crew, Task
from reelcut.images import PackedImage, shrunk
from reelcut.memory import reuse_freed_memory
from reelcut.regions.default.bars import Bars, without_bars
from reelcut.regions.default.cells import Cells, cell_step, find_cells
from reelcut.regions.default.colours import Lab, lab_of
from reelcut.regions.default.graph import Edges
from reelcut.regions.default.motion import Motion, Neighbour, cell_motion, flow_links, mesh_of
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.sums import Overlap
from reelcut.regions.flow import Flow, flow_since
from reelcut.shots.cuts import THUMBNAIL_SIZE, mark_cuts
from reelcut.sources.frames import Frame, FrameSource

# Regions are found at this size. With 60% more pixels, as many cells fitted BMS no better.
WORKING_PIXELS = 427 * 240
# Borders are then fitted at up to this size. A window of larger frames would not fit in 1 GB.
GUIDE_PIXELS = 1920 * 1080
# Other threads need this many frames to stay busy while the first one merges.
FRAMES_AHEAD = 16


class Picture(NamedTuple):
    """What is kept of a frame's pixels until its labels are known."""

    time: float | None
    duration: float
    guide: PackedImage
    bars: Doubles | None = None
    """The share of the guide's height and width, at each end, that the working image lacks."""


class CellFrame(NamedTuple):
    """One frame's part of the graph."""

    picture: Picture
    image: Image
    """At the working size."""
    cells: Cells
    motion: Motion
    links: Edges[Overlap] | None
    """To the cells of the frame before. None on the first frame of a shot."""


def scaled_to_area(size: Size, pixels: int) -> Size:
    """`size`, scaled down to about `pixels` if it has more."""
    scale = min(math.sqrt(pixels / math.prod(size)), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def cell_frames(
    source: FrameSource,
    n_regions: int | None,
    settings: Settings = DEFAULTS,
    crew: Crew | None = None,
) -> Iterator[CellFrame]:
    """Describe each frame in turn. One thread reads only as far ahead as the test for cuts does."""
    size, guide_size = (
        scaled_to_area(source.size, WORKING_PIXELS),
        scaled_to_area(source.size, GUIDE_PIXELS),
    )
    step = cell_step(size, n_regions, settings)
    reuse_freed_memory()

    def keep(frame: Frame) -> _Read:
        large = frame.image(guide_size)
        picture = Picture(frame.time, frame.duration, PackedImage(large))
        return _Read(picture, shrunk(large, size).copy())

    pictures = mark_cuts(
        map(keep, source.frames()),
        lambda read: shrunk(read.image, THUMBNAIL_SIZE),
        lambda read: None if source.kind == "photos" else read.picture.time,
    )
    if settings.inside_bars:
        pictures = _inside_bars(pictures)
    with nullcontext(crew) if crew else Crew(source.selection.threads) as helping:
        yield from helping.results(_tasks(pictures, step, settings), FRAMES_AHEAD)


class _Read(NamedTuple):
    picture: Picture
    image: Image


def _inside_bars(pictures: Iterator[tuple[_Read, bool]]) -> Iterator[tuple[_Read, bool]]:
    """A change of bars counts as a cut."""
    bars = Bars()
    for read, is_cut in pictures:
        bars = Bars() if is_cut else bars
        changed = bars.see(read.image)
        if any(bars.widths):
            shares = np.divide(bars.widths, read.image.shape[:2])
            inner, shares = without_bars(read.picture.guide.image(), shares)
            inner = shrunk(inner, scaled_to_area(inner[..., 0].shape, WORKING_PIXELS))
            read = _Read(read.picture._replace(bars=shares), inner.copy())
        yield read, is_cut or changed


class _Parts(NamedTuple):
    """What the frames beside one need of it."""

    read: _Read
    lab: Task[Lab]
    grey: Task[Bytes]
    """At the size of the flow."""
    cells: Task[Cells]


class _Pair(NamedTuple):
    """The frame before or after in the same shot, and the flow of the later of the two."""

    other: _Parts
    flow: Task[Flow]


def _tasks(
    pictures: Iterator[tuple[_Read, bool]], step: int, settings: Settings
) -> Iterator[Task[CellFrame]]:
    def parts_of(read: _Read) -> _Parts:
        size = scaled_to_area(read.image[..., 0].shape, settings.flow_pixels)
        lab = Task(lambda: lab_of(read.image, settings))
        grey = Task(lambda: shrunk(lab().light, size))
        return _Parts(read, lab, grey, Task(lambda: find_cells(lab(), step, settings)))

    def flow_between(first: _Parts, second: _Parts) -> Task[Flow]:
        return Task(lambda: flow_since(first.grey(), second.grey(), settings.flow_effort))

    current, before = parts_of(next(pictures)[0]), None
    for read, is_cut in pictures:
        following = parts_of(read)
        after = None if is_cut else _Pair(following, flow_between(current, following))
        yield Task(partial(_cell_frame, current, before, after, settings))
        current, before = following, after and _Pair(current, after.flow)
    yield Task(partial(_cell_frame, current, before, None, settings))


def _cell_frame(
    own: _Parts, before: _Pair | None, after: _Pair | None, settings: Settings
) -> CellFrame:
    lab, cells = own.lab(), own.cells()
    mesh = mesh_of(lab, cells, settings)
    # The next frame's flow comes first, since another thread may still be finding the last one's.
    later, earlier = (pair and Neighbour(pair.other.lab(), pair.flow()) for pair in (after, before))
    motion = cell_motion(lab, cells, mesh, earlier, later, settings)
    links = flow_links(mesh, motion.flow, before.other.cells()) if before else None
    return CellFrame(*own.read, cells, motion, links)
