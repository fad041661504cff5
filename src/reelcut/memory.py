"""How much more memory this process can take, and how it gets it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np
import psutil

CGROUP = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
# The folder and file of a limit in versions 2 and 1 of control groups, by their controller's name.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def free_memory_bytes() -> int:
    """The machine's available memory, or less under a container's, Slurm's or systemd's limit."""
    free = int(psutil.virtual_memory().available)
    for file in _limit_files():
        with contextlib.suppress(OSError, ValueError):  # No such file, or the word "max".
            free = min(free, int(file.read_text()) - psutil.Process().memory_info().rss)
    return max(free, 0)


def reuse_freed_memory() -> None:
    """Have glibc keep the memory of freed arrays, and not fetch it from the system for each frame.

    It does so up to the size of the largest mapped block yet freed, if under 32 MB: see
    mallopt(3). This block is never touched, so it takes no memory.
    """
    np.empty(31 << 20, np.uint8)


def _limit_files() -> Iterator[Path]:
    """A limit on any group above this process's own binds it too."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, group = line.split(":", 2)
        own = PurePosixPath(group.lstrip("/"))
        for name in _LIMIT_FILES.keys() & controllers.split(","):
            for place in (own, *own.parents):
                yield CGROUP / controllers / place / _LIMIT_FILES[name]
