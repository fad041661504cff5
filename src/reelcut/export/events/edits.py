"""Events as an edit: clips of one source, counted in its own timecode."""

import re
from fractions import Fraction
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from reelcut.arrays import Size
from reelcut.errors import ReelcutError, import_extra
from reelcut.events.result import Events
from reelcut.export.text import partial_note, source_name
from reelcut.text import one_line
lazy from reelcut.media.video import Video

# The rates that have a timecode. An edit of any other rate takes the one that fits it best.
_DROP_FRAME_RATES = (Fraction(30000, 1001), Fraction(60000, 1001))
_TIMECODE_RATES = (Fraction(24000, 1001), *map(Fraction, (24, 25, 30, 50, 60)), *_DROP_FRAME_RATES)
_TIMECODE = re.compile(r"(\d+):(\d+):(\d+)([:;.])(\d+)")  # A tag may hold anything.
# Matroska keeps times in milliseconds, so a time this near a whole frame is that frame.
_SNAP_SECONDS = 0.0011


class Edit(NamedTuple):
    """Positions are frames at `rate`, counted from the timecode 00:00:00:00."""

    events: Events
    rate: Fraction
    origin: float
    """The position of the source's first frame."""
    edges: list[float]
    """Each event's start, then the last one's end."""
    drop_frame: bool
    audio_channels: tuple[int, ...]
    size: Size | None

    @property
    def name(self) -> str:
        return source_name(self.events.timeline)

    @property
    def url(self) -> str | None:
        """The source's address, if it is a video file."""
        timeline = self.events.timeline
        is_video = timeline.kind == "video"
        return timeline.path.absolute().as_uri() if is_video and timeline.path else None

    def title(self, index: int) -> str:
        return one_line(self.events.titles[index]) if self.events.titles else ""

    def timecode(self, position: float) -> str:
        count, per_second = round(position), round(self.rate)
        skipped = _skipped(self.rate, self.drop_frame)
        tens, rest = divmod(count, 600 * per_second - 9 * skipped)
        count += skipped * (9 * tens + max(rest - skipped, 0) // (60 * per_second - skipped))
        seconds, frames = divmod(count, per_second)
        time = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{time}{';' if self.drop_frame else ':'}{frames:02}"


def import_otio(adapter: str | None = None) -> ModuleType:
    """OpenTimelineIO, or an error that names the extra if it or its `adapter` is missing."""
    otio = import_extra("opentimelineio", extra="otio", purpose="writing this format")
    if adapter and adapter not in otio.adapters.available_adapter_names():
        raise ReelcutError(
            f"writing this XML needs the {adapter} adapter; install reelcut with its 'otio' extra"
        )
    return otio


def edit_of(events: Events, *, whole_frames: bool) -> Edit:
    """The source must have times. `whole_frames` rounds the cuts to a rate with a timecode."""
    timeline = events.timeline
    assert timeline.times is not None
    seconds = timeline.times[np.append(events.starts, events.n_frames)]
    nominal = timeline.rate or Fraction(events.n_frames / (float(seconds[-1] - seconds[0]) or 1))
    tag, audio_channels, size = timeline.timecode, timeline.audio_channels, timeline.size
    # A result of format version 1 has no timecode or audio, and a cropped one not the whole size.
    may_lack = timeline.crop or not (tag or audio_channels)
    if may_lack and timeline.kind == "video" and timeline.path and timeline.path.is_file():
        video = Video(timeline.path)
        tag, audio_channels, size = video.timecode, video.audio_channels, video.size

    standard = min(_TIMECODE_RATES, key=lambda rate: _misfit(rate, nominal))
    rate, timecode = standard if whole_frames else nominal, _TIMECODE.fullmatch(tag or "")
    drop_frame = standard in _DROP_FRAME_RATES and (timecode is None or timecode[4] != ":")
    origin = round(_position(timecode, nominal, rate, drop_frame)) if timecode else 0
    exact = seconds * float(rate)
    if whole_frames:
        steps = np.arange(len(exact))
        edges = np.maximum.accumulate(exact.round() - steps) + steps  # No clip is empty.
    else:
        is_whole = abs(exact - exact.round()) < _SNAP_SECONDS * rate
        edges = np.where(is_whole, exact.round(), exact)
    return Edit(events, rate, origin, (origin + edges).tolist(), drop_frame, audio_channels, size)


def otio_timeline(edit: Edit, part: range, n_audio_tracks: int) -> Any:
    """The events in `part`, on a video track and on each audio track."""
    otio, timeline = import_otio(), edit.events.timeline

    def span(start: float, end: float) -> Any:
        time = otio.opentime.RationalTime
        rate = float(edit.rate)
        return otio.opentime.TimeRange(time(start, rate), time(end - start, rate))

    tracks = [otio.schema.Track(name="Events")] + [
        otio.schema.Track(name=f"Audio {number}", kind=otio.schema.TrackKind.Audio)
        for number in range(1, n_audio_tracks + 1)
    ]
    available = span(edit.origin, edit.edges[-1])
    for track in tracks:
        for index in part:
            group = int(edit.events.groups[index])
            clip = otio.schema.Clip(
                name=edit.title(index) or edit.name,
                source_range=span(*edit.edges[index : index + 2]),
                metadata={"reelcut": {"event": index + 1, "group": group}},
            )
            if url := edit.url:
                clip.media_reference = otio.schema.ExternalReference(url, available)
            clip.media_reference.name = edit.name
            track.append(clip)
    about = {"partial": timeline.partial, "note": partial_note(timeline)}
    return otio.schema.Timeline(name=edit.name, tracks=tracks, metadata={"reelcut": about})


def _misfit(rate: Fraction, nominal: Fraction) -> tuple[float, float]:
    """How far two rates are from one being a multiple of the other, then from each other."""
    ratio = float(max(rate, nominal) / min(rate, nominal))
    return round(abs(ratio - round(ratio)) / ratio, 6), ratio


def _skipped(rate: Fraction, drop_frame: bool) -> int:
    """How many numbers a timecode leaves out at the start of each minute but every tenth."""
    return drop_frame * round(rate / 15)


def _position(
    timecode: re.Match[str], nominal: Fraction, rate: Fraction, drop_frame: bool
) -> Fraction:
    """A timecode of a source at `nominal`, in frames at `rate`.

    OpenTimelineIO reads timecodes only at the standard rates, and cameras write them at any.
    """
    hours, minutes, seconds, frames = map(int, timecode.group(1, 2, 3, 5))
    minutes += 60 * hours
    dropped = _skipped(rate, drop_frame) * (minutes - minutes // 10)
    return (60 * minutes + seconds) * round(rate) + frames * rate / nominal - dropped
