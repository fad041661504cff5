"""Notice lost data in an MPEG transport stream, where FFmpeg passes over it in silence."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_SYNC = 0x47
_LAYOUTS = ((188, 0), (192, 4), (204, 0))  # A packet's size, and the place of its sync byte.
_MAX_BYTES = 8 << 20  # Read for one check: more than any two frames take.


class TransportCheck:
    """Follows the frames of one stream, and looks at the file's bytes where time jumps ahead.

    A jump alone is no loss, since the rate may vary. Nor is a break in the packet counter alone,
    since that is how two recordings joined end to end look.
    """

    def __init__(self, path: Path, stream_id: int) -> None:
        self._path, self._id = path, stream_id
        self._layout = _LAYOUTS[0]
        self._position: int | None = None
        self._due: int | None = None

    def lost_before(self, position: int | None, dts: int | None, duration: int | None) -> bool:
        """Take the next frame, and say whether data is missing since the one before."""
        late = dts is not None and self._due is not None and dts - self._due > (duration or 0) / 2
        self._due = dts + duration if dts is not None and duration else None
        if position is None:
            return False
        previous, self._position = self._position, position
        if previous is not None:
            return late and not self._is_one_frame(previous, position, 1)
        syncs = [self._headers(position, position + 4096, way)[:, 0] == _SYNC for way in _LAYOUTS]
        self._layout = _LAYOUTS[int(np.argmax([found.sum() for found in syncs]))]
        # A recording may start in the middle of a packet.
        return not self._is_one_frame(position % self._layout[0], position, 0)

    def lost_at_end(self) -> bool:
        """Whether anything but the whole last frame follows that frame's start."""
        start, end = self._position or 0, self._path.stat().st_size
        return (end - start) % self._layout[0] != 0 or not self._is_one_frame(start, end, 0)

    def _is_one_frame(self, start: int, stop: int, beyond: int) -> bool:
        """Whether the packets in a range, and `beyond` more, are whole and start no other frame."""
        headers = self._headers(start, stop + beyond * self._layout[0], self._layout)
        ours = headers[((headers[:, 1] & 0x1F) << 8 | headers[:, 2]) == self._id]
        counters = ours[ours[:, 3] & 0x10 > 0, 3] & 0xF  # Of those with a payload.
        return bool(
            (headers[:, 0] == _SYNC).all()
            and (np.diff(counters) % 16 <= 1).all()
            and np.count_nonzero(ours[:, 1] & 0x40) <= 1 + beyond
        )

    def _headers(self, start: int, stop: int, layout: tuple[int, int]) -> NDArray[np.int64]:
        size, at = layout
        count = min(max(stop - start, 0), _MAX_BYTES)
        data = np.fromfile(self._path, np.uint8, count, offset=start)
        return data[: len(data) // size * size].reshape(-1, size)[:, at : at + 4].astype(np.int64)
