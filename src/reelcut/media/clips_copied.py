"""Clips whose packets are copied as they are."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from typing import NamedTuple

from av.container import OutputContainer
from av.stream import Stream

from reelcut.media.audio import audio_packets, audio_tracks
from reelcut.media.clock import INSTANT, Joins
from reelcut.media.container import Packet
from reelcut.media.copy_plan import (
    Clip,
    NotCopyableError,
    Table,
    check_clips,
    packet_table,
    plan_clips,
)
from reelcut.media.demuxing import Demuxer, open_video
from reelcut.media.encoding import creating
from reelcut.media.excerpts import Excerpts
from reelcut.media.video import Video
from reelcut.progress import track

# A demuxer that serves several formats: the muxer for each extension, the usual one first.
_FAMILIES = {
    "mov": {".mp4": "mp4", ".mov": "mov", ".3gp": "3gp"},
    "matroska": {".mkv": "matroska", ".webm": "webm"},
    "mpeg": {".mpg": "mpeg", ".mpeg": "mpeg", ".vob": "vob"},
}
_MOST_EARLIER = 3  # Key frames. With intra refresh, the picture is whole only one or two later.


class _Timed(NamedTuple):
    due: float
    """Seconds from the first frame."""
    packet: Packet
    stream: int
    number: int | None = None
    """A video packet's place in its stream."""

    def reaches(self, clip: Clip) -> bool:
        """Whether it is at or after a clip's start."""
        if self.number is None:
            return self.due > clip.span[0] - INSTANT
        return self.number >= clip.numbers.start


def copy_clips(excerpts: Excerpts) -> list[str]:
    """Write each excerpt to its stem, in the source's format. Returns a note for each moved cut."""
    video = Video(excerpts.path, excerpts.rate)
    with open_video(video.path) as demuxer:
        coded_aspect = demuxer.stream.codec_context.sample_aspect_ratio or 1
        if video.pixel_aspect != coded_aspect and demuxer.form != "mov":
            raise NotCopyableError(video.path, "its pixel shape would be lost")
        if demuxer.form.startswith("webp"):
            raise NotCopyableError(video.path, "it is an animated picture")
        table = packet_table(demuxer, video, excerpts.times[:-1])
        for earlier in range(_MOST_EARLIER):
            with suppress(NotCopyableError):
                return _copy(excerpts, video, demuxer, table, earlier)
        return _copy(excerpts, video, demuxer, table, _MOST_EARLIER)


def _copy(excerpts: Excerpts, video: Video, read: Demuxer, table: Table, earlier: int) -> list[str]:
    """Write and check clips that start `earlier` key frames before the nearest."""
    suffix = video.path.suffix.lower()
    muxers = _FAMILIES.get(read.form, {suffix: read.form})
    suffix = suffix if suffix in muxers else next(iter(muxers))
    # Only Blu-ray's kind of transport stream, as in camcorders, can name its PCM.
    blu_ray = suffix in (".mts", ".m2ts") or "pcm_bluray" in video.audio_codecs
    options = {"mpegts_m2ts_mode": "1"} if blu_ray and read.form == "mpegts" else {}
    tag = read.stream.codec_context.codec_tag  # A template leaves it out.
    clips = list(plan_clips(excerpts, table, suffix, earlier))
    audio, notes = audio_tracks(read.container)
    tracks = (_audio_packets(video, stream.index, read.joins) for stream in audio)
    merged = heapq.merge(_video_packets(video), *tracks, key=lambda item: item.due)
    try:
        for clip, items in _dealt(iter(track(merged, "splitting", unit="packets")), clips):
            with creating(clip.path, muxers[suffix], excerpts.comment, **options) as output:
                streams = _add_streams(output, video, [read.stream, *audio])
                output.streams.video[0].codec_context.codec_tag = tag
                zero = clip.span[0] + (video.origin or 0)
                for item in items:
                    _mux(output, item.packet, streams[item.stream], zero)
    except ValueError as error:
        raise NotCopyableError(video.path, error) from error
    return check_clips(video, table, clips) + notes


def _video_packets(video: Video) -> Iterator[_Timed]:
    due = -math.inf
    with open_video(video.path) as demuxer:
        for number, _, packet, _ in demuxer:
            if not demuxer.has_stamps:
                due = math.inf  # There is no audio to wait for.
            elif packet.dts is not None:
                due = packet.dts * demuxer.tick - (video.origin or 0)
            yield _Timed(due, packet, packet.stream_index, number)


def _audio_packets(video: Video, index: int, joins: Joins) -> Iterator[_Timed]:
    latest = -math.inf
    for time, packet in audio_packets(video, index, joins):
        if time > latest:  # The audio of two joined recordings may overlap.
            packet.pts = packet.dts = round((time + (video.origin or 0)) / float(packet.time_base))
            yield _Timed(latest := time, packet, index)


def _dealt(packets: Iterator[_Timed], clips: list[Clip]) -> Iterator[tuple[Clip, Iterator[_Timed]]]:
    """Each clip with its packets. Those that it shares with the next wait in memory."""
    shared: list[_Timed] = []

    def own(clip: Clip, following: Clip | None) -> Iterator[_Timed]:
        waiting, number = iter(shared.copy()), -1
        shared.clear()
        for item in chain(waiting, packets):
            if following and item.reaches(following):
                shared.append(item)
            if item.number is None:
                if item.reaches(clip) and item.due < clip.span[1] - INSTANT:
                    yield item
            elif (number := item.number) in clip.numbers and number not in clip.dropped:
                yield item
            if number >= clip.numbers[-1] and item.due >= clip.span[1]:
                shared.extend(waiting)
                return

    return ((clip, own(clip, following)) for clip, following in zip_longest(clips, clips[1:]))


def _add_streams(output: OutputContainer, video: Video, sources: list[Stream]) -> dict[int, Stream]:
    streams = {each.index: output.add_stream_from_template(each, opaque=True) for each in sources}
    for source in sources:
        if source.language:
            streams[source.index].metadata["language"] = source.language
    if video.pixel_aspect != 1:
        output.streams.video[0].codec_context.sample_aspect_ratio = video.pixel_aspect
    return streams


def _mux(output: OutputContainer, packet: Packet, target: Stream, zero: float) -> None:
    """Write a packet with stamps that count from `zero`, and restore them for the next clip."""
    pts, dts, duration, tick = packet.pts, packet.dts, packet.duration, packet.time_base
    shift = round(zero / float(tick))
    packet.pts, packet.dts = (None if stamp is None else stamp - shift for stamp in (pts, dts))
    packet.stream = target
    output.mux(packet)
    packet.pts, packet.dts, packet.duration, packet.time_base = pts, dts, duration, tick
