"""CPU time and peak memory of a call or a whole process, and tables of them."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from reelcut.threads import one_core


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cpu_seconds(call: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of `repeats` calls on one core. Two or more leave compiling out."""
    best = float("inf")
    with one_core():
        for _ in range(repeats):
            start = time.process_time()
            call()
            best = min(best, time.process_time() - start)
    return best


def process_cost(*command: object, env: dict[str, str] | None = None) -> Cost:
    """CPU time and peak resident memory of a command, on Linux.

    A child's peak starts from its parent's, so call this before loading anything large.
    """
    process = subprocess.Popen(
        [str(word) for word in command],
        stdout=subprocess.DEVNULL,
        env={**os.environ, **(env or {})},
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
