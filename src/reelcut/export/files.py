"""Outputs that appear whole or not at all, and never in place of an input."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from reelcut.errors import ReelcutError
from reelcut.export.records import (
    FOLDER_SIDECAR,
    TIFF_SUFFIXES,
    Record,
    StrPath,
    files_under,
    holds_record,
    own_files,
    sidecar_of,
    write_sidecar,
)

_PARTIAL_NOTE = "PARTIAL.txt"


@dataclass
class Draft:
    """An output that is being written, out of sight, on the disk where it will stay."""

    target: Path
    room: Path
    """A hidden folder for the draft and, later, for what it replaces."""
    force: bool
    record: Record | None
    damage: str | None = None
    """Set it to mark the output as partial."""

    @property
    def path(self) -> Path:
        """The file or folder to write to. It has the target's name."""
        return self.room / "new" / self.target.name


@dataclass
class _Batch:
    inputs: list[StrPath]
    cleanup: ExitStack
    targets: list[Path] = field(default_factory=list)
    finished: list[Draft] = field(default_factory=list)


_ROOM_PREFIX = ".reelcut-draft-"
DRAFT_PREFIX: ContextVar[str] = ContextVar("draft_prefix", default=_ROOM_PREFIX)
"""How drafts' folders are named. A batch extends it, to find those that killed workers leave."""
_BATCH: ContextVar[_Batch | None] = ContextVar("output_batch", default=None)


def check_outputs(
    paths: Iterable[StrPath],
    *,
    folders: Iterable[StrPath] = (),
    inputs: Iterable[StrPath | None] = (),
    force: bool = False,
) -> None:
    """Refuse, before any work, files (`paths`) and folders that cannot or must not be written."""
    outputs = [(path, False) for path in paths] + [(folder, True) for folder in folders]
    check_spared(inputs, [path for path, _ in outputs])
    targets: list[Path] = []
    for path, is_folder in outputs:
        with explained(path):
            target = _resolved(path)
            _check_apart(target, targets)
            _check_place(target, path, is_folder, force)
        targets.append(target)


def check_spared(inputs: Iterable[StrPath | None], outputs: Iterable[StrPath]) -> None:
    """Refuse an output that would replace an input, or a folder that holds one, or join one."""
    albums: dict[object, Path] = {}
    held: dict[object, Path] = {}
    for source in (Path(source) for source in inputs if source is not None):
        read = [source]
        if source.is_dir():
            albums[_identity(source)] = source
            with os.scandir(source) as entries:
                read += [Path(entry) for entry in entries if entry.is_symlink()]
        places = {place for file in map(_resolved, read) for place in (file, *file.parents)}
        held.update(dict.fromkeys(filter(None, map(_identity, places)), source))
    for path in outputs:
        target = _resolved(path)
        if target.suffix.lower() in TIFF_SUFFIXES and (
            album := albums.get(_identity(target.parent))
        ):
            raise ReelcutError(
                f"{path} would count as one of the input photos; save it outside {album}"
            )
        if (identity := _identity(target)) in held:
            raise ReelcutError(
                f"{path} is or holds the input {held[identity]}, which is never overwritten; "
                "choose another name"
            )


@contextmanager
def together(inputs: Iterable[StrPath] = ()) -> Iterator[None]:
    """Hold back every output saved inside, so that all appear at the end or none does.

    None of them may replace one of `inputs`. A nested block joins the outer one.
    """
    with _batch() as batch:
        batch.inputs += inputs
        yield


@contextmanager
def drafting(
    path: StrPath,
    *,
    source: StrPath | None,
    force: bool,
    record: Record | None = None,
    damage: str | None = None,
    folder: bool = False,
) -> Iterator[Draft]:
    """Write one output. It takes its place when the outermost block ends without an error."""
    with _batch() as batch, explained(path):
        files, folders = ([], [path]) if folder else ([path], [])
        check_outputs(files, folders=folders, inputs=[source, *batch.inputs], force=force)
        target = _resolved(path)
        _check_apart(target, batch.targets)
        batch.targets.append(target)
        # Not `mkdtemp`: on Windows, what is made inside would keep its owner-only rights.
        room = _nearest_folder(target) / f"{DRAFT_PREFIX.get()}{secrets.token_hex(8)}"
        batch.cleanup.callback(shutil.rmtree, room, ignore_errors=True)
        draft = Draft(target, room, force, record, damage)
        (draft.path if folder else draft.path.parent).mkdir(parents=True)
        yield draft
        if folder:
            if draft.damage:
                note = f"This result is partial: {draft.damage}\n"
                (draft.path / _PARTIAL_NOTE).write_text(note, "utf-8", "replace")
            write_sidecar(draft.path / FOLDER_SIDECAR, draft.path, record, draft.damage)
        elif (record is not None or draft.damage) and not holds_record(target):
            write_sidecar(sidecar_of(draft.path), draft.path, record, draft.damage)
        batch.finished.append(draft)


