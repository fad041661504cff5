"""Read frames at a working size, and find each one's cells, their motion and their links."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from reelcut.arrays import Image, Size
from reelcut.images import PackedImage, shrunk
from reelcut.regions.default.cells import Cells, cell_step, find_cells
from reelcut.regions.default.colours import Lab, lab_of
from reelcut.regions.default.graph import Edges
from reelcut.regions.default.motion import Motion, Neighbour, cell_motion, flow_links, mesh_of
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut.regions.default.sums import Overlap
from reelcut.regions.flow import flow_since
from reelcut.shots.cuts import THUMBNAIL_SIZE, mark_cuts
from reelcut.sources.frames import Frame, FrameSource

# Regions are found at this size. With 60% more pixels, as many cells fitted BMS no better.
WORKING_PIXELS = 427 * 240
# Borders are then fitted at up to this size. A window of larger frames would not fit in 1 GB.
GUIDE_PIXELS = 1920 * 1080


class Picture(NamedTuple):
    """What is kept of a frame's pixels until its labels are known."""

    time: float | None
    duration: float
    image: Image
    """At the working size."""
    guide: PackedImage


class CellFrame(NamedTuple):
    """One frame's part of the graph."""

    picture: Picture
    cells: Cells
    motion: Motion
    links: Edges[Overlap] | None
    """To the cells of the frame before. None on the first frame of a shot."""


def scaled_to_area(size: Size, pixels: int) -> Size:
    """`size`, scaled down to about `pixels` if it has more."""
    scale = min(math.sqrt(pixels / math.prod(size)), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def cell_frames(
    source: FrameSource, n_regions: int | None, settings: Settings = DEFAULTS
) -> Iterator[CellFrame]:
    """Describe each frame in turn, reading only as far ahead as the test for cuts does."""
    size, guide_size = (
        scaled_to_area(source.size, WORKING_PIXELS),
        scaled_to_area(source.size, GUIDE_PIXELS),
    )
    step = cell_step(size, n_regions, settings)

    def keep(frame: Frame) -> Picture:
        large = frame.image(guide_size)
        return Picture(frame.time, frame.duration, shrunk(large, size).copy(), PackedImage(large))

    pictures = mark_cuts(
        map(keep, source.frames()),
        lambda picture: shrunk(picture.image, THUMBNAIL_SIZE),
        lambda picture: None if source.kind == "photos" else picture.time,
    )
    earlier = None
    for picture, lab, before, after in _with_neighbours(pictures, settings):
        cells = find_cells(lab, step, settings)
        mesh = mesh_of(lab, cells, settings)
        motion = cell_motion(lab, cells, mesh, before, after, settings)
        links = flow_links(mesh, motion.flow, earlier) if before and earlier else None
        yield CellFrame(picture, cells, motion, links)
        earlier = cells


def _with_neighbours(
    pictures: Iterator[tuple[Picture, bool]], settings: Settings
) -> Iterator[tuple[Picture, Lab, Neighbour | None, Neighbour | None]]:
    """Each picture in Lab, and the frames beside it in the same shot."""
    picture, _ = next(pictures)
    lab, before = lab_of(picture.image, settings), None
    size = scaled_to_area(lab.words.shape, settings.flow_pixels)
    grey = shrunk(lab.light, size)
    for following, is_cut in pictures:
        next_lab = lab_of(following.image, settings)
        next_grey = shrunk(next_lab.light, size)
        after = (
            None
            if is_cut
            else Neighbour(next_lab, flow_since(grey, next_grey, settings.flow_effort))
        )
        yield picture, lab, before, after
        before = Neighbour(lab, after.flow) if after else None
        picture, lab, grey = following, next_lab, next_grey
    yield picture, lab, before, None
