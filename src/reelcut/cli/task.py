"""One input's work, in a form that can be sent to another process."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from reelcut.cli.messages import explain
from reelcut.errors import ReelcutError


class Output(NamedTuple):
    kind: str
    path: str


class Outcome(NamedTuple):
    source: str
    status: Literal["done", "skipped", "failed"]
    message: str


@dataclass(frozen=True)
class Task:
    """`work(task)` segments `source` with `options`, writes `outputs` and returns what to print."""

    work: Callable[["Task"], str]
    source: str
    outputs: list[Output]
    options: dict[str, Any]
    force: bool
    draft_prefix: str = ""
    fingerprint: str | None = None

    def record(self, kind: str | None = None) -> dict[str, Any] | None:
        """What an output of a batch remembers, as it will read back from JSON."""
        if self.fingerprint is None:
            return None
        options = {**self.options, **({"copy": True} if kind == "split_copy" else {})}
        given = {name: value for name, value in options.items() if value is not None}
        return {"input": self.fingerprint, "options": json.loads(json.dumps(given, default=asdict))}


def attempt(task: Task) -> Outcome:
    """Do what is left of a task in a batch. No failure stops the other tasks."""
    from reelcut.export.files import DRAFT_PREFIX

    usual = DRAFT_PREFIX.set(task.draft_prefix)
    try:
        task = replace(task, fingerprint=_fingerprint(Path(task.source)))
        left = [output for output in task.outputs if task.force or not _is_done(task, output)]
        if not left:
            return Outcome(task.source, "skipped", "")
        task.work(replace(task, outputs=left))
    except Exception as error:
        return Outcome(task.source, "failed", explain(error))
    finally:
        DRAFT_PREFIX.reset(usual)
    return Outcome(task.source, "done", "")


def _is_done(task: Task, output: Output) -> bool:
    from reelcut.export.records import read_record

    found = read_record(output.path)
    if found is not None and found != task.record(output.kind):
        cause = (
            "with other options" if found.get("input") == task.fingerprint else "from other data"
        )
        raise ReelcutError(f"{output.path} was made {cause}; pass --force to replace it")
    return found is not None


def _fingerprint(path: Path) -> str:
    """SHA-256 of a file, or of the names and digests of a folder's photos."""
    if path.is_dir():
        from reelcut.sources.photos import photo_files

        listing = [os.fsencode(f"{file.name} {_fingerprint(file)}") for file in photo_files(path)]
        return hashlib.sha256(b"\0".join(listing)).hexdigest()
    if not path.is_file():
        return ""  # Opening it will say what is wrong.
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
