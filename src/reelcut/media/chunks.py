"""A video's packets in runs that can each be decoded alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from reelcut.media.clock import INSTANT
from reelcut.media.container import Packet
from reelcut.media.decoding import MAX_HELD_BYTES, STATE_KINDS
from reelcut.media.demuxing import Demuxer

# A chunk ends at the first key frame after this many packets, or a quarter of the most bytes. A
# fresh start costs a few frames, and long chunks share out badly among threads.
_LEAST_PACKETS = 100
_MOST_PACKETS = 2000  # A small picture of each frame waits until the chunk is done.


class Placed(NamedTuple):
    """A packet whose `pts` is its number, which a decoder hands on to the frame."""

    time: float
    number: int
    packet: Packet


@dataclass
class Chunk:
    """The frames from `start` to before `stop`, in seconds from the file's first frame."""

    start: float
    first_index: int = 0
    """How many frames are shown before it."""
    stop: float = math.inf
    packets: list[Placed] = field(default_factory=list)
    """In decoding order, with the key frame at `stop` if the last frames lean on it."""
    is_sound: bool = True
    """False if it is damaged, too long to hold or otherwise unusual. It then has no packets."""
    n_bytes: int = 0

    def add(self, placed: Placed) -> None:
        """Append a packet."""
        self.n_bytes += placed.packet.size
        if self.n_bytes > MAX_HELD_BYTES or len(self.packets) > _MOST_PACKETS:
            self.give_up()
        if self.is_sound:
            self.packets.append(placed)

    def give_up(self) -> None:
        """Leave these frames to a `Decoder`."""
        self.is_sound, self.packets = False, []

    def is_full(self) -> bool:
        """Whether the next key frame should begin another."""
        is_long = len(self.packets) >= _LEAST_PACKETS or 4 * self.n_bytes > MAX_HELD_BYTES
        return is_long or not self.is_sound

    def shown(self) -> list[Placed]:
        """The packets of its own frames, in the order in which they are shown."""
        own = (each for each in self.packets if each.time < self.stop)
        return sorted(each for each in own if not each.packet.is_discard)


def chunks_of(demuxer: Demuxer, origin: float) -> Iterator[Chunk]:
    """Chunks that cover the whole file, whose first frame has the stamp `origin`."""
    chunk, key = Chunk(0.0), None  # The key frame waits for the frames that are shown before it.
    done: list[Chunk] = []  # The last one waits too, in case a later stamp reaches back into it.
    latest, n_shown = 0.0, 0
    for number, stamp, packet, after_loss in demuxer:
        if stamp is None or any(packet.has_sidedata(kind) for kind in STATE_KINDS):
            break
        placed, packet.pts = Placed(stamp - origin, number, packet), number
        if key and placed.time > key.time and not after_loss:
            yield from done
            chunk.stop = key.time
            if chunk.packets and chunk.packets[-1] is key:
                chunk.packets.pop()
            done, chunk, key = [chunk], Chunk(key.time, n_shown - 1, packets=[key]), None
        if done and placed.time < chunk.start:
            chunk = Chunk(done.pop().start, is_sound=False)
        is_shown = not packet.is_discard
        if after_loss or (number == 0 and not packet.is_keyframe):
            chunk.give_up()
            key = None
        elif packet.is_keyframe and is_shown and placed.time > latest + INSTANT and chunk.is_full():
            key = placed
        chunk.add(placed)
        if is_shown:
            latest, n_shown = max(latest, placed.time), n_shown + (placed.time > -INSTANT)
    else:
        if not (demuxer.lost or demuxer.cut_short):
            yield from (*done, chunk)
            return
    yield from (*done, Chunk(chunk.start, is_sound=False))
