"""Read boundaries from reelcut's own files, and from lists as people type them."""

import contextlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from reelcut.errors import ReelcutError
from reelcut.metrics.boundaries import Boundaries, sorted_frames
from reelcut.sources.files import read_text
from reelcut.sources.text_tables import split_rows
lazy from reelcut.export.events.json_file import load_events

_MAX_BYTES = 2**30  # A week of video, saved as JSON, is smaller.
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


def read_cuts(path: Path, encoding: str | None = None) -> Cuts:
    """Read JSON, a table with a `start` column, or frame numbers with any usual separator."""
    if path.stat().st_size > _MAX_BYTES:
        raise ReelcutError(f"cannot score {path}; give {_FORMATS}")
    try:
        text = read_text(path, encoding)
    except ReelcutError as error:
        raise ReelcutError(f"cannot score: {error}; give {_FORMATS}") from None
    if path.suffix.lower() == ".json":
        return _from_json(text, path)
    whole = text.split("\n")
    lines = [line.partition("#")[0] for line in whole]
    heading = next((line for line in lines if line.strip()), "")
    if "start" in _SEPARATORS.split(heading.lower()):
        first = lines.index(heading)
        return _from_table([""] * first + whole[first:], heading, path)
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


def _from_json(text: str, path: Path) -> Cuts:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReelcutError(f"{path} is not JSON, or is cut short ({error})") from error
    if not isinstance(content, dict):
        return listed_cuts(content, path)
    if {"format_version", "source"} <= content.keys():
        events = load_events(path)
        return Cuts(path, events.boundaries.tolist(), events.n_frames)
    if "boundaries" not in content:
        raise ReelcutError(f'{path} has no "boundaries"; list the first frame of each event there')
    n_frames = content.get("n_frames")
    cuts = listed_cuts(content["boundaries"], path)
    return cuts._replace(n_frames=n_frames) if isinstance(n_frames, int) else cuts


def _from_table(lines: list[str], heading: str, path: Path) -> Cuts:
    """`lines` are blank down to the line of headings."""
    separator = next((mark for mark in "\t;, " if mark in heading), ",")
    (_, header), *rows = split_rows(path, lines, separator)
    names = [name.lower() for name in header]
    if "start" not in names:
        raise ReelcutError(f'{path} needs a column headed just "start", of frame numbers')

    def column(name: str) -> list[int]:
        at = names.index(name)
        return [_frame_number("".join(row[at : at + 1]), path, n) for n, row in rows if any(row)]

    # Only in reelcut's own tables is `end` known to be exclusive, and so the length.
    ends = column("end") if {"event", "key_frame", "end"} <= set(names) else []
    return Cuts(path, sorted(column("start")), max(ends, default=None))


def _frame_number(word: str, path: Path, line: int) -> int:
    with contextlib.suppress(ValueError):
        if (value := float(word)).is_integer() and 0 <= value < 2**53:
            return int(value)
    raise ReelcutError(
        f"{path}, line {line}: {word[:40]!r} is not a frame number; "
        "list the first frame of each event, counting from 0"
    )
