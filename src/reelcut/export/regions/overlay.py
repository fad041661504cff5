"""A video of regions drawn over their frames."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from reelcut.arrays import Image, Size
from reelcut.export.text import partial_note
from reelcut.images import fitted, resized
from reelcut.media.encoding import H264, add_comment, creating
from reelcut.pictures.regions import overlay
from reelcut.regions.result import LabelledFrame
from reelcut.sources.frames import Frame, FrameSource
from reelcut.sources.timeline import Timeline

# Frames wait in memory at this size for their labels, and it shows every boundary well enough.
OVERLAY_SIDE = 1280
REPORT_SIDE = 720  # The report holds its video, so that one is smaller.
# For frames with no rate: slow enough to see each photo, fast enough to see motion.
SLIDE_RATE = Fraction(10)


class Shown(NamedTuple):
    """A frame as the overlay shows it. Times are seconds from the overlay's start."""

    planes: Image
    """As 4:2:0, which halves the memory of the frames that wait for their labels."""
    size: Size
    time: float
    duration: float

    @property
    def image(self) -> Image:
        padded = np.asarray(cv2.cvtColor(self.planes, cv2.COLOR_YUV2RGB_I420), np.uint8)
        return np.ascontiguousarray(padded[: self.size[0], : self.size[1]])


class Tapped(FrameSource):
    """A source that keeps a sharp picture of each frame until its labels come back.

    That spares the overlay a second decoding, which an iterator could not give at all.
    """

    def __init__(self, source: FrameSource, longest: int) -> None:
        self._source, self._longest = source, longest
        self.kind, self.path, self.size = source.kind, source.path, source.size
        self.expected_frames, self.rate = source.expected_frames, source.rate
        self.has_times, self.selection = source.has_times, source.selection
        self.waiting: deque[Shown] = deque()

    @property
    def timeline(self) -> Timeline:
        return self._source.timeline

    def frames(self, *, rough: bool = False) -> Iterator[Frame]:
        return self._read(rough)

    def require_one_size(self) -> None:
        self._source.require_one_size()

    def images_at(
        self, timeline: Timeline, indices: Iterable[int], size: Size | None = None
    ) -> Iterator[Image]:
        return self._source.images_at(timeline, indices, size)

    def _read(self, rough: bool) -> Iterator[Frame]:
        self.waiting.clear()
        size, start = fitted(self.size, self._longest), None
        for index, frame in enumerate(self._source.frames(rough=rough)):
            image = cache(frame.image)
            # Capture times, with no rate, would make a video as long as the day that was shot.
            if self.rate is None or frame.time is None:
                time, duration = float(index / SLIDE_RATE), float(1 / SLIDE_RATE)
            else:
                start = frame.time if start is None else start
                time, duration = frame.time - start, frame.duration
            self.waiting.append(Shown(_planes(image(size)), size, time, duration))
            yield frame._replace(image=image)


@contextmanager
def overlay_writer(
    path: Path, source: FrameSource, longest: int = OVERLAY_SIDE, **options: str
) -> Iterator[Callable[[LabelledFrame, Shown], None]]:
    """Write 8-bit 4:2:0 H.264, which every browser plays. `options` go to x264."""
    size = fitted(source.size, longest)

    def add(frame: LabelledFrame, shown: Shown) -> None:
        planes = _planes(overlay(resized(shown.image, size), frame.labels))
        video.add(VideoFrame.from_ndarray(planes, "yuv420p"), shown.time, shown.duration)

    with creating(path) as container:
        even = size[0] + size[0] % 2, size[1] + size[1] % 2
        video = H264(container, even, source.rate or SLIDE_RATE, "yuv420p", **options)
        # OpenCV converts by BT.601. Without tags, players would guess from the size.
        video.stream.colorspace, video.stream.color_range = Colorspace.ITU601, ColorRange.MPEG
        video.stream.color_primaries = ColorPrimaries.BT709
        video.stream.color_trc = ColorTrc.BT709
        yield add
        video.finish()
    if note := partial_note(source.timeline):
        add_comment(path, note)


def _planes(image: Image) -> Image:
    """4:2:0 needs even sides, so an edge may be repeated."""
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.cvtColor(padded, cv2.COLOR_RGB2YUV_I420), np.uint8)
