"""Where a batch runs: in this machine's processes, or on a Dask cluster."""

from collections.abc import Generator, Sequence

from reelcut.cli.task import Outcome, Task, attempt
from reelcut.errors import ReelcutError, import_extra

_CONNECT_SECONDS = 10
_KILLED = "its process was killed, perhaps for lack of memory"


def on_this_machine(tasks: Sequence[Task], jobs: int) -> Generator[Outcome, None, None]:
    """Yield each task's outcome as it ends."""
    from joblib import Parallel, delayed
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    left = {task.source: task for task in tasks}
    try:
        pool = Parallel(min(jobs, len(tasks)), batch_size=1, return_as="generator_unordered")
        for outcome in pool(map(delayed(attempt), tasks)):
            del left[outcome.source]
            yield outcome
    except TerminatedWorkerError:
        # One death ends the whole pool. Running the rest one by one shows whose it was.
        for task in left.values():
            try:
                yield from Parallel(2)([delayed(attempt)(task)])
            except TerminatedWorkerError:
                yield Outcome(task.source, "failed", _KILLED)


def on_cluster(tasks: Sequence[Task], address: str) -> Generator[Outcome, None, None]:
    """Yield each task's outcome as it ends. Dask hands a lost worker's task to another."""
    distributed = import_extra("distributed", extra="cluster", purpose="--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReelcutError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        sources = {client.submit(attempt, task, pure=False): task.source for task in tasks}
        for future in distributed.as_completed(sources, loop=client.loop):
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield Outcome(sources[future], "failed", _KILLED)
            except Exception as error:  # The scheduler is gone, or a worker lacks reelcut.
                yield Outcome(sources[future], "failed", f"the cluster failed: {error!r}")
