"""Run a command on one input, or on many into one folder."""

import hashlib
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from reelcut.cli.messages import complain
from reelcut.cli.task import Output, Task
from reelcut.cli.workers import on_cluster, on_this_machine
from reelcut.errors import ReelcutError
from reelcut.progress import track


def run(
    work: Callable[[Task], str],
    outputs: list[Output],
    *,
    inputs: Sequence[str],
    out_dir: str | None,
    jobs: int,
    scheduler: str | None,
    force: bool,
    **options: Any,
) -> int:
    """Do `work` for each input, and return the exit status."""
    if out_dir is None:
        if len(inputs) > 1 or scheduler:
            raise click.UsageError("several inputs, or --scheduler, need --out-dir")
        click.echo(work(Task(work, inputs[0], outputs, options, force)))
        return 0
    from reelcut.export.files import DRAFT_PREFIX

    sources = list(dict.fromkeys(Path(os.path.abspath(source)) for source in inputs))  # noqa: PTH100
    folder, prefix = Path(out_dir).absolute(), f"{DRAFT_PREFIX.get()}{secrets.token_hex(4)}-"
    tasks = [
        Task(work, str(source), _placed(outputs, folder, name), options, force, prefix)
        for source, name in zip(sources, distinct_names(sources), strict=True)
    ]
    _check_spared(sources, tasks)
    folder.mkdir(parents=True, exist_ok=True)
    outcomes = on_cluster(tasks, scheduler) if scheduler else on_this_machine(tasks, jobs)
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


def _check_spared(sources: Sequence[Path], tasks: Sequence[Task]) -> None:
    """Refuse to write one input's output over another input."""
    real = [Path(os.path.realpath(source)) for source in sources]
    held = {place for source in real for place in (source, *source.parents)}
    for task in tasks:
        for _, path in task.outputs:
            if Path(os.path.realpath(path)) in held:
                raise ReelcutError(
                    f"{path} is an input, or holds one, and would be overwritten; "
                    "choose another --out-dir"
                )
