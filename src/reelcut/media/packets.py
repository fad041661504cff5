"""A video's packets, placed in time without decoding where the file allows it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, takewhile
from pathlib import Path
from typing import NamedTuple, cast

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream
from numpy.typing import NDArray

from reelcut.media.container import Loss, Packet, format_of, open_video, read_packets
from reelcut.media.decoding import Decoder, has_timestamps


class Timed(NamedTuple):
    """A packet, with times in seconds from the first frame."""

    due: float
    """When it is decoded."""
    shown: float
    """When it is shown, or NaN if the file does not say."""
    packet: Packet
    number: int = -1
    """A video packet's place in its stream."""


def may_restart(container: InputContainer) -> bool:
    """Whether a file's stamps may start again, as where two recordings were joined."""
    return Flags.ts_discont in Flags(container.format.flags)


def origin_of(path: Path, rate: Fraction) -> float | None:
    """The stamp, in seconds, that the first frame has in the file."""
    probe = Decoder(path, float(1 / rate), None, rough=False)
    next(iter(probe), None)
    return probe.clock.origin


def video_packets(path: Path, origin: float | None, rate: Fraction) -> Iterator[Timed]:
    """The video's packets in the file's order, up to any damage."""
    with open_video(path) as (container, stream):
        tick, timed = float(stream.time_base or 0), has_timestamps(container)
        restarts = may_restart(container)
        # AVI stores decoding times only, and counts them from its first packet.
        unordered = not timed or format_of(container) == "avi"
        reorders = stream.codec_context.has_b_frames
        zero, due, step = None if unordered else origin, -math.inf, float(1 / rate)
        for number, packet in enumerate(_intact_packets(container, stream)):
            if timed and packet.dts is not None:
                stamp = packet.dts * tick
                if zero is None or (restarts and stamp - zero < due):
                    zero = stamp - (due + step if number else 0)
                due = stamp - zero
            elif unordered:
                due = number * step
            if unordered or packet.pts is None or zero is None:
                shown = math.nan if reorders else due
            else:
                shown = packet.pts * tick - zero
            yield Timed(due, shown, packet, number)


def packet_table(
    path: Path, origin: float | None, rate: Fraction
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """When each video packet is shown, and the numbers of those that decoding can start from."""
    rows = ((*item[:2], item.packet.is_keyframe) for item in video_packets(path, origin, rate))
    due, shown, is_key = np.fromiter(rows, np.dtype((float, 3))).T
    if np.isnan(shown).any():
        # Only a decoder knows the order. The nth frame out is shown when the nth packet is due.
        order = list(_display_order(path))[: len(due)]
        shown = due - due[0]
        shown[order] = due[: len(order)] - due[0]
    return shown, np.union1d([0], np.flatnonzero(is_key))


def _intact_packets(container: InputContainer, stream: VideoStream) -> Iterator[Packet]:
    packets = takewhile(lambda item: not isinstance(item, Loss), read_packets(container, stream))
    return cast("Iterator[Packet]", packets)


def _display_order(path: Path) -> Iterator[int]:
    with open_video(path) as (container, stream), suppress(av.FFmpegError):
        for number, packet in enumerate(chain(_intact_packets(container, stream), [None])):
            if packet is not None:
                packet.pts = number
            yield from (frame.pts for frame in stream.decode(packet) if frame.pts is not None)
