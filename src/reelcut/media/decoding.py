"""Decode a video's frames with their times, through damage and past what is not wanted."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Final, NamedTuple

import av
import av.logging
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from reelcut.errors import DamagedError
from reelcut.limits import MAX_PIXELS
from reelcut.media.clock import INSTANT, Clock
from reelcut.media.container import Packet
from reelcut.media.damage import Ledger
from reelcut.media.demuxing import Coded, Demuxer, open_video
from reelcut.media.webp import webp_frames
from reelcut.text import clock

MAX_HELD_BYTES = 64 << 20  # Of packets that wait in case a later key frame makes them needless.
STATE_KINDS: Final = "palette", "new_extradata"  # Side data that later packets depend on.
_LONGEST_LAG = 1.0  # Seconds. Joined trims overlap by a few frames; more is a broken stamp.
_ROUGH_PIXELS = 640 * 360  # Below this, blocks would show in a thumbnail and little is saved.


class Decoded(NamedTuple):
    number: int
    time: float
    duration: float
    frame: VideoFrame
    packet: int
    """The number of the packet that it came from."""


class _FalseKeyFrameError(Exception):
    """A packet marked as a key frame gave no picture, as with H.264's intra refresh."""


class Decoder:
    """One pass over a file. Raise `wanted`, in seconds, at any time to skip ahead.

    It never seeks, since seeking is inexact in some containers. It reads every packet, which is
    cheap, and decodes from the last key frame before the wanted time, so some earlier frames come
    out too. `rough` skips deblocking. `sparse` skips more, but loses count of frames and damage.
    """

    def __init__(
        self,
        path: Path,
        step: float,
        origin: float | None,
        *,
        rough: bool = False,
        sparse: bool = False,
    ) -> None:
        self.wanted = 0.0
        self.clock, self.ledger = Clock(step, origin), Ledger("")
        self._path, self._rough, self._sparse = path, rough, sparse
        self._count = 0
        self._latest = 0.0  # The time of the latest packet, whether or not it can be decoded.
        self._jump: float | None = None  # A key frame that was jumped to and is yet to come out.

    def __iter__(self) -> Iterator[Decoded]:
        origin = self.clock.origin
        try:
            with open_video(self._path) as demuxer:
                yield from self.read(demuxer, origin)
        except _FalseKeyFrameError:
            self.clock, self._count, self._jump = Clock(self.clock.step, origin), 0, None
            with open_video(self._path) as demuxer:
                yield from self.read(demuxer)

    def read(self, demuxer: Demuxer, origin: float | None = None) -> Iterator[Decoded]:
        """The frames of an open file. With no `origin`, none is skipped."""
        if demuxer.form.startswith("webp"):
            for number, (frame, duration) in enumerate(webp_frames(self._path)):
                self.clock.advance(None, duration)
                yield Decoded(number, self.clock.time, duration, frame, number)
            return
        codec, tick = demuxer.stream.codec_context, demuxer.tick
        configure(codec, rough=self._rough)
        self.ledger = ledger = Ledger(codec.name)
        for frame, number in self._decode(codec, self._needed(demuxer, origin)):
            stamp, sent = ledger.receive(number)
            if demuxer.form == "avi":  # Decoding times are in display order as frames come out.
                self.clock.advance(None if frame.dts is None else frame.dts * tick, None)
            else:
                self.clock.advance(stamp, max(frame.duration, 0) * tick * demuxer.has_stamps)
            time = self.clock.time
            if self._jump is not None and time > self._jump + INSTANT:
                raise _FalseKeyFrameError
            self._jump = None
            if frame.interlaced_frame and codec.name == "h264":  # Each field may have had a packet.
                ledger.counting = False
            if frame.is_corrupt or self.clock.lag > _LONGEST_LAG:
                ledger.spoil(min(sent, time))  # Frames since then may have been lost.
            elif frame.key_frame:
                ledger.recover(time, number)
            yield Decoded(self._count, time, self.clock.end - time, frame, number)
            self._count += 1
        if self._jump is not None:
            raise _FalseKeyFrameError
        if demuxer.cut_short:
            raise DamagedError(f"{self._path} ends early at {clock(self.clock.end)}")
        if demuxer.lost:
            ledger.spoil(self.clock.time)
        ledger.recover(max(self.clock.end, self._latest) + demuxer.missing, math.inf)

    def _decode(
        self, codec: VideoCodecContext, packets: Iterable[Coded]
    ) -> Iterator[tuple[VideoFrame, int]]:
        """Frames from the first key frame on, in display order, with their packets' numbers."""
        ledger, first_key, number = self.ledger, math.inf, 0
        for coded in chain(packets, [None]):
            if coded is not None:
                number = coded.packet.pts = coded.number  # A decoder hands it on to the frame.
                ledger.send(coded, self.clock.end)
                if coded.after_loss:
                    ledger.spoil(self.clock.time, number - 1)
                if coded.packet.is_keyframe and first_key > number:
                    first_key = number
                    codec.flush_buffers()
            try:
                frames = codec.decode(coded and coded.packet)
            except av.FFmpegError:
                ledger.spoil(self.clock.end, number)
                continue
            for frame in frames:
                own = number if frame.pts is None else frame.pts
                if frame.key_frame:
                    first_key = min(first_key, own)
                if own >= first_key:
                    if self._count == 0:
                        ledger.begin(own, first_key)
                    yield frame, own

    def _needed(self, demuxer: Demuxer, origin: float | None) -> Iterator[Coded]:
        """Drop the packets that no wanted frame depends on."""
        codec = demuxer.stream.codec_context
        held: list[tuple[float, Coded]] = []
        held_bytes, n_before, jumped_to = 0, 0, -math.inf
        for coded in demuxer:
            packet = coded.packet
            if coded.stamp is None or origin is None:
                origin, time = None, math.inf  # From here on, packets cannot be placed in time.
            else:
                time = coded.stamp - origin
            early = time < self.wanted + INSTANT
            if packet.is_keyframe:
                jumped_to = -math.inf
                if early and held and time > self._latest + INSTANT and not packet.is_discard:
                    self._jump = jumped_to = time
                    _hand_on([item.packet for _, item in held], packet)
                    self._count, held, held_bytes = n_before, [], 0
                    codec.flush_buffers()
                    self.ledger.forget()
                    self.ledger.recover(self.clock.end, math.inf)
                    self.clock.time, self.clock.end = (
                        round(time - self.clock.step, 9),
                        round(time, 9),
                    )
            if not packet.is_discard and origin is not None:  # An edit list may hide a packet.
                n_before += time > -INSTANT
                self._latest = max(self._latest, time)
            if time < jumped_to:  # It leans on frames from before the key frame.
                self._count += not packet.is_discard
                continue
            held.append((time, coded))
            held_bytes += packet.size
            if not early or held_bytes > MAX_HELD_BYTES:
                for time, item in held:
                    if self._sparse and codec.name == "h264":
                        codec.skip_frame = "NONREF" if time < self.wanted - INSTANT else "DEFAULT"
                    yield item
                held, held_bytes = [], 0
        yield from (item for _, item in held)


def configure(codec: VideoCodecContext, *, rough: bool) -> None:
    """Set up a decoder that is not yet open. `rough` skips deblocking."""
    # Its log stays quiet, even while another thread listens to a demuxer's.
    options = {"max_pixels": str(MAX_PIXELS), "log_level_offset": str(av.logging.TRACE)}
    # These hide errors unless told not to, and to drop one of their frames spoils no other.
    if codec.codec.intra_only:
        options["err_detect"] = "explode"
    if codec.name == "hevc":  # Or it drops all frames from a lost one to the next key frame.
        options["flags"] = "+output_corrupt"
    if rough and codec.width * codec.height > _ROUGH_PIXELS:
        options["skip_loop_filter"] = "all"
    codec.options, codec.thread_count = {**options}, 1


def _hand_on(dropped: list[Packet], key: Packet) -> None:
    """Give a key frame the last palette and header that came with the packets before it."""
    for packet in reversed(dropped):
        for kind in STATE_KINDS:
            if packet.has_sidedata(kind) and not key.has_sidedata(kind):
                key.set_sidedata(packet.get_sidedata(kind))
