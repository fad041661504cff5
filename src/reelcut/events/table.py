"""The fields that the terminal table, the CSV, the JSON and the data frame share."""

from typing import Any

from reelcut.events.result import Events


def event_columns(events: Events) -> dict[str, list[Any]]:
    """One value an event under each heading. Headings that the source cannot fill are left out."""
    timeline, starts, ends = events.timeline, events.starts, events.ends
    columns: dict[str, list[Any]] = {
        "event": list(range(1, events.n_events + 1)),
        "start": starts.tolist(),
        "end": ends.tolist(),
    }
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
    columns["title"] = list(events.titles or [""] * events.n_events)
    return columns
