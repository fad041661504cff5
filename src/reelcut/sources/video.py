"""A video file as frames."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import av

from reelcut.arrays import Image, Size
from reelcut.errors import DamagedError, ReelcutError
from reelcut.limits import check_size
from reelcut.media.clock import INSTANT
from reelcut.media.container import open_video
from reelcut.media.decoding import Decoder, has_timestamps
from reelcut.media.display import Display
from reelcut.sources.frames import Frame, FrameSource
from reelcut.sources.selection import Selection
from reelcut.sources.timeline import Timeline

_USUAL_RATE = Fraction(25)  # What FFmpeg assumes of a stream that gives none.


class VideoFrames(FrameSource):
    """Any video that PyAV decodes. Frames that change size are scaled to the first one's."""

    kind = "video"
    has_times = True

    def __init__(self, path: Path, selection: Selection) -> None:
        self.path = self._file = path
        self.selection = selection
        with open_video(path) as (container, stream):
            if stream.width and stream.height:
                check_size((stream.height, stream.width), self.name)
            rate = Fraction(stream.guessed_rate or stream.average_rate or _USUAL_RATE)
            average = Fraction(stream.average_rate or rate)
            if not has_timestamps(container):
                rate = selection.rate or Fraction(stream.codec_context.framerate or rate)
            pixel_aspect = stream.sample_aspect_ratio
            seconds = (container.duration or 0) / av.time_base
            if stream.duration and stream.time_base:
                seconds = float(stream.duration * stream.time_base)
        self.rate, self._step = rate, float(1 / rate)
        start, end = selection.span
        self.expected_frames = max(round((min(seconds, end) - start) * average), 0) or None

        probe = Decoder(path, self._step, None, rough=False)
        first = next(iter(probe), None)
        if first is None:
            raise DamagedError(f"{path} is empty or damaged at 00:00:00.00: no frame can be read")
        self._origin = probe.clock.origin
        self._display = Display(first.frame, pixel_aspect, self.name)
        self.size = self._display.size
        check_size(self.size, self.name)

    def images_at(
        self, timeline: Timeline, indices: Iterable[int], size: Size | None = None
    ) -> Iterator[Image]:
        if timeline.times is None:
            raise ReelcutError(f"this result was not made from {self.name}")
        step = float(1 / timeline.rate) if timeline.rate else self._step
        rough = size is not None and 4 * max(size) <= max(self.size)
        decoder = Decoder(self._file, step, self._origin, rough=rough, sparse=True)
        frames, current = iter(decoder), None
        for index in indices:
            decoder.wanted = float(timeline.times[index])
            while current is None or current.time < decoder.wanted - INSTANT:
                current = next(frames, None)
                if current is None:
                    raise ReelcutError(f"{self.name} has changed: frame {index} is gone")
            yield self._display.image(current.frame, size or self.size)

    def _read(self, rough: bool) -> Iterator[Frame]:
        start, end = self.selection.span
        decoder = Decoder(self._file, self._step, self._origin, rough=rough)
        decoder.wanted = self.selection.start or 0.0
        try:
            for number, time, duration, frame in decoder:
                if time >= end:
                    return
                if time >= start:
                    image = partial(self._display.image, frame, rough=rough)
                    yield Frame(number, time, image, duration, frame.key_frame)
        except DamagedError:
            if decoder.clock.end < end:
                raise
