"""Signs of truncation in the formats whose demuxers stop in silence."""

from pathlib import Path
from typing import NamedTuple

_DURATION_SLACK = 0.25  # Seconds by which a sound file's header and packets may disagree.
_OGG_PAGE = 65_307  # The most bytes that a page can have (RFC 3533).


class Extent(NamedTuple):
    """How far reading got."""

    seconds_short: float
    """The duration in the header, less the end of the last packet of any stream."""
    last_position: int
    last_size: int
    """The place and size in bytes of the last video packet."""


def is_cut_short(form: str, path: Path, extent: Extent) -> bool:
    """Whether a file of the demuxer `form` shows that it should have gone on."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(8)
        file.seek(max(size - _OGG_PAGE, 0))
        tail = file.read()
    match form:
        case "flv" | "asf" | "mxf":
            return extent.seconds_short > _DURATION_SLACK
        case "avi":  # The first chunk's length. A file that was written to a pipe says 2³² - 1.
            return size < int.from_bytes(head[4:], "little") + 8 < 2**32 - 1
        case "gif":
            return b"\0;" not in tail[-16:]  # The trailer, which a few bytes of padding may follow.
        case "ogg":
            page = tail[tail.rfind(b"OggS\0") :]
            return len(page) < 27 or not page[5] & 4  # The end-of-stream flag.
        case "dv":
            return size % max(extent.last_size, 1) != 0
        case "yuv4mpegpipe":
            return size - extent.last_position > extent.last_size + len(b"FRAME\n")
    return False
