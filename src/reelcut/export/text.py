"""How the writers name a source and its parts."""

from collections.abc import Sequence
from pathlib import Path

from reelcut.sources.timeline import Timeline
from reelcut.text import counted, one_line

_MOST_LISTED = 8


def source_name(timeline: Timeline) -> str:
    """What to call a source."""
    return one_line(timeline.path.name) if timeline.path else "reelcut"


def partial_note(timeline: Timeline) -> str:
    """The line that marks a partial result, or nothing for a whole one."""
    return f"Partial result: {one_line(timeline.damage)}" if timeline.damage else ""


def reading_notes(timeline: Timeline) -> list[str]:
    """What was read of the source, where that was not simply all of it."""
    notes = []
    if timeline.crop:
        notes.append(f"cropped to {','.join(map(str, timeline.crop))}")
    if timeline.columns:
        notes.append(_listed("column", timeline.columns))
    if timeline.time_column:
        notes.append(f"times from column {one_line(timeline.time_column)}")
    if timeline.n_missing:
        notes.append(f"{counted(timeline.n_missing, 'missing value')} bridged")
    if timeline.skipped_lines:
        notes.append(f"{_listed('line', timeline.skipped_lines)} not read as data")
    return notes


def delimiter_of(table: Path) -> str:
    """What separates the cells of a .csv or .tsv file."""
    return "\t" if table.suffix.lower() == ".tsv" else ","


def unit_of(timeline: Timeline) -> str:
    """What to call one of a source's frames."""
    return {"photos": "photo", "features": "row"}.get(timeline.kind, "frame")


def _listed(noun: str, items: Sequence[object]) -> str:
    shown, more = ", ".join(map(str, items[:_MOST_LISTED])), len(items) - _MOST_LISTED
    return one_line(f"{noun}{'s' * (len(items) > 1)} {shown}") + f" and {more:,} more" * (more > 0)
