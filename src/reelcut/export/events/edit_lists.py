"""Events as an edit for video editors: OpenTimelineIO and CMX 3600 EDL."""

from types import ModuleType
from typing import Any

import numpy as np

from reelcut.errors import ReelcutError, import_extra
from reelcut.events.result import Events
from reelcut.export.text import partial_note, title_of

# The rates that have a timecode. An EDL of any other rate takes the one that fits it best.
_TIMECODE_RATES = (24000 / 1001, 24.0, 25.0, 30000 / 1001, 30.0, 50.0, 60000 / 1001, 60.0)
# Matroska keeps times in milliseconds, so a time this near a whole frame is that frame.
_SNAP_SECONDS = 0.0011
_TIMECODE_SECONDS = 24 * 3600
_CUTS_AT_ONCE = 50  # The EDL adapter takes quadratic time, so it is given a track in parts.


def import_otio(*, for_edl: bool) -> ModuleType:
    """The library that writes the format, or an error that names its extra."""
    if for_edl:
        return import_extra("otio_cmx3600_adapter.cmx_3600", extra="otio", purpose="writing an EDL")
    return import_extra("opentimelineio", extra="otio", purpose="writing OpenTimelineIO")


def otio_json(events: Events) -> str:
    """One track with a clip for each event. The source must have times."""
    seconds, rate = _edges(events)
    frames = seconds * rate
    snapped = np.where(abs(frames - frames.round()) < _SNAP_SECONDS * rate, frames.round(), frames)
    edit = _edit(events, snapped.tolist(), rate, range(events.n_events))
    return str(import_otio(for_edl=False).core.serialize_json_to_string(edit))


def edl(events: Events) -> str:
    """One cut for each event, in whole frames of a timecode rate. The source must have times."""
    seconds, nominal = _edges(events)
    if seconds[-1] >= _TIMECODE_SECONDS:
        raise ReelcutError("an EDL's timecode ends at 24 hours; save this result as .otio or .csv")
    rate = min(_TIMECODE_RATES, key=lambda rate: _misfit(rate, nominal))
    steps = np.arange(len(seconds))
    frames = np.maximum.accumulate((seconds * rate).round() - steps) + steps  # No empty cuts.
    edges, lines = frames.tolist(), list[str]()
    for first in range(0, events.n_events, _CUTS_AT_ONCE):
        edit = _edit(events, edges, rate, range(events.n_events)[first : first + _CUTS_AT_ONCE])
        lines += import_otio(for_edl=True).write_to_string(edit, rate=rate).split("\n")[2:-1]
    cuts = [index for index, line in enumerate(lines) if not line.startswith("*")]
    for number, index in enumerate(cuts, 1):
        lines[index] = f"{number:03d}{lines[index][3:]}"
    if note := partial_note(events.timeline):
        lines.append(f"* {note}")
    # The adapter leaves out FCM, which tells an editor how to count timecode.
    counting = "DROP FRAME" if ";" in lines[0] else "NON-DROP FRAME"
    return "\n".join([f"TITLE: {title_of(events.timeline)}", f"FCM: {counting}", "", *lines, ""])


def _misfit(rate: float, nominal: float) -> tuple[float, float]:
    """How far two rates are from one being a multiple of the other, then from each other."""
    ratio = max(rate, nominal) / min(rate, nominal)
    return round(abs(ratio - round(ratio)) / ratio, 6), ratio


def _edges(events: Events) -> tuple[Any, float]:
    times, rate = events.timeline.times, events.timeline.rate
    assert times is not None
    mean_rate = events.n_frames / (float(times[-1] - times[0]) or 1.0)
    return times[np.append(events.starts, events.n_frames)], float(rate or mean_rate)


def _edit(events: Events, edges: list[float], rate: float, part: range) -> Any:
    """The events in `part`, after a gap for those before it."""
    otio, timeline = import_otio(for_edl=False), events.timeline
    time, span = otio.opentime.RationalTime, otio.opentime.TimeRange
    name = title_of(timeline)
    track = otio.schema.Track(name="Events")
    if part.start:
        track.append(otio.schema.Gap(duration=time(edges[part.start] - edges[0], rate)))
    for index in part:
        start, end = edges[index : index + 2]
        # Editors find a clip's media by its name, so every clip has the source's.
        clip = otio.schema.Clip(
            name=name,
            source_range=span(time(start, rate), time(end - start, rate)),
            metadata={"reelcut": {"event": index + 1, "group": int(events.groups[index])}},
        )
        if timeline.kind == "video" and timeline.path:
            clip.media_reference = otio.schema.ExternalReference(timeline.path.absolute().as_uri())
        track.append(clip)
    about = {"partial": timeline.partial, "note": partial_note(timeline)}
    return otio.schema.Timeline(name=name, tracks=[track], metadata={"reelcut": about})
