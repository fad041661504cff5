"""The JSON result, which holds all of `Events` but its hierarchy, and may be edited."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from reelcut.errors import ReelcutError
from reelcut.events.corrections import corrected, listed_events
from reelcut.events.result import Events
from reelcut.events.table import event_columns
from reelcut.export.events.cut_rows import json_rows, placed
from reelcut.export.events.json_timeline import numbers, source_fields, stored_timeline
from reelcut.export.records import Record, StrPath

FORMAT_VERSION = 2

_SOURCE_NEW_IN_2 = {
    **dict.fromkeys(("crop", "timecode", "columns", "time_column")),
    **dict.fromkeys(("audio_channels", "damaged", "skipped_lines"), ()),
    **dict.fromkeys(("delay", "n_missing"), 0),
}


def events_json(events: Events, record: Record | None) -> str:
    """A result as JSON, with what people read and edit before the long lists."""
    timeline = events.timeline
    content = {
        "format_version": FORMAT_VERSION,
        "record": record,  # `read_record` looks for it at the top.
        "partial": timeline.partial,
        "n_frames": events.n_frames,
        "checksum": _checksum(events.boundaries.tolist()),
        "boundaries": events.boundaries.tolist(),
        "events": event_objects(events),
        "source": source_fields(timeline),
        "frames": {
            "change": events.change.tolist(),
            "times": None if timeline.times is None else timeline.times.tolist(),
            "names": timeline.names,
            "captured": timeline.captured,
        },
    }
    return json.dumps(content, indent=1) + "\n"


def event_objects(events: Events) -> list[dict[str, Any]]:
    """The JSON's list of events."""
    columns = event_columns(events)
    del columns["event"]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def load_events(path: StrPath) -> Events:
    """Read a result that was saved as JSON. It has no hierarchy, so it cannot be `cut` again."""
    return stored_events(read_json(path), path)


def read_json(path: StrPath) -> Any:
    """Any JSON file's content."""
    try:
        return json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise ReelcutError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ReelcutError(f"{path} is not JSON, or is cut short ({error})") from error


def stored_events(content: Any, path: StrPath) -> Events:
    """The result in the content of the file `path`, of any format version up to this one."""
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int) or version < 1:
        raise ReelcutError(f"{path} is not a reelcut result: it has no format_version")
    if version > FORMAT_VERSION:
        raise ReelcutError(
            f"{path} has format version {version} and this reelcut reads up to "
            f"{FORMAT_VERSION}; upgrade reelcut"
        )
    try:
        return _events(_from_version_1(content) if version == 1 else content, path)
    except ReelcutError:
        raise
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ReelcutError(
            f"{path} is not a valid reelcut result ({fault}); segment the source again"
        ) from error


def _events(content: dict[str, Any], path: StrPath) -> Events:
    """Boundaries stand twice, alone and in `events`. The checksum tells which list was edited."""
    timeline = stored_timeline(content)
    change = numbers("change", content["frames"]["change"], timeline.n_frames, np.float32)
    rows = placed(json_rows(content["events"], f"{path}, event"), timeline)
    events = listed_events(rows, timeline, change)
    starts, boundaries = events.boundaries.tolist(), content.get("boundaries")
    if boundaries in (None, starts) or _checksum(boundaries) == content["checksum"]:
        return events
    if _checksum(starts) == content["checksum"]:
        return corrected(events, placed(json_rows(boundaries, f"{path}, boundary"), timeline))
    raise ReelcutError(
        f'{path}: its "events" and "boundaries" disagree, and either may have been edited; '
        'make them agree, or delete "boundaries"'
    )


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 has no kinds, titles or checksum, and says less about the source.

    Its events are as they were saved if they join up and match the frames' times. If they join
    up and there are no times, nothing tells.
    """
    rows, times = content["events"], content["frames"]["times"]
    edges = [0, *(row.get("end") for row in rows)]
    saved = content.get("boundaries")
    if [*(row.get("start") for row in rows), content["n_frames"]] == edges:
        if times is None:
            saved = None
        elif [row.get("end_time") for row in rows] == np.round(times, 6)[edges[1:]].tolist():
            saved = edges[1:-1]
    return content | {"checksum": _checksum(saved), "source": _SOURCE_NEW_IN_2 | content["source"]}


def _checksum(boundaries: object) -> int:
    return zlib.crc32(json.dumps(boundaries).encode())
