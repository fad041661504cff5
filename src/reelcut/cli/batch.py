"""Run a command on one input, or on many into one folder."""

import hashlib
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from reelcut.cli.messages import complain
from reelcut.cli.task import Job, Output, Task
from reelcut.cli.workers import outcomes_of
from reelcut.export.files import DRAFT_PREFIX, check_spared
from reelcut.progress import track


class Batch(NamedTuple):
    """The inputs, and where and how they are run."""

    inputs: Sequence[str]
    out_dir: str | None
    jobs: int
    scheduler: str | None
    force: bool


def run(job: Job, outputs: list[Output], batch: Batch) -> int:
    """Do `job` for each input, and return the exit status."""
    inputs, out_dir, jobs, scheduler, force = batch
    if out_dir is None:
        if len(inputs) > 1 or scheduler:
            raise click.UsageError("several inputs, or --scheduler, need --out-dir")
        click.echo(Task(job, inputs[0], outputs, force).run())
        return 0
    sources = list(dict.fromkeys(Path(os.path.abspath(source)) for source in inputs))  # noqa: PTH100
    folder, prefix = Path(out_dir).absolute(), f"{DRAFT_PREFIX.get()}{secrets.token_hex(4)}-"
    tasks = [
        Task(job, str(source), _placed(outputs, folder, name), force, prefix)
        for source, name in zip(sources, distinct_names(sources), strict=True)
    ]
    check_spared(sources, [path for task in tasks for _, path in task.outputs])
    folder.mkdir(parents=True, exist_ok=True)
    outcomes = outcomes_of(tasks, jobs, scheduler)
    counts: Counter[str] = Counter()
    try:
        for source, status, message in track(outcomes, "inputs", len(tasks), "inputs"):
            counts[status] += 1
            if message:
                complain(message if source in message else f"{source}: {message}")
    finally:
        outcomes.close()
        # Ctrl-C kills workers before they can tidy up.
        for draft in (*folder.glob(f"{prefix}*"), *folder.glob(f"*/{prefix}*")):
            shutil.rmtree(draft, ignore_errors=True)
    click.echo(", ".join(f"{counts[status]} {status}" for status in ("done", "skipped", "failed")))
    return int(counts["failed"] > 0)


def distinct_names(sources: Sequence[Path]) -> list[str]:
    """Each input's name, with as many of its folders before it as tell it from the others."""
    names = [source.name for source in sources]
    for depth in range(2, max(len(source.parts) for source in sources) + 2):
        taken = Counter(name.casefold() for name in names)  # Some disks ignore letter case.
        for index, source in enumerate(sources):
            if taken[names[index].casefold()] == 1:
                continue
            if depth < len(source.parts):
                names[index] = "_".join(source.parts[-depth:])
            else:
                digest = hashlib.sha256(os.fsencode(source)).hexdigest()[:8]
                names[index] = f"{digest}_{source.name}"
    return names


def _placed(outputs: list[Output], folder: Path, name: str) -> list[Output]:
    for _, path in outputs:
        if len(Path(path).parts) != 1 or Path(path).is_absolute():
            raise click.UsageError(
                f"with --out-dir, name an output without a folder, unlike {path}"
            )
    return [Output(kind, f"{folder}{os.sep}{name}.{path.lstrip('.')}") for kind, path in outputs]
