"""A video's packets on one continuous clock, and what the container shows to be missing."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.format import Flags

from reelcut.media.clock import LONGEST_PAUSE, SHORTEST_JOIN, Joins
from reelcut.media.container import Packet, demux, format_of, main_video, open_container
from reelcut.media.losses import hides_frames, is_capture, is_unfinished

_SLACK = 0.25  # Seconds by which an intact file's header and packets may disagree.
# A file ends well before it should if it lacks this many seconds, or this share of its length.
_SHORT_SECONDS, _SHORT_SHARE = 1.0, 0.1
_BREAK_LAG = 2  # Packets. FFmpeg flags a break in MPEG-TS this far before the data that follows it.
_AVI_CHUNK_HEADER = 8  # Bytes between where AVI lists a packet and where its data starts.
_AVI_UNKNOWN_COUNT = 2**30  # What FFmpeg writes to a pipe.
_OVERLAID = {"apng", "gif"}  # Each frame is drawn on the last, whatever its packet says.


class Coded(NamedTuple):
    """A video packet. Its stamps carry on where the file's clock restarts."""

    number: int
    stamp: float | None
    """The second at which it is shown, if the file says."""
    packet: Packet
    after_loss: bool
    """Whether data is missing just before it."""


class Demuxer:
    """One pass over the packets of a file's main video stream."""

    def __init__(self, path: Path, container: InputContainer, lost: bool) -> None:
        self.path, self.container, self.stream = path, container, main_video(container, path)
        self.form, self.tick = format_of(container), float(self.stream.time_base or 0)
        flags = Flags(container.format.flags)
        self.has_stamps = Flags.no_timestamps not in flags
        self.may_restart = Flags.ts_discont in flags
        # AVI stores decoding times only, so only a decoder knows the order of reordered frames.
        reordered = self.form == "avi" and self.stream.codec_context.has_b_frames
        self.is_ordered = self.has_stamps and not reordered
        self.joins = Joins()
        self.lost = lost
        """Whether data is missing since the last packet."""
        self.missing = 0.0
        """The seconds that the index or header promises after the last packet."""
        self.cut_short = False
        """Whether the file itself ends well before that."""
        self._n_listed = len(self.stream.index_entries)
        self._position, self._skipped_ticks = 0, 0
        self._last_dts: int | None = None

    def __iter__(self) -> Iterator[Coded]:
        number, reach, break_ends, complaint, last = 0, 0.0, -1, "", None
        length = (self.container.duration or 0) / av.time_base
        index, overlaid = self.stream.index, self.stream.codec_context.name in _OVERLAID
        ticks = {each.index: float(each.time_base or 0) for each in self.container.streams}
        for packet in demux(self.container):
            if isinstance(packet, str):
                self.lost, complaint = True, packet
                continue
            if (pts := packet.pts) is not None:
                end = (pts + (packet.duration or 0)) * ticks.get(packet.stream_index, 0.0)
                reach = end if end > reach else reach
            broken_off = packet.is_corrupt and self.form != "mpegts"
            if packet.stream_index != index:
                continue
            if overlaid:
                packet.is_keyframe = number == 0
            if self.may_restart:
                self._join(packet, after_break=number == break_ends)
            elif self.form == "avi":
                self._stamp_from_index(packet)
            elif packet.is_discard:  # It may be hidden only because its stamp is wild.
                self.lost |= ((packet.pts or 0) - (packet.dts or 0)) * self.tick > max(length, 1)
            if packet.is_corrupt:
                self.lost |= broken_off or break_ends > number
                break_ends = number + _BREAK_LAG
            stamp = packet.pts * self.tick if self.is_ordered and packet.pts is not None else None
            lost, self.lost, self._last_dts = self.lost, False, packet.dts
            yield Coded(number, stamp, packet, lost)
            number, last = number + 1, packet
        missing, length = self._shortfall(number, reach, length)
        self.missing = max(missing, 0.0)
        self.lost |= break_ends >= number or missing > 0 or self._hides_frames(None)
        self.lost |= last is not None and (broken_off or is_unfinished(self.path, self.form, last))
        # A fragmented MP4 has no index of the whole. Matroska may also give up in a whole file.
        is_cut = {"mov": self.stream.frames > 0, "matroska": "prematurely" in complaint}
        well_before = missing > min(_SHORT_SECONDS, _SHORT_SHARE * length)
        self.cut_short = well_before and is_cut.get(self.form, True) and not is_capture(self.path)

    def _join(self, packet: Packet, *, after_break: bool) -> None:
        """Carry stamps over a restart. A break is a loss unless a key frame follows on time."""
        tick, ticks, position = self.tick, packet.duration or 0, packet.pos or self._position
        # A program stream has a steady rate and counts no packets, so any leap in it is a join.
        steady, late = self.form == "mpeg", False
        if packet.pts is not None and packet.dts is not None:
            lead = (packet.pts - packet.dts) * tick
            if not 0 <= lead < (SHORTEST_JOIN if steady else LONGEST_PAUSE):
                packet.pts = packet.dts + ticks  # It was damaged, or guessed across a join.
            fresh = packet.is_keyframe and (after_break or steady)
            times = packet.dts * tick, packet.pts * tick, ticks * tick
            outruns = lead > 0 and times[0] + self.joins.shift > self.joins.end
            late = self.joins.follow(position, *times, fresh=fresh) > ticks * tick / 2
            # Where frames are reordered, a pause reaches their own stamps before the decoding ones.
            self.lost |= late and outruns and not packet.is_keyframe and self.form == "mpegts"
        if after_break:
            self.lost |= late or not packet.is_keyframe
        elif late or self._position == 0:
            self.lost |= self._hides_frames(position)
        self._position, shift = position, round(self.joins.shift / tick)
        if packet.pts is not None:
            packet.pts += shift
        if packet.dts is not None:  # The next recording may decode further ahead than the last.
            packet.dts += shift
            if self._last_dts is not None and packet.dts <= self._last_dts:
                packet.dts = self._last_dts + 1

    def _hides_frames(self, stop: int | None) -> bool:
        is_transport = self.form == "mpegts"
        return is_transport and hides_frames(self.path, self.stream.id, self._position, stop)

    def _stamp_from_index(self, packet: Packet) -> None:
        """FFmpeg times AVI by counting packets, so it falls behind where some are lost."""
        entries, start = self.stream.index_entries, (packet.pos or 0) - _AVI_CHUNK_HEADER
        place = bisect_left(entries, start, hi=self._n_listed, key=lambda entry: entry.pos)
        dts = packet.dts or 0
        listed = place < self._n_listed and entries[place].pos == start
        if listed and entries[place].timestamp - dts > self._skipped_ticks:
            self._skipped_ticks, self.lost = entries[place].timestamp - dts, True
        packet.pts = packet.dts = dts + self._skipped_ticks

    def _shortfall(self, n_read: int, reach: float, length: float) -> tuple[float, float]:
        """The seconds that are missing at the end, and those that the file says it has."""
        stream, entries = self.stream, self.stream.index_entries
        match self.form:
            case "mov" if 0 < n_read < len(entries):
                return (entries[-1].timestamp - entries[n_read - 1].timestamp) * self.tick, length
            case "mov" if 0 < n_read < stream.frames:  # An edit list, or a table is broken.
                ticks = (stream.duration or 0) - entries[-1].timestamp + entries[0].timestamp
                return ticks * self.tick * (ticks * self.tick > _SLACK + length / n_read), length
            case "avi" if stream.frames < _AVI_UNKNOWN_COUNT:
                # A count alone may be wrong. FFmpeg shortens the duration of a file that is cut.
                cut = (stream.duration or 0) < stream.frames or self._n_listed < n_read
                ticks = stream.frames if cut else entries[-1].timestamp + 1 if entries else 0
                return (ticks - (self._last_dts or 0) - 1) * self.tick, ticks * self.tick
            case "flv" | "asf" | "mxf" if length - reach > _SLACK:
                return length - reach, length
            case "matroska" if self.lost:
                return length - reach, length
        return 0.0, length


@contextmanager
def open_video(path: Path) -> Iterator[Demuxer]:
    """Open a file for one pass over its video."""
    container, lost = open_container(path)
    with container:
        yield Demuxer(path, container, lost)
