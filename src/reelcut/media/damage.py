"""Find the stretches of a video whose frames are lost or broken."""

import math

from reelcut.media.demuxing import Coded

# In these, each packet holds one frame, and the decoder may drop a broken one without an error.
ONE_FRAME_A_PACKET = {"h264", "hevc", "libdav1d", "mjpeg", "mpeg1video", "mpeg2video", "vp9"}
_MAX_DELAY = 34  # Packets. H.264 and HEVC hold back at most 16 frames, of two fields each.


class Ledger:
    """Matches the frames that come out of a decoder with the packets that went in.

    An error lives on in the frames that are predicted from it, so a stretch runs to the next
    intact key frame. Times are seconds from the first frame.
    """

    def __init__(self, codec: str) -> None:
        self._stretches: list[tuple[float, float]] = []
        self.counting = codec in ONE_FRAME_A_PACKET
        """Whether a packet that gives no frame is a loss."""
        self._stamps: dict[int, float | None] = {}
        self._owed: dict[int, float] = {}  # For each packet, a time no later than its frame's.
        self._key_stamp, self._newest = -math.inf, 0
        self._since, self._last_bad = math.inf, -1

    def send(self, coded: Coded, time: float) -> None:
        """Note a packet that goes in, and a time no later than its frame's."""
        self._stamps[coded.number] = stamp = coded.stamp
        self._newest = coded.number
        if coded.packet.is_keyframe and stamp is not None and self._key_stamp == -math.inf:
            self._key_stamp = stamp
        # Frames shown before the first key frame may lean on some that an editor cut away.
        if not coded.packet.is_discard and (stamp is None or stamp >= self._key_stamp):
            self._owed[coded.number] = time

    def receive(self, number: int) -> tuple[float | None, float]:
        """Note the frame of a packet. Return its stamp, and the time when the packet went in."""
        return self._stamps.pop(number, None), self._owed.pop(number, math.inf)

    def begin(self, number: int, first_key: float) -> None:
        """Note the first frame. Those that should have come before it spoil no later one."""
        own = self._stamps.get(number) or -math.inf
        for lost in [n for n in self._owed if n < first_key or (self._stamps[n] or own) < own]:
            del self._owed[lost]
            self._stretches = [(0.0, 0.0)]

    def forget(self) -> None:
        """Expect no frame of the packets so far."""
        self._owed.clear()

    def spoil(self, time: float, number: int = -1) -> None:
        """Mark frames as damaged from `time` to a key frame that comes after packet `number`."""
        self._since, self._last_bad = min(self._since, time), max(self._last_bad, number)

    def recover(self, time: float, number: float) -> None:
        """Note an intact key frame. Every packet before its own should have given a frame."""
        while self._owed and (oldest := next(iter(self._owed))) < number:
            due = self._owed.pop(oldest)
            if self.counting:
                self.spoil(min(due, time), oldest)
        if self._since <= time and self._last_bad < number:
            start, self._since = max(self._since, 0.0), math.inf
            if self._stretches and start <= self._stretches[-1][1]:
                start = min(start, self._stretches.pop()[0])
            self._stretches.append((round(start, 9), round(time, 9)))

    def close(self, time: float) -> list[tuple[float, float]]:
        """The stretches up to `time`. The decoder may still hold frames of the last few packets."""
        self.recover(time, self._newest - _MAX_DELAY)
        self.forget()
        self.recover(time, math.inf)
        return self._stretches
