"""Edits as OpenTimelineIO and as a CMX 3600 EDL."""

import re
from itertools import pairwise

from reelcut.errors import ReelcutError
from reelcut.events.result import Events
from reelcut.export.events.edits import edit_of, import_otio, otio_timeline
from reelcut.export.text import partial_note

_TIMECODE_SECONDS = 24 * 3600
_EDL_TRACKS = ("V", "B", "AA/V")  # Video with no, one or two channels of audio.


def otio_json(events: Events) -> str:
    """A clip for each event, at the source's own rate. The source must have times."""
    edit = edit_of(events, whole_frames=False)
    timeline = otio_timeline(edit, range(events.n_events), len(edit.audio_channels))
    return str(import_otio().core.serialize_json_to_string(timeline))


def edl(events: Events) -> str:
    """A cut for each event. The source must have times.

    OpenTimelineIO's adapter for this format writes neither audio nor non-drop timecode at 29.97.
    """
    edit = edit_of(events, whole_frames=True)
    if (edit.edges[-1] - edit.origin) / edit.rate >= _TIMECODE_SECONDS:
        raise ReelcutError("an EDL's timecode ends at 24 hours; save this result as .otio or .csv")

    reel = re.sub("[^a-zA-Z0-9]", "", edit.name.rsplit(".", 1)[0])[:8] or "AX"
    tracks = _EDL_TRACKS[min(sum(edit.audio_channels), 2)]
    lines = [f"TITLE: {edit.name}", f"FCM: {'' if edit.drop_frame else 'NON-'}DROP FRAME", ""]
    for index, (start, end) in enumerate(pairwise(edit.edges)):
        times = map(edit.timecode, (start, end, start - edit.edges[0], end - edit.edges[0]))
        lines.append(f"{index + 1:03d}  {reel:8} {tracks:5} C        {' '.join(times)}")
        # Editors find the media by the clip's name, so a title goes into a comment.
        comments = {
            "FROM CLIP NAME": edit.name,
            "FROM CLIP": edit.url,
            "COMMENT": edit.title(index),
        }
        lines += [f"* {name}: {text}" for name, text in comments.items() if text]
    if note := partial_note(events.timeline):
        lines.append(f"* {note}")
    return "\n".join(lines) + "\n"
