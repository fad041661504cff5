"""Decode packets, noticing the frames that the decoder breaks or drops."""

import math
from collections.abc import Iterable, Iterator

import av
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from reelcut.media.container import Loss, Packet

# In these, each packet holds one frame, and the decoder drops a broken one without an error.
_ONE_FRAME_A_PACKET = {"h264", "hevc", "mjpeg"}
_MAX_DELAY = 34  # Packets. H.264 and HEVC hold back at most 16 frames, of two fields each.

MISSING = Loss("a frame is missing")


def sound_frames(
    stream: VideoStream, packets: Iterable["Packet | Loss"], *, complete: bool
) -> Iterator[VideoFrame | Loss]:
    """Yield frames in display order. Nothing after the first `Loss` is to be trusted.

    `complete` says that no frame is skipped on purpose once decoding has begun.
    """
    ledger, loss = _Ledger(complete and stream.codec_context.name in _ONE_FRAME_A_PACKET), None
    try:
        for packet in packets:
            if isinstance(packet, Loss):
                loss = packet
                break
            ledger.send(packet)
            yield from map(ledger.receive, stream.decode(packet))
            if ledger.is_owed(_MAX_DELAY):
                break
        yield from map(ledger.receive, stream.decode(None))
    except av.FFmpegError:
        loss = loss or Loss("a frame cannot be decoded")
    if loss or ledger.is_owed(0):
        yield loss or MISSING


class _Ledger:
    """The packets whose frames are yet to come out."""

    def __init__(self, counting: bool) -> None:
        self._counting = counting
        self._owed: dict[int, int] = {}  # From a packet's stamp to its number, oldest first.
        self._sent = 0
        self._entry = -math.inf

    def send(self, packet: Packet) -> None:
        self._sent += 1
        if packet.pts is None:
            return
        if packet.is_keyframe:
            self._entry = packet.pts
        # Frames shown before their key frame may lean on some that an editor cut away.
        if packet.pts >= self._entry and not packet.is_discard:
            self._owed[packet.pts] = self._sent

    def receive(self, frame: VideoFrame) -> VideoFrame | Loss:
        if frame.interlaced_frame:  # Each field may have had a packet.
            self._counting = False
        if frame.pts is not None:
            self._owed.pop(frame.pts, None)
        return Loss("a frame is incomplete") if frame.is_corrupt else frame

    def is_owed(self, delay: int) -> bool:
        """Whether a packet sent at least `delay` packets ago has given no frame."""
        if not self._counting:
            self._owed.clear()
        return self._sent - next(iter(self._owed.values()), math.inf) >= delay
