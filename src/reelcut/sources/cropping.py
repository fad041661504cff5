"""Part of the picture of any source of frames."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from reelcut.arrays import Image, Size
from reelcut.errors import ReelcutError
from reelcut.images import resized
from reelcut.media.glimpses import Glimpse, Skim
from reelcut.sources.frames import Frame, FrameSource
from reelcut.sources.timeline import Timeline


class CroppedFrames(FrameSource):
    """The box is in the first frame's pixels. Frames of other sizes give the same share."""

    def __init__(self, whole: FrameSource, box: tuple[int, int, int, int]) -> None:
        left, top, right, bottom = self._box = int(box[0]), int(box[1]), int(box[2]), int(box[3])
        height, width = whole.size
        if right > width or bottom > height:
            raise ReelcutError(
                f"the crop {left},{top},{right},{bottom} (left, top, right, bottom) goes outside "
                f"{whole.name}, which is {width}x{height}"
            )
        self._whole, self.size = whole, (bottom - top, right - left)
        self.kind, self.path, self.selection = whole.kind, whole.path, whole.selection
        self.rate, self.has_times = whole.rate, whole.has_times
        self.expected_frames = whole.expected_frames

    def require_one_size(self) -> None:
        self._whole.require_one_size()

    def images_at(
        self, timeline: Timeline, indices: Iterable[int], size: Size | None = None
    ) -> Iterator[Image]:
        for image in self._whole.images_at(timeline, indices, size and self._whole_size(size)):
            yield resized(self._cut(image), size) if size else self._cut(image)

    def _read(self) -> Iterator[Frame]:
        for frame in self._whole._read():
            yield frame._replace(image=partial(self._image, frame.image))

    def _skim[View](self, skim: Skim[View]) -> Iterator[Glimpse[View]]:
        def look(whole: Callable[[Size], Image]) -> View:
            return skim.look(partial(self._image, whole))

        return self._whole._skim(skim._replace(look=look))

    def _annotate(self, timeline: Timeline) -> Timeline:
        return replace(self._whole._annotate(timeline), size=self.size, crop=self._box)

    def _image(self, whole: Callable[[Size], Image], size: Size) -> Image:
        return resized(self._cut(whole(self._whole_size(size))), size)

    def _whole_size(self, size: Size) -> Size:
        """How large the whole picture must be for the box to have twice `size`, if it can."""
        height, width = (
            min(whole, math.ceil(whole * 2 * wanted / own))
            for whole, wanted, own in zip(self._whole.size, size, self.size, strict=True)
        )
        return height, width

    def _cut(self, image: Image) -> Image:
        """The pixels that lie wholly inside the box, so that nothing outside it shows."""
        left, top, right, bottom = self._box
        rows = _inside(top, bottom, self._whole.size[0], image.shape[0])
        columns = _inside(left, right, self._whole.size[1], image.shape[1])
        return np.ascontiguousarray(image[rows, columns])


def _inside(start: int, stop: int, whole: int, scaled: int) -> slice:
    first = min(-(-start * scaled // whole), scaled - 1)
    return slice(first, max(stop * scaled // whole, first + 1))
