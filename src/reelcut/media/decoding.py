"""Decode a video's frames with their times, passing over what is not wanted."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from av.container import InputContainer
from av.format import Flags
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from reelcut.errors import DamagedError
from reelcut.limits import MAX_PIXELS
from reelcut.media.clock import INSTANT, Clock
from reelcut.media.container import Loss, Packet, format_of, open_video, read_packets
from reelcut.media.soundness import MISSING, sound_frames

_MAX_HELD_BYTES = 64 << 20  # Of packets that wait in case a later key frame makes them needless.
_ROUGH_PIXELS = 640 * 360  # Below this, blocks would show in a thumbnail and little is saved.


class Decoded(NamedTuple):
    number: int
    time: float
    duration: float
    frame: VideoFrame


class _FalseEntryError(Exception):
    """A packet marked as a key frame gave no picture, as with H.264's gradual refresh."""


def has_timestamps(container: InputContainer) -> bool:
    """False for a bare stream, which has at most a rate."""
    return Flags.no_timestamps not in Flags(container.format.flags)


class Decoder:
    """One pass over a file. Raise `wanted`, in seconds, at any time to skip ahead.

    It never seeks, since seeking is inexact in some containers. It reads every packet, which is
    cheap, and decodes from the last key frame before the wanted time, so some earlier frames come
    out too. `rough` skips deblocking. `sparse` skips more, but loses count of the frames.
    """

    def __init__(
        self, path: Path, step: float, origin: float | None, *, rough: bool, sparse: bool = False
    ) -> None:
        self.wanted = 0.0
        self.clock = Clock(step, origin)
        self._path, self._rough, self._sparse = path, rough, sparse
        self._count = 0
        self._entry: float | None = None  # A key frame that was jumped to and is yet to come out.

    def __iter__(self) -> Iterator[Decoded]:
        origin = self.clock.origin
        try:
            yield from self._pass(origin)
        except _FalseEntryError:
            self.clock, self._count, self._entry = Clock(self.clock.step, origin), 0, None
            yield from self._pass(None)

    def _pass(self, origin: float | None) -> Iterator[Decoded]:
        with open_video(self._path) as (container, stream):
            self._configure(stream)
            form, timed = format_of(container), has_timestamps(container)
            restarts = Flags.ts_discont in Flags(container.format.flags)
            tick = float(stream.time_base or 0)
            if not timed or (form == "avi" and stream.codec_context.has_b_frames):
                origin = None
            packets = read_packets(container, stream)
            needed = self._needed(packets, stream, origin)
            for frame in sound_frames(stream, needed, complete=not self._sparse):
                if isinstance(frame, Loss):
                    if self._entry is not None and frame == MISSING:
                        raise _FalseEntryError
                    raise self._damage(frame, packets)
                # AVI stores decoding times only, which are in display order as frames come out.
                ticks = frame.dts if form == "avi" else frame.pts
                stamp = ticks * tick if timed and ticks is not None else None
                duration = frame.duration * tick if timed and frame.duration > 0 else None
                self.clock.advance(stamp, duration, restarts=restarts)
                if self._entry is not None and self.clock.time > self._entry + INSTANT:
                    raise _FalseEntryError
                self._entry = None
                yield Decoded(self._count, self.clock.time, self.clock.end - self.clock.time, frame)
                self._count += 1
            if self._entry is not None:
                raise _FalseEntryError

    def _configure(self, stream: VideoStream) -> None:
        codec = stream.codec_context
        options = {"max_pixels": str(MAX_PIXELS)}
        # Most decoders hide errors unless told not to. H.264 flags its broken frames instead,
        # and when strict it also refuses sound files that were cut without re-encoding.
        if codec.name != "h264":
            options["err_detect"] = "explode"
        if self._rough and codec.width * codec.height > _ROUGH_PIXELS:
            options["skip_loop_filter"] = "all"
        codec.options = options

    def _needed(
        self, packets: Iterable["Packet | Loss"], stream: VideoStream, origin: float | None
    ) -> Iterator["Packet | Loss"]:
        """Drop the packets that no wanted frame depends on. With no `origin`, drop none."""
        codec, tick = stream.codec_context, float(stream.time_base or 0)
        held: list[tuple[float, Packet | Loss]] = []
        held_bytes, entry, last_dts = 0, -math.inf, -math.inf
        for packet in packets:
            if isinstance(packet, Loss):
                held.append((-math.inf, packet))
                continue
            if packet.pts is None or (packet.dts is not None and packet.dts < last_dts):
                origin = None  # From here on, packets cannot be placed in time.
            last_dts = last_dts if packet.dts is None else packet.dts
            time = math.inf if origin is None else (packet.pts or 0) * tick - origin
            early = time < self.wanted + INSTANT
            if early and packet.is_keyframe and time > INSTANT and held:
                self._count += sum(dropped > -INSTANT for dropped, _ in held)
                self._entry = entry = time
                held, held_bytes = [], 0
                codec.flush_buffers()
            if time < entry:  # It leans on frames from before the key frame.
                self._count += 1
                continue
            held.append((time, packet))
            held_bytes += packet.size
            if not early or held_bytes > _MAX_HELD_BYTES:
                for time, item in held:
                    if self._sparse and codec.name == "h264":
                        codec.skip_frame = "NONREF" if time < self.wanted - INSTANT else "DEFAULT"
                    yield item
                held, held_bytes = [], 0
        yield from (item for _, item in held)

    def _damage(self, loss: Loss, rest: Iterator["Packet | Loss"]) -> DamagedError:
        goes_on = any(not isinstance(packet, Loss) for packet in islice(rest, 100))
        minutes, seconds = divmod(round(max(self.clock.end, self._entry or 0), 2), 60)
        return DamagedError(
            f"{self._path} {'is damaged' if goes_on else 'ends early'} at "
            f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:05.2f} ({loss.reason})"
        )
