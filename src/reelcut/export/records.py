"""What an output remembers of the run that made it.

JSON and TIFF files hold their record. Any other file has a hidden sidecar beside it, and a folder
has one inside it, which also lists the files that reelcut wrote there.
"""

import json
import os
from pathlib import Path
from typing import Any

lazy import tifffile

Record = dict[str, Any]
"""Anything that JSON can hold: the input's fingerprint and the options."""
StrPath = str | os.PathLike[str]

TIFF_SUFFIXES = (".tif", ".tiff")
FOLDER_SIDECAR = ".reelcut.json"
# A JSON result has its record on its third line, far inside this many characters.
_JSON_HEAD = 1 << 20


def read_record(path: StrPath) -> Record | None:
    """The record that an output was saved with, or None if it has none or is not all there."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    try:
        record = _stored_record(target)
    except OSError, ValueError, LookupError, TypeError:
        return None
    return record if isinstance(record, dict) else None


def sidecar_of(file: Path) -> Path:
    """Where the record of a file with no room for one is kept."""
    return file.with_name(f".{file.name}.reelcut")


def holds_record(file: Path) -> bool:
    """Whether a file's format has room for a record."""
    return file.suffix.lower() in (".json", *TIFF_SUFFIXES)


def write_sidecar(sidecar: Path, output: Path, record: Record | None, damage: str | None) -> None:
    """Describe `output`, a finished file or folder, in the file `sidecar`."""
    content = {"files": files_under(output)} if output.is_dir() else {"size": output.stat().st_size}
    sidecar.write_text(json.dumps({"record": record, "damage": damage, **content}))


def files_under(folder: Path) -> list[str]:
    """Every file below a folder, relative to it. Links are listed and not followed."""
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                found += [f"{entry.name}/{name}" for name in files_under(Path(entry))]
            else:
                found.append(entry.name)
    return found


def own_files(folder: Path) -> set[str]:
    """The files below a folder that reelcut wrote. A sidecar cannot claim any outside it."""
    try:
        listed = json.loads((folder / FOLDER_SIDECAR).read_bytes())["files"]
        return {FOLDER_SIDECAR, *listed} & set(files_under(folder))
    except OSError, ValueError, LookupError, TypeError:
        return set()


def _stored_record(path: Path) -> object:
    if path.is_dir():
        sidecar = json.loads((path / FOLDER_SIDECAR).read_bytes())
        return sidecar["record"] if set(sidecar["files"]) <= set(files_under(path)) else None
    if not path.is_file():
        return None
    if not holds_record(path):
        sidecar = json.loads(sidecar_of(path).read_bytes())
        return sidecar["record"] if sidecar["size"] == path.stat().st_size else None
    if path.suffix.lower() in TIFF_SUFFIXES:
        with tifffile.TiffFile(path) as tiff:
            return json.loads(tiff.pages.first.description)["record"]
    with path.open(encoding="utf-8") as file:
        head = file.read(_JSON_HEAD)
    return json.JSONDecoder().raw_decode(head.partition('"record":')[2].lstrip())[0]
