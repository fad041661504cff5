"""The parts of the JSON result that describe its source."""

from fractions import Fraction
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from reelcut.sources.timeline import Kind, Timeline


def source_fields(timeline: Timeline) -> dict[str, Any]:
    """All of a timeline but its length and its values for each frame."""
    return {
        "kind": timeline.kind,
        "path": timeline.path and str(timeline.path.absolute()),
        "first_frame": timeline.first_frame,
        "rate": timeline.rate and str(timeline.rate),
        "size": timeline.size,
        "crop": timeline.crop,
        "timecode": timeline.timecode,
        "audio_channels": timeline.audio_channels,
        "delay": timeline.delay,
        "damage": timeline.damage,
        "damaged": timeline.damaged,
        "columns": timeline.columns,
        "time_column": timeline.time_column,
        "n_missing": timeline.n_missing,
        "skipped_lines": timeline.skipped_lines,
        "entries": None if timeline.entries is None else timeline.entries.tolist(),
    }


def stored_timeline(content: dict[str, Any]) -> Timeline:
    """The timeline in a file's content. A bad value raises one of Python's own errors."""
    source, frames = content["source"], content["frames"]
    counts = [content["n_frames"], source["first_frame"], source["n_missing"]]
    n_frames, first_frame, n_missing = _integers("n_frames, first_frame and n_missing", counts)
    times, rate, entries = frames["times"], source["rate"], source["entries"]
    if n_frames == 0:
        raise ValueError("it has no frames")
    if times is not None:
        times = numbers("times", times, n_frames + 1, np.float64)
        if (np.diff(times) < 0).any():
            raise ValueError("times must not fall")
    if rate is not None and (rate := Fraction(rate)) <= 0:
        raise ValueError("rate must be above 0")
    if source["kind"] not in get_args(Kind):
        raise ValueError(f"kind must be one of {', '.join(get_args(Kind))}")
    return Timeline(
        n_frames=n_frames,
        kind=source["kind"],
        path=None if source["path"] is None else Path(source["path"]),
        first_frame=first_frame,
        times=times,
        rate=rate,
        size=_integers("size", source["size"], 2),
        names=_texts("names", frames["names"], n_frames),
        captured=_texts("captured", frames["captured"], n_frames),
        entries=None if entries is None else numbers("entries", entries, len(entries), np.int64),
        crop=_integers("crop", source["crop"], 4),
        timecode=_text(source["timecode"]),
        audio_channels=_integers("audio_channels", source["audio_channels"]),
        delay=float(source["delay"]),
        damage=_text(source["damage"]),
        damaged=tuple((float(start), float(end)) for start, end in source["damaged"]),
        columns=_texts("columns", source["columns"], len(source["columns"] or ())),
        time_column=_text(source["time_column"]),
        n_missing=n_missing,
        skipped_lines=_integers("skipped_lines", source["skipped_lines"]),
    )


def numbers(name: str, values: Any, length: int, dtype: type[np.generic]) -> NDArray[Any]:
    """A list as an array, if it has this length and type."""
    found = np.asarray(values)
    fits = found.size == 0 or np.can_cast(found.dtype, dtype, "same_kind")
    if not fits or found.shape != (length,) or not ((found >= 0) & np.isfinite(found)).all():
        raise ValueError(f"{name} must be {length} numbers, none below 0")
    return found.astype(dtype)


def _integers(name: str, values: Any, length: int | None = None) -> Any:
    if values is None:
        return None
    return tuple(numbers(name, values, length or len(values), np.int64).tolist())


def _texts(name: str, values: Any, length: int) -> tuple[str, ...] | None:
    if values is None:
        return None
    if len(values) != length or not all(isinstance(value, str) for value in values):
        raise ValueError(f"{name} must be {length} texts")
    return tuple(values)


def _text(value: object) -> str | None:
    return None if value is None else str(value)
