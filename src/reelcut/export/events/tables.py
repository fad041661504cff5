"""Events as rows: for the terminal, for spreadsheets and for the JSON file."""

import csv
import io
from typing import Any

from reelcut.events.result import Events
from reelcut.export.text import partial_note, unit_of
from reelcut.text import clock, counted, one_line

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def event_columns(events: Events) -> dict[str, list[Any]]:
    """One value an event under each heading. Headings that the source cannot fill are left out."""
    timeline, starts, ends = events.timeline, events.starts, events.ends
    columns: dict[str, list[Any]] = {"start": starts.tolist(), "end": ends.tolist()}
    if timeline.first_frame:
        columns["source_start"] = (starts + timeline.first_frame).tolist()
        columns["source_end"] = (ends + timeline.first_frame).tolist()
    if timeline.times is not None:
        columns["start_time"] = timeline.times[starts].round(6).tolist()
        columns["end_time"] = timeline.times[ends].round(6).tolist()
    columns["key_frame"] = events.key_frames.tolist()
    columns["group"] = events.groups.tolist()
    columns["strength"] = [None, *events.strengths.tolist()]
    for heading, texts in (("name", timeline.names), ("captured", timeline.captured)):
        if texts is not None:
            columns[f"first_{heading}"] = [texts[start] for start in columns["start"]]
            columns[f"last_{heading}"] = [texts[end - 1] for end in columns["end"]]
    columns["kind"] = [None, *events.kinds.tolist()]
    return columns


def events_table(events: Events) -> str:
    """The events as aligned text, one a line. As in the files, `end` is the first frame after."""
    columns = {"event": list(range(1, events.n_events + 1)), **event_columns(events)}
    cells = [
        [heading.replace("_", " "), *(_readable(heading, value) for value in values)]
        for heading, values in columns.items()
        if heading not in ("source_start", "source_end", "last_captured")
    ]
    aligned = []
    for column in cells:
        pad = str.ljust if column[0].startswith(("first", "last", "kind")) else str.rjust
        width = max(map(len, column))
        aligned.append([pad(cell, width) for cell in column])
    lines = ["  ".join(row).rstrip() for row in zip(*aligned, strict=True)]
    return "\n".join([*lines, *filter(None, [_summary(events), partial_note(events.timeline)])])


def _summary(events: Events) -> str:
    """The result's size, in a line."""
    timeline = events.timeline
    unit = unit_of(timeline)
    summary = f"{counted(events.n_events, 'event')} in {counted(events.n_frames, unit)}"
    if timeline.first_frame:
        summary += f", counted from {unit} {timeline.first_frame} of the source"
    return summary


def events_csv(events: Events, delimiter: str = ",") -> str:
    """The events as a table whose text no spreadsheet takes for a formula."""
    columns = {"event": list(range(1, events.n_events + 1)), **event_columns(events)}
    columns["strength"] = [None, *events.strengths.round(6).tolist()]
    if events.timeline.partial:
        columns["partial"] = ["true"] * events.n_events
    text = io.StringIO()
    # Text is always quoted, because some spreadsheets also split at a bare semicolon.
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    text.write(delimiter.join(columns) + "\r\n")
    writer.writerows(map(_inert, row) for row in zip(*columns.values(), strict=True))
    return text.getvalue()


def _inert(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def _readable(heading: str, value: Any) -> str:
    if value is None:
        return ""
    if heading.endswith("_time"):
        return clock(value)
    return f"{value:.2f}" if isinstance(value, float) else one_line(str(value))
