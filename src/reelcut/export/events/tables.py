"""Events as rows, for the terminal and for spreadsheets."""

import csv
import io
import re
from typing import Any

from reelcut.events.result import Events
from reelcut.events.table import event_columns
from reelcut.export.text import partial_note, reading_notes, unit_of
from reelcut.text import clock, counted, one_line

FORMULA = re.compile("'* *[-=+@\t\r\n]")
"""How a cell starts that a spreadsheet would run. One more apostrophe in front keeps it text."""


def events_table(events: Events) -> str:
    """The events as aligned text, one a line. As in the files, `end` is the first frame after."""
    columns = event_columns(events)
    if events.titles is None:
        del columns["title"]
    cells = [
        [heading.replace("_", " "), *(_readable(heading, value) for value in values)]
        for heading, values in columns.items()
        if heading not in ("source_start", "source_end", "last_captured")
    ]
    aligned = []
    for column in cells:
        pad = str.ljust if column[0].startswith(("first", "last", "kind", "title")) else str.rjust
        width = max(map(len, column))
        aligned.append([pad(cell, width) for cell in column])
    lines = ["  ".join(row).rstrip() for row in zip(*aligned, strict=True)]
    timeline = events.timeline
    notes = [_summary(events), "; ".join(reading_notes(timeline)), partial_note(timeline)]
    return "\n".join([*lines, *filter(None, notes)])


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
    columns = event_columns(events)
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
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _readable(heading: str, value: Any) -> str:
    if value is None:
        return ""
    if heading.endswith("_time"):
        return clock(value)
    return f"{value:.2f}" if isinstance(value, float) else one_line(str(value))
