"""Frames that are already arrays: a stack of known length, or an iterable."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Image, Size
from reelcut.errors import ReelcutError
from reelcut.limits import check_size
from reelcut.sources.frames import Frame, FrameSource
from reelcut.sources.pixels import (
    OVERSHOOT,
    DisplayRange,
    check_picture,
    full_range,
    is_deep,
    measure_range,
    to_image,
)
from reelcut.sources.selection import Selection
from reelcut.sources.timeline import Timeline
lazy from reelcut.sources.stills import pillow_picture


class IndexedFrames(FrameSource):
    """A source that can give any of its frames at once."""

    def _select(self, count: int, starts: Doubles | None, selection: Selection) -> None:
        self.selection, self.rate = selection, selection.rate
        self._rows, self._times = selection.rows(count, starts, self.name)
        self.expected_frames, self.has_times = len(self._rows), self._times is not None

    @abstractmethod
    def _image(self, index: int, size: Size | None) -> Image:
        """The picture of a frame, by its number in the whole source."""

    def _read(self) -> Iterator[Frame]:
        for row, index in enumerate(self._rows):
            image = partial(self._image, index)
            if self._times is None:
                yield Frame(index, None, image)
            else:
                start, end = self._times[row : row + 2].tolist()
                yield Frame(index, start, image, end - start)

    def images_at(
        self, timeline: Timeline, indices: Iterable[int], size: Size | None = None
    ) -> Iterator[Image]:
        return (self._image(timeline.first_frame + int(index), size) for index in indices)


class StackFrames(IndexedFrames):
    """An array, a memory map or the pages of a TIFF file."""

    kind = "frames"

    def __init__(
        self,
        picture: Callable[[int], NDArray[Any]],
        count: int,
        selection: Selection,
        path: Path | None = None,
    ) -> None:
        self.path, self._picture = path, picture
        self._select(count, None, selection)
        first = picture(self._rows[0])
        check_picture(first.shape, first.dtype, f"each frame of {self.name}")
        self.size = first.shape[0], first.shape[1]
        check_size(self.size, self.name)
        self._shown = measure_range(picture, range(count)) if is_deep(first.dtype) else None

    def _image(self, index: int, size: Size | None) -> Image:
        name = f"frame {index} of {self.name}"
        return to_image(self._picture(index), size or self.size, self._shown, name)


class IterableFrames(FrameSource):
    """Frames that come one at a time, once."""

    kind = "frames"

    def __init__(self, pictures: Iterable[Any], selection: Selection) -> None:
        self.selection, self.rate = selection, selection.rate
        self.has_times = selection.fps is not None
        if not self.has_times:
            selection.require_times(self.name)
        checked = itertools.starmap(self._checked, enumerate(pictures))
        self._one_size = False
        first = next(checked, None)
        if first is None:
            raise ReelcutError(f"{self.name} is empty: it has no frames")
        self.size = first.shape[0], first.shape[1]
        self._shown: DisplayRange | None = None
        if isinstance(pictures, Sequence) and is_deep(first.dtype):
            listed = pictures
            self._shown = measure_range(lambda n: self._checked(n, listed[n]), range(len(listed)))
        self._pictures: Iterator[NDArray[Any]] | None = itertools.chain([first], checked)

    def require_one_size(self) -> None:
        self._one_size = True

    def images_at(
        self, timeline: Timeline, indices: Iterable[int], size: Size | None = None
    ) -> Iterator[Image]:
        raise self._spent()

    def _read(self) -> Iterator[Frame]:
        pictures, self._pictures = self._pictures, None
        if pictures is None:
            raise self._spent()
        (start, end), fps = self.selection.span, self.selection.fps
        for index, picture in enumerate(pictures):
            image = partial(self._image, picture, f"frame {index}")
            if fps is None:
                yield Frame(index, None, image)
            elif index / fps >= end:
                return
            elif index / fps >= start:
                yield Frame(index, index / float(fps), image, 1 / float(fps))

    def _image(self, picture: NDArray[Any], name: str, size: Size) -> Image:
        if self._shown is None and is_deep(picture.dtype):  # An iterator cannot be scanned ahead.
            low, high, white = picture.min(), picture.max(), full_range(picture.dtype).white
            slack = OVERSHOOT * (white == 1)
            if low < -slack or high > white + slack:
                raise ReelcutError(
                    f"{name} has {picture.dtype} values from {low:g} to {high:g}; "
                    "use uint8, uint16, or float in 0-1, or pass a list or an array"
                )
        return to_image(picture, size, self._shown, name)

    def _checked(self, index: int, item: Any) -> NDArray[Any]:
        if hasattr(item, "getbands"):
            item = pillow_picture(item)
        picture = np.asarray(item)
        check_picture(picture.shape, picture.dtype, f"frame {index}")
        height, width = picture.shape[:2]
        check_size((height, width), f"frame {index}")
        if self._one_size and (height, width) != self.size:
            raise ReelcutError(
                f"frame {index} is {width}x{height} but frame 0 is {self.size[1]}x{self.size[0]}; "
                "regions need frames of one size"
            )
        return picture

    def _spent(self) -> ReelcutError:
        return ReelcutError("an iterator of frames can be read only once; pass an array or a file")
