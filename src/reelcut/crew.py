"""Share a stream's work among threads, with the results and errors that one thread would give."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from reelcut.threads import one_core


class Task[Result]:
    """A call that is made once, by the first thread that needs its result.

    A failure is not kept. The next thread to ask makes the call again, and gets the error itself.
    """

    def __init__(self, call: Callable[[], Result]) -> None:
        self._call: Callable[[], Result] | None = call
        self._lock = threading.RLock()

    def __call__(self) -> Result:
        with self._lock:
            if self._call:
                self._result = self._call()
                self._call = None  # This frees the tasks that it needed.
            return self._result

    def attempt(self) -> bool:
        """Make the call, unless another thread is making it. Returns whether it is done."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            self()
        finally:
            self._lock.release()
        return True


class Crew:
    """The calling thread, and as many more as make `threads`. They stop as the block ends."""

    def __init__(self, threads: int) -> None:
        self.size = min(threads, os.cpu_count() or 1)  # More than the cores would only take memory.
        others = self.size - 1
        self._pool = ThreadPoolExecutor(others, "reelcut") if others else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def results[Result](self, tasks: Iterable[Task[Result]], ahead: int) -> Iterator[Result]:
        """In order. With other threads, up to `ahead` later tasks are under way.

        `tasks` is read by the calling thread alone, which takes on a task rather than wait.
        """
        waiting: deque[Task[Result]] = deque()
        for task in tasks:
            waiting.append(task)
            if self._pool:
                self._pool.submit(_help, task)
            if not self._pool or len(waiting) > ahead:
                yield _first(waiting)
        while waiting:
            yield _first(waiting)


def _help[Result](task: Task[Result]) -> None:
    with one_core():
        task.attempt()


def _first[Result](waiting: deque[Task[Result]]) -> Result:
    first = waiting.popleft()
    for later in waiting:
        if first.attempt():
            break
        later.attempt()
    return first()
