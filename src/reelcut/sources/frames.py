"""The one interface that video, photos and arrays of frames are read through."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reelcut.arrays import Image, Size
from reelcut.errors import DamagedError
from reelcut.limits import check_length
from reelcut.media.glimpses import Glimpse, Skim
from reelcut.progress import track
from reelcut.sources.selection import Selection
from reelcut.sources.timeline import Kind, Timeline


class Frame(NamedTuple):
    """One frame. Its pixels are converted only when asked for, and only at the size asked for."""

    index: int  # type: ignore[assignment]
    """Its number in the whole source."""
    time: float | None
    """Seconds from the source's first frame."""
    image: Callable[[Size], Image]
    """The upright picture, averaged or stretched to a size. Call it before the next frame."""
    duration: float = 0.0
    """Seconds that it lasts, if it has a time."""
    is_entry: bool = False
    """Whether decoding a video can start here."""


class FrameSource(ABC):
    """Frames in order. A file or an array can be read many times, an iterator once."""

    kind: Kind
    path: Path | None = None
    size: Size
    """The displayed size of the first frame."""
    expected_frames: int | None = None
    """How many frames `frames` should give. For video it is an estimate."""
    rate: Fraction | None = None
    has_times: bool
    selection: Selection

    @property
    def name(self) -> str:
        """What messages call this source."""
        return str(self.path or "the source")

    @property
    def timeline(self) -> Timeline:
        """What the last complete pass of `frames` read."""
        return self._timeline

    def frames(self) -> Iterator[Frame]:
        """Yield the selected frames."""
        return self._recorded(self._read())

    def glimpses[View](self, skim: Skim[View]) -> Iterator[Glimpse[View]]:
        """The same, for small pictures only. A video is decoded roughly, and not all of it."""
        return self._recorded(self._skim(skim))

    def _recorded[Timed: Frame | Glimpse[Any]](self, frames: Iterator[Timed]) -> Iterator[Timed]:
        """Show progress, and note the timeline."""
        check_length(self.expected_frames or 0, self.name)
        times, entries = array("d"), array("q")
        count, first, end, damage = 0, 0, 0.0, None
        try:
            for frame in track(frames, Path(self.name).name, self.expected_frames):
                if count == 0:
                    first = frame.index
                if frame.time is not None:
                    times.append(frame.time)
                    end = frame.time + frame.duration
                if frame.is_entry:
                    entries.append(count)
                count += 1
                check_length(count, self.name)
                yield frame
        except DamagedError as error:
            if count == 0:
                raise
            if not self.selection.partial:
                raise DamagedError(
                    f"{error}; pass --partial to segment what comes before"
                ) from None
            damage = str(error)
        if count == 0:
            raise self.selection.nothing_selected(self.name)
        self._timeline = self._annotate(
            Timeline(
                n_frames=count,
                kind=self.kind,
                path=self.path and self.path.absolute(),
                first_frame=first,
                times=np.append(times, end) if times else None,
                rate=self.rate,
                size=self.size,
                entries=np.array(entries, np.int64) if self.kind == "video" else None,
                damage=damage,
            )
        )

    def require_one_size(self) -> None:  # noqa: B027
        """Refuse a source whose frames do not line up pixel for pixel."""

    @abstractmethod
    def images_at(
        self, timeline: Timeline, indices: Iterable[int], size: Size | None = None
    ) -> Iterator[Image]:
        """The pictures of a result's frames, in rising order, without reading all the others.

        With a `size`, each is a thumbnail of about that size in its own shape.
        """

    @abstractmethod
    def _read(self) -> Iterator[Frame]:
        """Yield the selected frames, and raise `DamagedError` where they cannot go on."""

    def _skim[View](self, skim: Skim[View]) -> Iterator[Glimpse[View]]:
        """Like `_read`. By default, every frame is seen."""
        for index, time, image, duration, is_entry in self._read():
            yield Glimpse(index, time, skim.look(image), duration, is_entry)

    def _annotate(self, timeline: Timeline) -> Timeline:
        """Add what only this kind of source knows."""
        return timeline
