"""Keep a call on one core."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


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
        with threadpool_limits(limits=1):
            yield
    finally:
        cv2.setNumThreads(before)
