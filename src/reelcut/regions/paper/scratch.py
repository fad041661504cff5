"""Arrays that wait in memory while there is room, and in a scratch file after that."""

import pickle
import shutil
import tempfile
from collections.abc import Hashable
from contextlib import ExitStack
from functools import cached_property
from typing import IO, Any, NamedTuple

import numpy as np

from reelcut.errors import ReelcutError

ROOM = 450_000_000  # Bytes in memory.


def free_scratch_bytes() -> int:
    """The room on the disk where the file would go."""
    return shutil.disk_usage(tempfile.gettempdir()).free


class _Filed(NamedTuple):
    outline: bytes
    """The value as a pickle without its arrays' contents."""
    offset: int
    sizes: list[int]


class Scratch(ExitStack):
    """A mapping to arrays or tuples of them. A key's new value must not be larger than its first.

    The file has no name, or on Windows is marked for deletion, so it goes however the run ends.
    """

    def __init__(self) -> None:
        super().__init__()
        self._held: dict[Hashable, Any] = {}
        self._filed: dict[Hashable, _Filed] = {}
        self._room, self._end = ROOM, 0
        self.callback(self._held.clear)

    @cached_property
    def _file(self) -> IO[bytes]:
        return self.enter_context(tempfile.TemporaryFile(buffering=0, prefix="reelcut-"))

    def __setitem__(self, key: Hashable, value: object) -> None:
        buffers: list[pickle.PickleBuffer] = []
        outline = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        sizes = [buffer.raw().nbytes for buffer in buffers]
        if key in self._held or (key not in self._filed and sum(sizes) <= self._room):
            self._room -= 0 if key in self._held else sum(sizes)
            self._held[key] = value
            return
        offset = self._filed[key].offset if key in self._filed else self._end
        self._filed[key], self._end = (
            _Filed(outline, offset, sizes),
            max(self._end, offset + sum(sizes)),
        )
        try:
            self._file.seek(offset)
            for buffer in buffers:
                np.frombuffer(buffer.raw(), np.uint8).tofile(self._file)
        except OSError as error:
            raise ReelcutError(
                f"cannot write a scratch file in {tempfile.gettempdir()} ({error}); "
                "free some space, or name another folder in TMPDIR"
            ) from error

    def __getitem__(self, key: Hashable) -> Any:
        """The value itself or a copy, so set it again after changing it."""
        if key in self._held:
            return self._held[key]
        outline, offset, sizes = self._filed[key]
        self._file.seek(offset)
        return pickle.loads(
            outline, buffers=[np.fromfile(self._file, np.uint8, n).data for n in sizes]
        )