def free_disk_bytes(path: StrPath) -> int:
    """The room that is left on the disk where an output would go."""
    return shutil.disk_usage(_nearest_folder(_resolved(path))).free


@contextmanager
def _batch() -> Iterator[_Batch]:
    if (outer := _BATCH.get()) is not None:
        yield outer
        return
    with ExitStack() as cleanup:
        batch = _Batch([], cleanup)
        cleanup.callback(_BATCH.reset, _BATCH.set(batch))
        yield batch
        with ExitStack() as undo:
            for draft in batch.finished:
                with explained(draft.target):
                    _publish(draft, undo)
            undo.pop_all()


def _publish(draft: Draft, undo: ExitStack) -> None:
    """Put a draft in place by renames alone, and note in `undo` how to take each one back."""
    # Again, since another program may have taken the name while the draft was written.
    _check_place(draft.target, draft.target, draft.path.is_dir(), draft.force)
    old = draft.room / "old"
    if draft.path.is_dir() and draft.target.is_dir():
        for name in own_files(draft.target):
            _move(draft.target / name, old / name, undo)
            if "/" in name:
                _remove_if_empty((draft.target / name).parent)
        # The sidecar goes last: until it is there, the folder does not count as done.
        for name in sorted(files_under(draft.path), key=FOLDER_SIDECAR.__eq__):
            if os.path.lexists(draft.target / name):
                raise ReelcutError(
                    f"{draft.target / name} is in the way and reelcut did not write it; "
                    "move it or choose another folder"
                )
            _move(draft.path / name, draft.target / name, undo)
        return
    for file in (sidecar_of(draft.target), draft.target):
        if file.is_file():
            _move(file, old / file.name, undo)
    _move(draft.path, draft.target, undo)
    for sidecar in list(draft.path.parent.iterdir()):
        _move(sidecar, draft.target.with_name(sidecar.name), undo)


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    def back() -> None:
        if not os.path.lexists(source):
            source.parent.mkdir(parents=True, exist_ok=True)
            target.rename(source)

    for folder in reversed(list(takewhile(lambda folder: not folder.exists(), target.parents))):
        undo.callback(_remove_if_empty, folder)
        folder.mkdir(exist_ok=True)
    undo.callback(back)  # First, so that Ctrl-C cannot fall between a move and its undoing.
    source.rename(target)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _check_apart(target: Path, others: list[Path]) -> None:
    # Letter case is ignored, as the usual disks of macOS and Windows ignore it.
    if str(target).casefold() in (str(other).casefold() for other in others):
        raise ReelcutError(f"two outputs would be written to {target}; give each its own name")
    for other in others:
        if other in target.parents or target in other.parents:
            raise ReelcutError(
                f"the outputs {target} and {other} lie one inside the other; put them side by side"
            )


def _check_place(target: Path, shown: StrPath, is_folder: bool, force: bool) -> None:
    # Not `exists`, which says no to a name that is too long or in a closed folder.
    with suppress(FileNotFoundError, NotADirectoryError):
        if not (stat.S_ISDIR if is_folder else stat.S_ISREG)(target.stat().st_mode):
            kind = "folder" if is_folder else "regular file"
            raise ReelcutError(f"{shown} exists and is not a {kind}; choose another name")
        is_empty = is_folder and all(
            item.name.startswith(_ROOM_PREFIX) for item in target.iterdir()
        )
        if not (force or is_empty):
            raise ReelcutError(f"{shown} already exists; pass --force to replace it")
    if not os.access(home := _nearest_folder(target), os.W_OK | os.X_OK):
        raise ReelcutError(f"cannot write {shown}: {home} is read-only; choose another folder")


def _nearest_folder(target: Path) -> Path:
    nearest = next(place for place in (target, *target.parents) if place.exists())
    if nearest.is_dir():
        return nearest
    if nearest != target:
        raise ReelcutError(f"cannot write {target}: {nearest} is not a folder")
    return target.parent


def _resolved(path: StrPath) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _identity(path: Path) -> tuple[int, int] | None:
    """What two names of one file share, through links and on disks that ignore letter case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


@contextmanager
def explained(path: StrPath) -> Iterator[None]:
    """Turn a failure to write `path` into an error that says what to do."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        advice = "; free some space or choose another disk" if is_full else ""
        raise ReelcutError(f"cannot write {path}: {error.strerror or error}{advice}") from error
