"""How much more memory this process can take."""

import contextlib
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")
# A container's limit in version 2 and in version 1 of Linux control groups.
_LIMIT_FILES = ("memory.max", "memory/memory.limit_in_bytes")


def free_memory_bytes() -> int:
    """The machine's available memory, or what a container's limit leaves if that is less."""
    free = int(psutil.virtual_memory().available)
    for name in _LIMIT_FILES:
        with contextlib.suppress(OSError, ValueError):  # No such file, or the word "max".
            limit = int((CGROUP / name).read_text())
            free = min(free, limit - psutil.Process().memory_info().rss)
    return max(free, 0)
