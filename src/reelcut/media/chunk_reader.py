"""Decode one chunk, and pass over the frames that lie between two calm ones."""

from bisect import bisect_left, insort
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import av
from av.video.codeccontext import VideoCodecContext

from reelcut.media.chunks import Chunk
from reelcut.media.clock import INSTANT
from reelcut.media.display import Display
from reelcut.media.glimpses import Skim
from reelcut.media.h264 import END_OF_SEQUENCE

_TIME = attrgetter("time")


class Seen[View](NamedTuple):
    """A frame that was looked at."""

    time: float
    number: int
    view: View
    is_key: bool


class ChunkReader[View]:
    """Serves one thread at a time. Only frames with a seen one on each side in `span` go unseen."""

    def __init__(
        self,
        codec: VideoCodecContext,
        display: Display,
        skim: Skim[View],
        span: tuple[float, float],
    ) -> None:
        self._codec, self._display, self._skim, self._span = codec, display, skim, span

    def read(self, chunk: Chunk, spare: set[int] | None) -> list[Seen[View]] | None:
        """The seen frames in order, or None if the decoder gives anything but the chunk's frames.

        `spare` are the H.264 packets that need no decoding if unseen. With None, all are seen.
        """
        shown = chunk.shown()
        if not shown or abs(shown[0].time - chunk.start) > INSTANT:
            return None
        try:
            seen, unseen = self._decode(chunk, spare)
        except av.FFmpegError, _UnusualError:
            return None
        known = unseen.union(each.number for each in seen)
        return seen if known.issuperset(each.number for each in shown) else None

    def _decode(self, chunk: Chunk, spare: set[int] | None) -> tuple[list[Seen[View]], set[int]]:
        """A B-frame comes after the frames on both sides of it, so those can decide its fate."""
        codec, times = self._codec, {number: time for time, number, _ in chunk.packets}
        seen: list[Seen[View]] = []
        unseen: set[int] = set()

        def look_at(frames: list[av.VideoFrame]) -> None:
            for frame in frames:
                if frame.is_corrupt or (number := frame.pts) is None or number not in times:
                    raise _UnusualError
                if spare is None and seen and times[number] <= seen[-1].time:
                    raise _UnusualError
                if number not in unseen:
                    view = self._skim.look(partial(self._display.image, frame, rough=True))
                    insort(seen, Seen(times[number], number, view, frame.key_frame), key=_TIME)

        codec.flush_buffers()
        # Once something happens, all frames up to the next P-frame are seen.
        is_busy, calm_until = False, None
        for time, number, packet in chunk.packets:
            if spare is None:
                look_at(codec.decode(packet))
                continue
            place = bisect_left(seen, time, key=_TIME)
            is_busy &= place < len(seen)
            if not is_busy and self._is_narrow(seen, place):
                is_busy = seen[place] is not calm_until and not self._is_calm(seen, place)
                if not is_busy:
                    calm_until = seen[place]
                    unseen.add(number)
            if number not in unseen or number not in spare:
                frames = codec.decode(packet) + codec.decode(av.Packet(END_OF_SEQUENCE))
                if not frames and not packet.is_discard:  # A field, or a false key frame.
                    raise _UnusualError
                look_at(frames)
        look_at(codec.decode(None))
        return seen, unseen

    def _is_narrow(self, seen: list[Seen[View]], place: int) -> bool:
        """Whether the frames between those before and at `place` could go unseen."""
        if not 0 < place < len(seen):
            return False
        first, last = seen[place - 1].time, seen[place].time
        return self._span[0] <= first and last < min(first + self._skim.longest, self._span[1])

    def _is_calm(self, seen: list[Seen[View]], place: int) -> bool:
        places, step = [place - 1, place], seen[place].time - seen[place - 1].time
        while len(places) < 4 and places[0]:
            earlier = bisect_left(seen, seen[places[0]].time - step - INSTANT, key=_TIME)
            places.insert(0, min(earlier, places[0] - 1))
        return self._skim.is_calm([seen[each].view for each in places])


class _UnusualError(Exception):
    """A frame is broken, missing or out of order."""
