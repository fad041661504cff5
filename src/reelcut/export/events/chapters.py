"""Events as chapters, for players (WebVTT) and for FFmpeg."""

import html
import re
from collections.abc import Iterator

from reelcut.events.result import Events
from reelcut.export.events.tables import event_columns
from reelcut.export.text import partial_note
from reelcut.text import clock, one_line


def webvtt(events: Events) -> str:
    """One cue an event. The source must have times."""
    blocks = ["WEBVTT"]
    if note := partial_note(events.timeline):
        blocks.append(f"NOTE {html.escape(note, quote=False)}")
    for number, (start, end, title) in enumerate(_chapters(events), 1):
        # Escaping ">" also rules out "-->", which would end the cue.
        span = f"{clock(start / 1000)} --> {clock(end / 1000)}"
        blocks.append(f"{number}\n{span}\n{html.escape(title, quote=False)}")
    return "\n\n".join(blocks) + "\n"


def ffmetadata(events: Events) -> str:
    """One chapter an event, in FFmpeg's metadata format. The source must have times."""
    blocks = [";FFMETADATA1"]
    if note := partial_note(events.timeline):
        blocks.append(f"comment={_escaped(note)}")
    for start, end, title in _chapters(events):
        blocks.append(
            f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={_escaped(title)}"
        )
    return "\n".join(blocks) + "\n"


def _chapters(events: Events) -> Iterator[tuple[int, int, str]]:
    """Each event's start and end in milliseconds, and its title."""
    columns = event_columns(events)
    names = columns.get("first_name")
    end = round(columns["start_time"][0] * 1000)
    for index, end_time in enumerate(columns["end_time"]):
        start, end = end, max(end + 1, round(end_time * 1000))  # A cue must end after it starts.
        yield start, end, f"Event {index + 1}" + (f": {one_line(names[index])}" if names else "")


def _escaped(value: str) -> str:
    # FFmpeg joins the next line to one that ends in a backslash, even an escaped one.
    return re.sub(r"([=;#\\])", r"\\\1", value) + " " * value.endswith("\\")
