"""Where a batch runs: in this machine's processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager

from reelcut.cli.messages import explain
from reelcut.cli.task import Outcome, Task, attempt
from reelcut.errors import ReelcutError, import_extra

_CONNECT_SECONDS = 10


def outcomes_of(tasks: Sequence[Task], jobs: int, scheduler: str | None) -> Generator[Outcome]:
    """Yield each task's outcome as it ends. With one job, the tasks run in this process."""
    if scheduler is None and min(jobs, len(tasks)) == 1:
        yield from map(attempt, tasks)
        return
    groups = [list(tasks)]
    while groups:
        group = groups.pop()
        with _cluster(scheduler) if scheduler else _processes(jobs) as executor:
            left = {executor.submit(attempt, task): task for task in group}
            for future in as_completed(left):
                error = future.exception()
                if error is None:
                    yield future.result()
                elif isinstance(error, BrokenExecutor) and len(group) > 1:
                    continue
                else:
                    yield Outcome(left[future].source, "failed", _failure(error))
                del left[future]
        # One death ends a whole pool. Running alone those that had begun shows whose it was.
        broken = list(left.values())
        groups += filter(None, [broken[jobs:], *([task] for task in broken[:jobs])])


def _failure(error: BaseException) -> str:
    if isinstance(error, BrokenExecutor):
        return "its process was killed, perhaps for lack of memory"
    return f"the cluster failed: {explain(error)}"


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _serve_parent) as pool:
        try:
            yield pool
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    """Dask hands a lost worker's task to another."""
    distributed = import_extra("distributed", extra="cluster", purpose="--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReelcutError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
