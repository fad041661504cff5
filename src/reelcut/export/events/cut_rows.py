"""What the rows of a cut list mean: frames or times, and counted from where."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from reelcut.arrays import Doubles
from reelcut.errors import ReelcutError
from reelcut.events.corrections import Listed
from reelcut.events.result import KINDS
from reelcut.sources.cells import read_cell
from reelcut.sources.timeline import Timeline
from reelcut.text import clock, parse_time

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_DECIMAL = re.compile(r"\d*[.,]\d+")
_ROUNDING = 0.0011  # Seconds: lists give times to a millisecond.


class Row(NamedTuple):
    """A row of a cut list, as it is written."""

    where: str
    """What a message calls it."""
    cells: dict[str, str]
    """By the headings of reelcut's own table, or `scene_frame` for PySceneDetect's start."""

    def cell(self, heading: str) -> str:
        return self.cells.get(heading, "")


def json_rows(items: Sequence[Any], name: str) -> list[Row]:
    """Rows from a JSON list of events, or of their starts."""
    events = (item if isinstance(item, dict) else {"start": item} for item in items)
    return [
        Row(f"{name} {number}", {key.lower(): str(v) for key, v in event.items() if v is not None})
        for number, event in enumerate(events, 1)
    ]


def placed(rows: Sequence[Row], timeline: Timeline) -> list[Listed]:
    """The events that `rows` describe in a source, with one put first if none starts at frame 0."""
    rows = _without_scene_frames(rows, timeline)
    # reelcut's own tables say where their frames count from. In other lists it is the first read.
    is_own = any("key_frame" in row.cells for row in rows)
    shift = _first_frame(rows) - timeline.first_frame if is_own else 0
    # A spreadsheet drops the point from whole seconds, so one decimal makes all bare numbers times.
    in_seconds = (
        timeline.times is not None
        and not (is_own or any("start_time" in row.cells for row in rows))
        and any(_DECIMAL.fullmatch(row.cell("start")) for row in rows)
    )
    listed = []
    for before, row in zip([Row("", {}), *rows], rows, strict=False):
        text = row.cell("start")
        if not text or _only_time_was_edited(row, before):
            start = _frame_at(row.cell("start_time"), row, timeline)
        elif _THOUSANDS.fullmatch(text) and not is_own:
            raise ReelcutError(
                f"{row.where}: {text!r} could be a frame or a time; "
                f"write {text.replace(',', '')} or {text.replace(',', '.', 1)}"
            )
        elif not in_seconds and (frame := _whole(text)) is not None:
            start = frame + shift
        else:
            start = _frame_at(text, row, timeline)
        listed.append(_described(row, start, shift))
    return listed if listed and listed[0].start == 0 else [Listed(0, ""), *listed]


def _described(row: Row, start: int, shift: int) -> Listed:
    """Other tables have columns of these names too, so a value that does not fit is passed over."""
    kind, strength = row.cell("kind").lower(), _number(row.cell("strength"))
    key_frame, group = _whole(row.cell("key_frame")), _whole(row.cell("group"))
    return Listed(
        start,
        row.where,
        title=row.cells.get("title"),
        kind=kind if kind in KINDS else None,
        strength=strength if 0 <= strength <= 1 else None,
        key_frame=None if key_frame is None else key_frame + shift,
        group=group if group is not None and group >= 0 else None,
    )


def _without_scene_frames(rows: Sequence[Row], timeline: Timeline) -> Sequence[Row]:
    """PySceneDetect counts from 1 at the source's first frame.

    Where the rate varies, it may count as if it did not. Its times are then the true ones.
    """
    frames = [_whole(row.cell("scene_frame")) for row in rows]
    if not any("scene_frame" in row.cells for row in rows):
        return rows
    times, use_times = timeline.times, False
    if times is not None and np.ptp(np.diff(times)) > 2 * _ROUNDING:
        listed = [_number(row.cell("start_time")) for row in rows]
        use_times = all(abs(times[_nearest(times, time)] - time) < _ROUNDING for time in listed)
    first = timeline.first_frame + (frames[0] != 0)  # Unless the list starts at 0.
    starts = [
        "" if use_times else row.cell("scene_frame") if frame is None else str(frame - first)
        for row, frame in zip(rows, frames, strict=True)
    ]
    return [
        row._replace(cells=row.cells | {"start": start})
        for row, start in zip(rows, starts, strict=True)
    ]


def _first_frame(rows: Sequence[Row]) -> int:
    """The source's frame that a table counts from, as most of its rows have it."""
    pairs = ((_whole(row.cell("source_start")), _whole(row.cell("start"))) for row in rows)
    votes = Counter(there - here for there, here in pairs if there is not None and here is not None)
    return max(votes, key=votes.__getitem__, default=0)


def _only_time_was_edited(row: Row, before: Row) -> bool:
    """Whether a row still meets the one before it in frames, but no longer in time."""
    start_time, end_time = row.cell("start_time"), _number(before.cell("end_time"))
    meets = _whole(row.cell("start")) == _whole(before.cell("end"))
    return meets and start_time != "" and end_time > 0 and _number(start_time) != end_time


def _frame_at(text: str, row: Row, timeline: Timeline) -> int:
    """The frame that starts nearest to a time."""
    try:
        seconds = _number(text)
        if not np.isfinite(seconds):
            seconds = parse_time(text.replace(",", ".").replace(" ", ""))
    except ValueError:
        fault = f"{text[:40]!r} is neither a frame nor a time" if text else "the start is missing"
        raise ReelcutError(
            f"{row.where}: {fault}; write a frame as 76, or a time as 3.04 or 1:03.5"
        ) from None
    times = timeline.times
    if times is None:
        raise ReelcutError(
            f"{row.where}: {text} is a time and the source has none; list frames, or give --fps"
        )
    if not 2 * times[0] - times[1] <= seconds < times[-1]:
        raise ReelcutError(
            f"{row.where}: the time {text} is out of range; what was read runs from "
            f"{clock(times[0])} to {clock(times[-1])}, and a frame number has no decimal point"
        )
    return _nearest(times, seconds)


def _nearest(times: Doubles, seconds: float) -> int:
    after = min(int(np.searchsorted(times, seconds)), len(times) - 2)
    return after - bool(after and seconds - times[after - 1] < times[after] - seconds)


def _number(text: str, thousands: str = "") -> float:
    """NaN for anything else."""
    value = read_cell(text, thousands)
    return np.nan if isinstance(value, str) else value


def _whole(text: str) -> int | None:
    number = _number(text, thousands=",")
    return int(number) if number.is_integer() and abs(number) < 2**53 else None
