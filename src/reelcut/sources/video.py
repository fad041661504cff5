"""A video file as frames."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reelcut.arrays import Image, Size
from reelcut.errors import DamagedError, DamageWarning, ReelcutError
from reelcut.media.decoding import Decoder
from reelcut.media.glimpses import Glimpse, Skim
from reelcut.media.skimming import Skimmer
from reelcut.media.video import Video
from reelcut.sources.frames import Frame, FrameSource
from reelcut.sources.selection import Selection
from reelcut.sources.timeline import Timeline
from reelcut.text import clock

_MOST_NAMED = 5  # Damaged stretches in a message. The timeline has them all.


class VideoFrames(FrameSource):
    """Any video that PyAV decodes. Frames that change size are scaled to the first one's."""

    kind = "video"
    has_times = True

    def __init__(self, path: Path, selection: Selection) -> None:
        self.path, self.selection = path, selection
        self._video = video = Video(path, selection.rate)
        self.rate, self.size = video.rate, video.size
        start, end = selection.span
        seconds = min(video.seconds, end) - start
        self.expected_frames = max(round(seconds * video.average_rate), 0) or None
        self._damaged: tuple[tuple[float, float], ...] = ()
        self._has_warned = False

    def images_at(
        self, timeline: Timeline, indices: Iterable[int], size: Size | None = None
    ) -> Iterator[Image]:
        if (times := timeline.times) is None:
            raise ReelcutError(f"this result was not made from {self.name}")
        video = self._video
        if timeline.rate != video.rate:  # A bare stream was timed by `fps`.
            video = Video(video.path, timeline.rate)
        rough = size is not None and 4 * max(size) <= max(self.size)
        wanted = (float(times[index]) for index in indices)
        for item in video.frames_at(wanted, rough=rough, sparse=True):
            yield video.display.image(item.frame, size or self.size)

    def _read(self) -> Iterator[Frame]:
        decoder, display = self._video.decoder(), self._video.display
        frames = (
            Frame(number, time, partial(display.image, frame), duration, frame.key_frame)
            for number, time, duration, frame, _ in decoder
        )
        return self._selected(frames, decoder)

    def _skim[View](self, skim: Skim[View]) -> Iterator[Glimpse[View]]:
        decoder = self._video.decoder(rough=True)
        skimmer = Skimmer(self._video, decoder, skim, self.selection.span)
        return self._selected(skimmer.glimpses(self.selection.threads), decoder)

    def _selected[Timed: Frame | Glimpse[Any]](
        self, frames: Iterator[Timed], decoder: Decoder
    ) -> Iterator[Timed]:
        """Those within the span. What the decoder met on the way is noted at the end."""
        start, end = self.selection.span
        decoder.wanted = self.selection.start or 0.0
        try:
            for frame in frames:
                if (frame.time or 0) >= end:
                    return
                if (frame.time or 0) >= start:
                    yield frame
        except DamagedError:
            if decoder.clock.end < end:
                raise
        finally:
            self._damaged = tuple(
                (max(first, self.selection.start or 0.0), min(last, self.selection.end or last))
                for first, last in decoder.ledger.close(decoder.clock.end)
                if first < end and (first >= start or last > (self.selection.start or 0))
            )

    def _annotate(self, timeline: Timeline) -> Timeline:
        video, notes = self._video, [timeline.damage] if timeline.damage else []
        if self._damaged:
            notes.insert(0, f"{self.name} is damaged {_in_words(self._damaged)}")
            if not self._has_warned:
                warnings.warn(f"{notes[0]}; what can be read is used", DamageWarning, stacklevel=2)
            self._has_warned = True
        return replace(
            timeline,
            damage="; ".join(notes) or None,
            damaged=self._damaged,
            delay=video.delay,
            timecode=video.timecode,
            audio_channels=video.audio_channels,
        )


def _in_words(stretches: tuple[tuple[float, float], ...]) -> str:
    named = [
        f"at {clock(start)}" + (f" to {clock(end)}" if end > start else "")
        for start, end in stretches[:_MOST_NAMED]
    ]
    more = len(stretches) - len(named)
    return ", ".join(named) + (f" and in {more:,} more places" if more else "")
