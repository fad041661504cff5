"""Signs of loss that FFmpeg's demuxers pass over in silence."""

from pathlib import Path

import numpy as np

from reelcut.media.container import Packet

_TRANSPORT_PACKETS = (188, 0), (192, 4), (204, 0)  # A size, and the place of the sync byte.
_OGG_PAGE = 65_307  # The most bytes that a page can have (RFC 3533).
_UNSIZED_SEGMENT = bytes.fromhex("18538067 01ffffffffffffff")  # RFC 8794, 6.2.


def hides_frames(path: Path, stream_id: int, start: int, stop: int | None) -> bool:
    """Whether the bytes of one frame in MPEG-TS hold garbage, or the start of another."""
    data = np.memmap(path, np.uint8, "r")[start:stop]
    for size, at in _TRANSPORT_PACKETS:
        sync, high, low = data[len(data) % size :].reshape(-1, size)[:, at : at + 3].T
        if len(sync) and (sync == 0x47).all():
            starts = (high & 0x5F == 0x40 | stream_id >> 8) & (low == stream_id % 256)
            return int(starts.sum()) > 1
    return len(data) >= 188


def is_capture(path: Path) -> bool:
    """Whether a Matroska file was never closed, so that its length is only what was planned."""
    return _UNSIZED_SEGMENT in np.memmap(path, np.uint8, "r")[:100].tobytes()


def is_unfinished(path: Path, form: str, last: Packet) -> bool:
    """Whether a file of a format that records no length stops in the middle of something."""
    if form == "gif":  # The trailer, which a few bytes of padding may follow.
        return b"\0;" not in bytes(last)[-16:]
    if form == "ogg":
        tail = np.memmap(path, np.uint8, "r")[-_OGG_PAGE:].tobytes()
        return tail[tail.rfind(b"OggS\0") + 5 :][:1] < b"\4"  # The end-of-stream flag.
    left = path.stat().st_size - (last.pos or 0) - last.size
    return form in ("dv", "yuv4mpegpipe") and not 0 <= left <= len(b"FRAME\n")
