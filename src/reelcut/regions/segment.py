"""Label every pixel of a video with a region that lasts through time."""

import math
from collections.abc import Iterator
from typing import Unpack

import numpy as np

from reelcut.arrays import Image, Labels
from reelcut.errors import ReelcutError, check_detail
from reelcut.images import shrunk
from reelcut.memory import free_memory_bytes
from reelcut.regions.default.frames import scaled_to_area
from reelcut.regions.default.method import default_regions
from reelcut.regions.measures import Looks
from reelcut.regions.merges import MergeOrder
from reelcut.regions.options import SOLVERS, PaperRegions, Solver
from reelcut.regions.result import Hierarchy, Keep, LabelledFrame, Level, Regions
from reelcut.sources.frames import FrameSource
from reelcut.sources.opening import ReadOptions, Source, open_frames
from reelcut.threads import one_core
lazy from reelcut.regions.objects.method import object_frames
lazy from reelcut.regions.paper.method import published_regions

Method = Solver | PaperRegions | None

# A result keeps up to this many evenly spaced frames of this size for its picture.
N_PREVIEWS, PREVIEW_PIXELS = 6, 320 * 240


def segment_regions(
    source: Source,
    *,
    level: Level = None,
    n_regions: int | None = None,
    method: Method = None,
    detail: float = 1.0,
    **reading: Unpack[ReadOptions],
) -> Regions:
    """Label every pixel of every frame, and return all the labels at once.

    Args:
        source: A video, a folder of photos, a TIFF stack, or an array or iterable of frames.
        level: "objects" gives 0 to the background and an id to each moving object.
        n_regions: Exactly this many on a clip of up to 50 frames, and about this many at a time
            on a longer one. By default, a few object-level regions.
        method: "paper", "exact", "nystrom" or a `PaperRegions`, for the published methods.
        detail: Moves the automatic result: 2 is finer, and 0.5 coarser.
        **reading: `start`, `end`, `fps`, `crop`, `partial` and `threads`.

    Raises:
        ReelcutError: On bad input or options, or if the labels (4 bytes a pixel) would not fit
            in memory. `iter_regions` gives the same labels a frame at a time.
    """
    _check_options(level, n_regions, method, detail)
    opened = open_frames(source, **reading)
    room = free_memory_bytes()
    _check_room(opened, opened.expected_frames or 1, room)
    previews: dict[int, Image] = {}
    looks: list[Looks] = []
    kept: list[Hierarchy | MergeOrder] = []
    frames = stream_regions(
        opened, level=level, n_regions=n_regions, method=method, detail=detail, keep=kept.append
    )
    labels, spacing = np.empty((opened.expected_frames or 1, *opened.size), np.int32), 1
    with one_core():
        for number, frame in enumerate(frames):
            _check_room(opened, number + 1, room)
            if number == len(labels):
                labels.resize((number + 1 + number // 8, *opened.size), refcheck=False)
            if number == spacing * N_PREVIEWS:
                spacing *= 2
                for dropped in list(previews)[1::2]:
                    del previews[dropped]
            if number % spacing == 0:
                size = scaled_to_area(opened.size, PREVIEW_PIXELS)
                previews[number] = shrunk(frame.picture.image(), size)
            labels[number] = frame.labels
            looks.append(frame.looks())
    labels.resize((len(looks), *opened.size), refcheck=False)
    count, hierarchy = 1 + max(int(frame.ids[-1]) for frame in looks), next(iter(kept), None)
    found = Regions(labels, opened.timeline, count, previews, level, tuple(looks), hierarchy)
    return found.cut(hierarchy.wanted) if isinstance(hierarchy, MergeOrder) else found


def iter_regions(
    source: Source,
    *,
    level: Level = None,
    n_regions: int | None = None,
    method: Method = None,
    detail: float = 1.0,
    **reading: Unpack[ReadOptions],
) -> Iterator[Labels]:
    """Yield the labels of `segment_regions` one int32 (H, W) frame at a time.

    The default method reads up to 75 frames ahead, or 91 with `threads`. Its memory does not grow
    with length.
    """
    _check_options(level, n_regions, method, detail)
    opened = open_frames(source, **reading)
    frames = stream_regions(opened, level=level, n_regions=n_regions, method=method, detail=detail)
    return (frame.labels for frame in frames)


def stream_regions(
    source: FrameSource,
    *,
    level: Level = None,
    n_regions: int | None = None,
    method: Method = None,
    detail: float = 1.0,
    keep: Keep | None = None,
) -> Iterator[LabelledFrame]:
    """Like `iter_regions`, with each frame's time, picture and motion."""
    _check_options(level, n_regions, method, detail)
    n_regions = None if n_regions is None else int(n_regions)
    if level:
        return _on_one_core(object_frames(source))
    if method is None:
        return _on_one_core(default_regions(source, n_regions, float(detail), keep))
    options = method if isinstance(method, PaperRegions) else PaperRegions(solver=method)
    return _on_one_core(published_regions(source, n_regions, options, keep))


def _on_one_core(frames: Iterator[LabelledFrame]) -> Iterator[LabelledFrame]:
    """Give the caller its own thread settings back between frames."""
    while True:
        with one_core():
            frame = next(frames, None)
        if frame is None:
            return
        yield frame


def _check_options(level: object, n_regions: object, method: object, detail: object) -> None:
    check_detail(detail, "n_regions", n_regions)
    if not (
        isinstance(method, PaperRegions | None) or (isinstance(method, str) and method in SOLVERS)
    ):
        raise ReelcutError(
            f"method must be None, a PaperRegions or one of {', '.join(SOLVERS)}, not {method!r}"
        )
    if not (level is None or (isinstance(level, str) and level == "objects")):
        raise ReelcutError(f'level must be "objects", or left out for regions, not {level!r}')
    given = {
        "n_regions": n_regions is not None,
        "detail": detail != 1,
        "method": method is not None,
    }
    for name, is_given in given.items():
        if level and is_given:
            raise ReelcutError(f'{name} is for regions; give it or level="objects", not both')
    if detail != 1 and method is not None:
        raise ReelcutError("detail is for the default method; the others have merge_threshold")


def _check_room(source: FrameSource, n_frames: int, room: int) -> None:
    needed = 4 * n_frames * math.prod(source.size)
    if needed > room:
        raise ReelcutError(
            f"the labels of {source.name} need {needed / 1e9:,.1f} GB for {n_frames:,} frames, and "
            f"{room / 1e9:,.1f} GB of memory is free; use iter_regions to get a frame at a time, "
            "or save_regions or `reelcut regions -o labels.tif` to write them to a file"
        )
