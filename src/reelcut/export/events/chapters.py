"""Events as chapters, for players (WebVTT), for FFmpeg and for YouTube."""

import html
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from reelcut.events.result import Events
from reelcut.events.table import event_columns
from reelcut.export.text import partial_note
from reelcut.text import clock, one_line

# YouTube shows no chapters at all unless there are this many, each this long.
_YOUTUBE_CHAPTERS, _YOUTUBE_SECONDS = 3, 10
_NO_ANGLES = str.maketrans("<>", "\u2039\u203a")  # It refuses a description that has them.


class _Chapter(NamedTuple):
    """Times are in milliseconds."""

    start: int
    end: int
    title: str

    @property
    def second(self) -> int:
        """The whole second nearest to its start."""
        return round(self.start / 1000)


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


def youtube(events: Events) -> str:
    """Lines for a video's description. The source must have times.

    Events that are too short for YouTube are joined, under the title of the longest of them.
    """
    chapters = list(_chapters(events))
    chapters[0] = chapters[0]._replace(start=0)
    runs, last = [chapters[:1]], chapters[-1].end // 1000
    for chapter in chapters[1:]:
        if runs[-1][0].second + _YOUTUBE_SECONDS <= chapter.second <= last - _YOUTUBE_SECONDS:
            runs.append([])
        runs[-1].append(chapter)
    rule = f"YouTube needs at least {_YOUTUBE_CHAPTERS} chapters of {_YOUTUBE_SECONDS} seconds each"
    if len(runs) < _YOUTUBE_CHAPTERS:
        warnings.warn(f"{rule}, so it will show these times only as links", stacklevel=1)
        runs = [[chapter] for chapter in chapters]
    elif len(runs) < len(chapters):
        warnings.warn(f"{rule}, so {len(chapters)} events became {len(runs)}", stacklevel=1)
    lines = []
    for run in runs:
        time = clock(run[0].second).removesuffix(".000").removeprefix("00:")
        lines.append(f"{time} {max(run, key=lambda part: part.end - part.start).title}")
    if note := partial_note(events.timeline):
        lines += ["", note]
    return "\n".join(lines).translate(_NO_ANGLES) + "\n"


def _chapters(events: Events) -> Iterator[_Chapter]:
    columns = event_columns(events)
    names = columns.get("first_name")
    # A player's clock may start before the first frame shows. Its first chapter still starts at 0.
    delay, first = events.timeline.delay, columns["start_time"][0]
    end = round((first + delay) * 1000) if first else 0
    for index, title in enumerate(columns["title"]):
        exact = round((columns["end_time"][index] + delay) * 1000)
        start, end = end, max(end + 1, exact)  # A cue must end after it starts.
        untitled = f"Event {index + 1}" + (f": {names[index]}" if names else "")
        yield _Chapter(start, end, one_line(title or untitled))


def _escaped(value: str) -> str:
    # FFmpeg joins the next line to one that ends in a backslash, even an escaped one.
    return re.sub(r"([=;#\\])", r"\\\1", value) + " " * value.endswith("\\")
