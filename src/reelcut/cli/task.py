"""One input's work, in a form that can be sent to another process."""

import hashlib
import json
import os
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from reelcut.cli.messages import explain, plain_warnings
from reelcut.errors import ReelcutError
from reelcut.export.records import Record, read_record
lazy from reelcut.export.files import DRAFT_PREFIX
lazy from reelcut.sources.photos import photo_files

if TYPE_CHECKING:
    from reelcut.sources.selection import ReadOptions


class Output(NamedTuple):
    kind: str
    path: str


class Outcome(NamedTuple):
    source: str
    status: Literal["done", "skipped", "failed"]
    message: str


@dataclass(frozen=True, kw_only=True)
class Job(ABC):
    """A command's options. Batch records store them by name, and leave out those that are None.

    So a new option must default to None, or no output of an earlier release would count as done.
    """

    reading: "ReadOptions"
    detail: float

    @abstractmethod
    def run(self, task: "Task") -> str:
        """Write the task's outputs, and return what to print."""

    def options(self, kind: str | None = None) -> Record:
        """The options that shape an output of this kind."""
        options = asdict(self)
        options |= options.pop("reading")
        options.pop("threads", None)
        return {name: value for name, value in options.items() if value is not None}


@dataclass(frozen=True)
class Task:
    """A job, with one input and its outputs."""

    job: Job
    source: str
    outputs: list[Output]
    force: bool
    draft_prefix: str = ""
    fingerprint: str | None = None

    def run(self) -> str:
        """Write the outputs, and return what to print."""
        with plain_warnings():
            return self.job.run(self)

    def record(self, kind: str | None = None) -> Record | None:
        """What an output of a batch remembers, as it will read back from JSON."""
        if self.fingerprint is None:
            return None
        options = json.loads(json.dumps(self.job.options(kind)))
        return {"input": self.fingerprint, "options": options}


def attempt(task: Task) -> Outcome:
    """Do what is left of a task in a batch. No failure stops the other tasks."""
    usual = DRAFT_PREFIX.set(task.draft_prefix)
    try:
        task = replace(task, fingerprint=_fingerprint(Path(task.source)))
        left = [output for output in task.outputs if task.force or not _is_done(task, output)]
        if not left:
            return Outcome(task.source, "skipped", "")
        replace(task, outputs=left).run()
    except Exception as error:
        return Outcome(task.source, "failed", explain(error))
    finally:
        DRAFT_PREFIX.reset(usual)
    return Outcome(task.source, "done", "")


def _is_done(task: Task, output: Output) -> bool:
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
        listing = [os.fsencode(f"{file.name} {_fingerprint(file)}") for file in photo_files(path)]
        return hashlib.sha256(b"\0".join(listing)).hexdigest()
    if not path.is_file():
        return ""  # Opening it will say what is wrong.
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
