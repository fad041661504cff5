"""Keep a call on one core."""

import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController


@contextmanager
def one_core() -> Iterator[None]:
    """Limit BLAS, OpenMP and OpenCV to one thread, then restore the caller's settings.

    Only libraries that are already loaded are limited, so enter it again after a late import.
    A generator must leave it before each `yield`.
    """
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _pools(len(sys.modules)).limit(limits=1):
            yield
    finally:
        cv2.setNumThreads(before)


@functools.lru_cache(maxsize=1)
def _pools(n_modules: int) -> ThreadpoolController:
    """Finding the loaded libraries takes milliseconds, so look again only after an import."""
    return ThreadpoolController()
