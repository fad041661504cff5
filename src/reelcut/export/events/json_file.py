"""The JSON result, which holds all of `Events` but its hierarchy."""

import json
from fractions import Fraction
from pathlib import Path
from typing import Any, get_args

import numpy as np
import orjson
from numpy.typing import NDArray

from reelcut.errors import ReelcutError
from reelcut.events.result import Events
from reelcut.export.events.tables import event_columns
from reelcut.export.records import Record, StrPath
from reelcut.sources.timeline import Kind, Timeline

FORMAT_VERSION = 1


def events_json(events: Events, record: Record | None) -> str:
    """A result as JSON, with a line for each field and for each event."""
    timeline, columns = events.timeline, event_columns(events)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    source = {
        "kind": timeline.kind,
        "path": timeline.path and str(timeline.path.absolute()),
        "first_frame": timeline.first_frame,
        "rate": timeline.rate and str(timeline.rate),
        "size": timeline.size,
        "entries": None if timeline.entries is None else timeline.entries.tolist(),
        "damage": timeline.damage,
    }
    frames = {
        "change": _array_json(events.change),
        "times": _array_json(timeline.times),
        "names": json.dumps(timeline.names),
        "captured": json.dumps(timeline.captured),
    }
    fields = {
        "format_version": json.dumps(FORMAT_VERSION),
        "record": json.dumps(record),
        "source": json.dumps(source),
        "partial": json.dumps(timeline.partial),
        "n_frames": json.dumps(events.n_frames),
        "boundaries": json.dumps(events.boundaries.tolist()),
        "events": "[\n    " + ",\n    ".join(map(json.dumps, rows)) + "\n  ]",
        "frames": _object_json(frames, "  "),
    }
    return _object_json(fields, "") + "\n"


def _object_json(fields: dict[str, str], indent: str) -> str:
    lines = ",\n".join(f'{indent}  "{key}": {value}' for key, value in fields.items())
    return f"{{\n{lines}\n{indent}}}"


def _array_json(values: NDArray[Any] | None) -> str:
    """orjson is ten times faster on numbers, but refuses file names that are not UTF-8."""
    plain = None if values is None else np.ascontiguousarray(values)
    return orjson.dumps(plain, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def load_events(path: StrPath) -> Events:
    """Read a result that was saved as JSON. It has no hierarchy, so it cannot be `cut` again."""
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise ReelcutError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ReelcutError(f"{path} is not JSON, or is cut short ({error})") from error
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int) or version < 1:
        raise ReelcutError(f"{path} is not a reelcut result: it has no format_version")
    if version > FORMAT_VERSION:
        raise ReelcutError(
            f"{path} has format version {version} and this reelcut reads up to "
            f"{FORMAT_VERSION}; upgrade reelcut"
        )
    try:
        return _events(content)
    except (KeyError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ReelcutError(
            f"{path} is not a sound reelcut result ({fault}); segment the source again"
        ) from error


def _events(content: dict[str, Any]) -> Events:
    timeline, rows = _timeline(content), content["events"]
    if not rows:
        raise ValueError("it has no events")

    def column(heading: str) -> NDArray[np.int64]:
        return _numbers(heading, [row[heading] for row in rows], len(rows), np.int64)

    strengths = [row["strength"] for row in rows[1:]]
    events = Events(
        boundaries=_numbers("boundaries", content["boundaries"], len(rows) - 1, np.int64),
        strengths=_numbers("strength", strengths, len(rows) - 1, np.float64),
        kinds=np.array([row.get("kind", "change") for row in rows[1:]], str),
        key_frames=column("key_frame"),
        groups=column("group"),
        change=_numbers("change", content["frames"]["change"], timeline.n_frames, np.float32),
        timeline=timeline,
    )
    if (events.starts != column("start")).any() or (events.ends != column("end")).any():
        raise ValueError("its events and boundaries disagree")
    if ((events.key_frames < events.starts) | (events.key_frames >= events.ends)).any():
        raise ValueError("each event must hold its key frame")
    return events


def _timeline(content: dict[str, Any]) -> Timeline:
    source, frames = content["source"], content["frames"]
    n_frames, first_frame = _numbers(
        "n_frames and first_frame", [content["n_frames"], source["first_frame"]], 2, np.int64
    ).tolist()
    times, rate, size = frames["times"], source["rate"], source["size"]
    entries = source["entries"]
    if entries is not None:
        entries = _numbers("entries", entries, len(entries), np.int64)
    if times is not None:
        times = _numbers("times", times, n_frames + 1, np.float64)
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
        size=None if size is None else tuple(_numbers("size", size, 2, np.int64).tolist()),
        names=_texts("names", frames["names"], n_frames),
        captured=_texts("captured", frames["captured"], n_frames),
        entries=entries,
        damage=None if source["damage"] is None else str(source["damage"]),
    )


def _numbers(name: str, values: Any, length: int, dtype: type[np.generic]) -> NDArray[Any]:
    found = np.asarray(values)
    fits = found.size == 0 or np.can_cast(found.dtype, dtype, "same_kind")
    if not fits or found.shape != (length,) or not ((found >= 0) & np.isfinite(found)).all():
        raise ValueError(f"{name} must be {length} numbers, none below 0")
    return found.astype(dtype)


def _texts(name: str, values: Any, length: int) -> tuple[str, ...] | None:
    if values is None:
        return None
    if len(values) != length or not all(isinstance(value, str) for value in values):
        raise ValueError(f"{name} must be {length} texts")
    return tuple(values)
