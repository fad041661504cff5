"""Read boundaries from reelcut's own files, and from lists as people type them."""

import codecs
import contextlib
import csv
import io
import json
import re
from pathlib import Path
from typing import NamedTuple

from reelcut.errors import ReelcutError
from reelcut.metrics.boundaries import Boundaries, sorted_frames

MAX_BYTES = 2**30  # A week of video, saved as JSON, is smaller.

_SEPARATORS = re.compile(r"""[\s,;\[\]()"']+""")
_TITLE = re.compile(r'\A\s*"?[^\W\d][\w ]*?"?[ \t]*(?:[:=]|\n)')  # Such as "cuts:".
_FORMATS = "JSON, CSV, a text file of frame numbers, .npy, TIFF or a folder of PNGs"


class Cuts(NamedTuple):
    """A file's boundaries, and its number of frames if it says."""

    path: Path
    frames: list[int]
    n_frames: int | None = None

    def inside(self, n_frames: int | None) -> list[int]:
        """The boundaries without the two ends, which lists of starts or of ends include."""
        if n_frames and self.frames and self.frames[-1] > n_frames:
            raise ReelcutError(
                f"{self.path} has a boundary at frame {self.frames[-1]}, but the events cover "
                f"only {n_frames} frames; score results of the same frames"
            )
        return [frame for frame in self.frames if frame not in (0, n_frames)]


def read_cuts(path: Path) -> Cuts:
    """Read JSON, a table with a `start` column, or frame numbers with any usual separator."""
    text = _read_text(path)
    if path.suffix.lower() == ".json":
        return _from_json(text, path)
    lines = [line.partition("#")[0] for line in text.split("\n")]
    heading = next((line for line in lines if line.strip()), "")
    if "start" in _SEPARATORS.split(heading.lower()):
        return _from_table(text[text.index(heading) :], path)
    body = _TITLE.sub(lambda title: "\n" * title[0].count("\n"), "\n".join(lines))
    frames = [
        _frame_number(word, path, number)
        for number, line in enumerate(body.split("\n"), 1)
        for word in _SEPARATORS.split(line)
        if word
    ]
    if not frames and _TITLE.match(f"{heading}\n"):
        raise ReelcutError(f"{path} has no frame numbers; for no boundaries, leave it empty")
    return listed_cuts(frames, path)


def listed_cuts(frames: Boundaries, path: Path) -> Cuts:
    """Check a bare list of boundaries."""
    ordered = sorted_frames(frames, f"the boundaries in {path}")
    if len(ordered) > 3 * len(set(ordered)):
        raise ReelcutError(
            f"{path} is mostly repeats, like a label for each frame; "
            "list the first frame of each event instead"
        )
    return Cuts(path, ordered)


def _read_text(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(1 << 16)
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # As PowerShell writes.
    if (b"\0" in head and not is_wide) or path.stat().st_size > MAX_BYTES:
        raise ReelcutError(f"cannot score {path}; give {_FORMATS}")
    return path.read_text("utf-16" if is_wide else "utf-8-sig", errors="replace")


def _from_json(text: str, path: Path) -> Cuts:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReelcutError(f"{path} is not JSON, or is cut short ({error})") from error
    if not isinstance(content, dict):
        return listed_cuts(content, path)
    if {"format_version", "source"} <= content.keys():
        from reelcut.export.events.json_file import load_events

        events = load_events(path)
        return Cuts(path, events.boundaries.tolist(), events.n_frames)
    if "boundaries" not in content:
        raise ReelcutError(f'{path} has no "boundaries"; list the first frame of each event there')
    n_frames = content.get("n_frames")
    cuts = listed_cuts(content["boundaries"], path)
    return cuts._replace(n_frames=n_frames) if isinstance(n_frames, int) else cuts


def _from_table(text: str, path: Path) -> Cuts:
    heading = text.partition("\n")[0]
    delimiter = next((mark for mark in "\t;, " if mark in heading), ",")
    rows = csv.DictReader(io.StringIO(text), delimiter=delimiter, restval="", skipinitialspace=True)
    starts, ends = [], []
    try:
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
        if "start" not in rows.fieldnames:
            raise ReelcutError(f'{path} needs a column headed just "start", of frame numbers')
        for row in rows:
            if any(row.values()):
                starts.append(_frame_number(row["start"], path, rows.line_num))
                if "event" in row and "key_frame" in row and "end" in row:
                    ends.append(_frame_number(row["end"], path, rows.line_num))
    except csv.Error as error:
        raise ReelcutError(
            f"{path} is not a sound table at line {rows.line_num}: {error}"
        ) from error
    # Only in reelcut's own tables is `end` known to be exclusive, and so the length.
    return Cuts(path, sorted(starts), max(ends, default=None))


def _frame_number(word: str, path: Path, line: int) -> int:
    with contextlib.suppress(ValueError):
        if (value := float(word)).is_integer() and 0 <= value < 2**53:
            return int(value)
    raise ReelcutError(
        f"{path}, line {line}: {word[:40]!r} is not a frame number; "
        "list the first frame of each event, counting from 0"
    )
