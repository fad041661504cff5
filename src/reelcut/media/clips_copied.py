"""Clips whose packets are copied as they are.

Each clip holds its whole event. It starts at the last key frame that is not after the event's
first frame, and runs on to any later frame that one of the event's own is predicted from.
"""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from av.container import InputContainer, OutputContainer
from av.stream import Stream
from numpy.typing import NDArray

from reelcut.errors import ReelcutError
from reelcut.media.audio import sound_packets, sound_tracks
from reelcut.media.clock import INSTANT
from reelcut.media.container import format_of, open_video
from reelcut.media.encoding import creating
from reelcut.media.excerpts import Excerpts
from reelcut.media.packets import Timed, origin_of, packet_table, video_packets
from reelcut.progress import track
from reelcut.text import clock, counted

# A demuxer that serves several formats: the muxer for each extension, the usual one first.
_FAMILIES = {
    "mov": {".mp4": "mp4", ".mov": "mov"},
    "matroska": {".mkv": "matroska", ".webm": "webm"},
}


@dataclass
class _Clip:
    path: Path
    numbers: range
    """Its video packets."""
    start: float
    end: float
    closer: ExitStack = field(default_factory=ExitStack)
    streams: dict[int, Stream] = field(default_factory=dict)
    container: OutputContainer | None = None


def copy_clips(excerpts: Excerpts) -> list[str]:
    """Write each event to its stem, in the source's format. Returns a note for each moved cut."""
    path, rate = excerpts.path, excerpts.rate
    origin = origin_of(path, rate)
    shown, keys = packet_table(path, origin, rate)
    with open_video(path) as (container, video), ExitStack() as stack:
        suffix, form = _format(container, path)
        clips, notes = _plan(excerpts, shown, keys, suffix)
        sounds, lost = sound_tracks(container)
        aspect = video.sample_aspect_ratio or 1
        if aspect != (video.codec_context.sample_aspect_ratio or 1) and form not in ("mp4", "mov"):
            raise _not_copyable(path, "its pixel shape would be lost")
        readers = [video_packets(path, origin, rate)] + [
            (Timed(time, time, packet) for time, packet in sound_packets(path, sound.index, origin))
            for sound in sounds
        ]

        def begin(clip: _Clip) -> OutputContainer:
            try:
                output = stack.enter_context(clip.closer).enter_context(creating(clip.path, form))
                for stream in (video, *sounds):
                    copied = clip.streams[stream.index] = output.add_stream_from_template(
                        stream, opaque=True
                    )
                    if stream.language:
                        copied.metadata["language"] = stream.language
            except ValueError as error:
                raise _not_copyable(path, error) from error
            if aspect != 1:
                output.streams.video[
                    0
                ].codec_context.sample_aspect_ratio = video.sample_aspect_ratio
            if excerpts.comment:
                output.metadata["comment"] = excerpts.comment
            return output

        packets = heapq.merge(*readers, key=lambda item: item.due)
        for clip, item in _dealt(track(packets, "splitting", unit="packets"), clips, shown):
            clip.container = clip.container or begin(clip)
            try:
                _write(clip, item)
            except ValueError as error:
                raise _not_copyable(path, error) from error
    return notes + lost


def _not_copyable(path: Path, reason: object) -> ReelcutError:
    return ReelcutError(f"{path} cannot be split without re-encoding ({reason}); leave out --copy")


def _format(container: InputContainer, path: Path) -> tuple[str, str]:
    form, suffix = format_of(container), path.suffix.lower()
    if family := _FAMILIES.get(form):
        return (suffix, family[suffix]) if suffix in family else next(iter(family.items()))
    return suffix, form


def _plan(
    excerpts: Excerpts, shown: NDArray[np.float64], keys: NDArray[np.int64], suffix: str
) -> tuple[list[_Clip], list[str]]:
    """Choose each clip's packets, and say where they reach past its event."""
    times, paths = excerpts.times, [stem.with_suffix(suffix) for stem in excerpts.stems]
    soonest, entries = np.minimum.accumulate(shown[::-1])[::-1], shown[keys]
    clips, notes = [], []
    spans = np.transpose([times[excerpts.starts], times[excerpts.ends - 1], times[excerpts.ends]])
    for path, (start, last, end) in zip(paths, spans, strict=True):
        first = int(keys[max(int(np.searchsorted(entries, start + INSTANT)) - 1, 0)])
        stop = int(np.searchsorted(soonest, end - INSTANT))
        for time in (start, last):
            if not (abs(shown[first:stop] - time) < INSTANT).any():
                raise _not_copyable(excerpts.path, f"it has no packet at {clock(time)}")
        begins = max(float(shown[first]), 0.0)
        clips.append(_Clip(path, range(first, stop), begins, float(end)))
        if begins < start - INSTANT:
            notes.append(
                f"{path.name} starts {start - begins:.3f} s early, at the key frame at "
                f"{clock(begins)}; its cut is at {clock(start)}"
            )
        if late := int((shown[first:stop] > end - INSTANT).sum()):
            notes.append(f"{path.name} ends {counted(late, 'frame')} after its cut at {clock(end)}")
    return clips, notes


def _dealt(
    packets: Iterable[Timed], clips: list[_Clip], shown: NDArray[np.float64]
) -> Iterator[tuple[_Clip, Timed]]:
    """Pair each packet with every clip that holds it, and close clips that have been passed."""
    ahead, near, number = deque(clips), deque[_Clip](), -1
    for item in packets:
        number = max(number, item.number)
        while ahead and (ahead[0].numbers.start <= number or ahead[0].start <= item.due + INSTANT):
            near.append(ahead.popleft())
        for clip in near:
            if item.number < 0:
                if clip.start - INSTANT <= item.shown < clip.end - INSTANT:
                    yield clip, item
            # Frames shown before the key frame lean on earlier ones, unless the source hid them.
            elif number in clip.numbers and not 0 <= shown[number] < clip.start - INSTANT:
                yield clip, item
        while near and near[0].numbers[-1] <= number and near[0].end <= item.due:
            near.popleft().closer.close()
        if not near and not ahead:
            return


def _write(clip: _Clip, item: Timed) -> None:
    """Write a packet at its time in the clip, and leave it as it was for the next clip."""
    assert clip.container is not None
    packet = item.packet
    stream, tick = packet.stream, packet.time_base
    pts, dts, duration = packet.pts, packet.dts, packet.duration
    stamp, time = (pts, item.shown) if dts is None else (dts, item.due)
    shift = 0 if stamp is None else stamp - round((time - clip.start) / tick)
    packet.pts, packet.dts = (None if stamp is None else stamp - shift for stamp in (pts, dts))
    packet.stream = clip.streams[stream.index]
    clip.container.mux(packet)
    packet.stream, packet.time_base = stream, tick
    packet.pts, packet.dts, packet.duration = pts, dts, duration
