"""Times, counts and users' names as text."""

import re
from pathlib import Path

from reelcut.sources.timeline import Timeline

# Control characters, line breaks, and the stand-ins for file-name bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def clock(seconds: float) -> str:
    """Seconds as hh:mm:ss.mmm."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{milliseconds / 1000:06.3f}"


def counted(count: int, noun: str) -> str:
    """Such as "1 event" or "2,000 frames"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def one_line(text: str) -> str:
    """Text that can neither start a new line nor steer a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text)


def title_of(timeline: Timeline) -> str:
    """What to call a source."""
    return one_line(timeline.path.name) if timeline.path else "reelcut"


def partial_note(timeline: Timeline) -> str:
    """The line that marks a partial result, or nothing for a whole one."""
    return f"Partial result: {one_line(timeline.damage)}" if timeline.damage else ""


def event_name(index: int, n_events: int) -> str:
    """The stem of an event's files. They count from 1, and sort in order."""
    return f"event-{index + 1:0{max(3, len(str(n_events)))}d}"


def delimiter_of(table: Path) -> str:
    """What separates the cells of a .csv or .tsv file."""
    return "\t" if table.suffix.lower() == ".tsv" else ","


def unit_of(timeline: Timeline) -> str:
    """What to call one of a source's frames."""
    return {"photos": "photo", "features": "row"}.get(timeline.kind, "frame")
