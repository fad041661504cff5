"""What a video file says of itself, and its frames at given times."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av

from reelcut.errors import DamagedError, ReelcutError
from reelcut.limits import check_size
from reelcut.media.clock import INSTANT
from reelcut.media.decoding import Decoded, Decoder
from reelcut.media.demuxing import open_video
from reelcut.media.display import Display
from reelcut.text import clock

_USUAL_RATE = Fraction(25)  # What FFmpeg assumes of a stream that gives none.
_HALF_WRAP = 2**32 / 90_000  # Seconds. A restart of MPEG's 33-bit clock reads as twice as many.


class Video:
    """A file with its header and first frame read. `rate` times a stream that has no stamps."""

    def __init__(self, path: Path, rate: Fraction | None = None) -> None:
        self.path = path
        with open_video(path) as demuxer:
            container, stream = demuxer.container, demuxer.stream
            codec = stream.codec_context
            if codec.width and codec.height:
                check_size((codec.height, codec.width), str(path))
            self.rate = _fraction(stream.guessed_rate or stream.average_rate or _USUAL_RATE)
            self.average_rate = _fraction(stream.average_rate or self.rate)
            if not demuxer.has_stamps:
                self.rate = rate or _fraction(codec.framerate or self.rate)
            seconds = (stream.duration or 0) * demuxer.tick
            seconds = seconds or (container.duration or 0) / av.time_base
            self.seconds = 0.0 if demuxer.may_restart and seconds > _HALF_WRAP else seconds
            """The length that the header gives, or 0."""
            self.pixel_aspect = _fraction(stream.sample_aspect_ratio or 1)
            tags = [container.metadata, *(each.metadata for each in container.streams)]
            codes = [tag[key] for tag in tags for key in tag if key.lower() == "timecode"]
            self.timecode = codes[0] if codes else None
            audio = [track.codec_context for track in container.streams.audio]
            self.audio_codecs = [track and track.name for track in audio]
            self.audio_channels = tuple(track.channels for track in audio if track)

            probe = Decoder(path, float(1 / self.rate), None)
            first = next(probe.read(demuxer), None)
            if first is None:
                raise DamagedError(f"{path} is empty or damaged at {clock(0)}: it has no frame")
            if demuxer.form.startswith("webp"):
                self.rate = Fraction(1000, round(first.duration * 1000))
            self.first, self.origin = first, probe.clock.origin
            """The first frame, and its stamp in seconds."""
            start = (container.start_time or 0) / av.time_base
            self.delay = max(round((self.origin or 0) - start, 6), 0.0) * demuxer.is_ordered
            """Seconds that a player has played when it shows the first frame."""
        self.display = self.new_display()
        self.size = self.display.size
        check_size(self.size, str(path))

    def new_display(self) -> Display:
        """Another `display`, since each can serve only one thread."""
        return Display(self.first.frame, self.pixel_aspect, str(self.path))

    def decoder(self, *, rough: bool = False, sparse: bool = False) -> Decoder:
        """A new pass over the file."""
        return Decoder(self.path, float(1 / self.rate), self.origin, rough=rough, sparse=sparse)

    def frames_at(
        self, times: Iterable[float], *, rough: bool = False, sparse: bool = False
    ) -> Iterator[Decoded]:
        """The frames that begin at these rising times."""
        decoder = self.decoder(rough=rough, sparse=sparse)
        frames, current = iter(decoder), None
        for time in times:
            decoder.wanted = time
            if current is None or current.time < time - INSTANT:
                current = next((item for item in frames if item.time >= time - INSTANT), None)
            if current is None or (current.time > time + INSTANT and not sparse):
                raise ReelcutError(
                    f"{self.path} has changed: it has no frame at {clock(time)}; segment it again"
                )
            yield current


def _fraction(ratio: av.AVRational | Fraction | int) -> Fraction:
    return Fraction(ratio.numerator, ratio.denominator)
