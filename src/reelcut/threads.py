"""Keep a call on one core."""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController
lazy import cv2


class _SharedLimits:
    """BLAS and OpenCV have one setting for all threads, so the last call out restores them."""

    def __init__(self) -> None:
        self._lock, self._n_calls, self._restore = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_calls:
                self._restore.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)
            for library in _pools("blas").lib_controllers:
                if (count := library.num_threads) != 1:
                    self._restore.callback(library.set_num_threads, count)
                    library.set_num_threads(1)
            self._n_calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_calls -= 1
            if not self._n_calls:
                self._restore.close()


_SHARED = _SharedLimits()


@contextmanager
def one_core() -> Iterator[None]:
    """Limit BLAS, OpenMP and OpenCV to one thread, then restore the caller's settings.

    Only libraries that are already loaded are limited, so enter it again after a late import.
    A generator must leave it before each `yield`. Calls from several threads may overlap.
    """
    # OpenMP has a setting for each thread. Its block is the outer one because threadpoolctl lets
    # one thread at a time set OpenBLAS, and hands that right back as a block ends.
    with _pools("openmp").limit(limits=1), _SHARED:
        yield


def _pools(kind: str) -> ThreadpoolController:
    return _loaded(len(sys.modules)).select(user_api=kind)


@functools.lru_cache(maxsize=1)
def _loaded(n_modules: int) -> ThreadpoolController:
    """Finding the loaded libraries takes milliseconds, so look again only after an import."""
    return ThreadpoolController()
