"""How the writers name a source and its parts."""

from pathlib import Path

from reelcut.sources.timeline import Timeline
from reelcut.text import one_line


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
