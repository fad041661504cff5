"""Signs of loss that show only once every packet is read, and that no demuxer reports."""

from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream

_DURATION_SLACK = 0.25  # Seconds by which a sound file's header and packets may disagree.
_OGG_PAGE = 65_307  # The most bytes that a page can have (RFC 3533).


class Extent:
    """How far the packets of a file reach."""

    def __init__(self, container: InputContainer, stream: VideoStream) -> None:
        self._container, self._stream = container, stream
        self._n_listed = len(stream.index_entries)
        self._end = 0.0  # Seconds, in any stream.
        self._last: av.Packet[Any] | None = None
        self._n_read = 0

    def add(self, packet: "av.Packet[Any]") -> None:
        """Take the next packet of any stream."""
        if packet.pts is not None:
            end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
            self._end = max(self._end, end)
        if packet.stream_index == self._stream.index:
            self._last = packet
            self._n_read += 1

    def falls_short(self, form: str) -> bool:
        """Whether a file of the demuxer `form` shows that it should have held more."""
        if (last := self._last) is None:
            return False
        path = Path(self._container.name)
        size = path.stat().st_size
        with path.open("rb") as file:
            head = file.read(8)
            file.seek(max(size - _OGG_PAGE, 0))
            tail = file.read()
        match form:
            case "flv" | "asf" | "mxf":
                declared = (self._container.duration or 0) / av.time_base
                return declared - self._end > _DURATION_SLACK
            case "avi":  # The first chunk's length. A file that was written to a pipe says 2³² - 1.
                length = int.from_bytes(head[4:], "little") + 8
                # A wrong count alone is no sign, but with an index that does not fit, it is.
                lost = self._n_listed < self._n_read and (last.dts or 0) + 1 < self._stream.frames
                return size < length < 2**32 - 1 or (size == length and lost)
            case "gif":  # The trailer, which a few bytes of padding may follow.
                return b"\0;" not in tail[-16:]
            case "ogg":
                page = tail[tail.rfind(b"OggS\0") :]
                return len(page) < 27 or not page[5] & 4  # The end-of-stream flag.
            case "dv":
                return size % last.size != 0
            case "yuv4mpegpipe":
                return size - (last.pos or 0) > last.size + len(b"FRAME\n")
        return False
