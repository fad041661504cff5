"""A video's audio on the video's own clock."""

from collections.abc import Generator, Iterator
from fractions import Fraction
from typing import cast

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer

from reelcut.arrays import Singles
from reelcut.media.clock import Joins
from reelcut.media.container import Packet, demux
from reelcut.media.demuxing import open_video
from reelcut.media.video import Video

# AAC's layouts, by their number of channels. It keeps only the bass of a low-frequency channel,
# so the layouts with one, in fourth place, are for the tracks that have it there too.
_LAYOUTS = ("", "mono", "stereo", "3.0", "4.0", "5.0", "hexagonal", "7.0", "octagonal")
_LAYOUTS_WITH_BASS = {6: "5.1", 7: "6.1", 8: "7.1"}
_MOST_CHANNELS = len(_LAYOUTS) - 1
_FALLBACK_RATE = 48_000
_BITS_PER_SAMPLE = 2  # 96 kbit/s a channel at 48 kHz, where FFmpeg's AAC is hard to tell apart.
# Stamps wobble by rounding. A larger gap or overlap is real, and is followed to stay in sync.
_WOBBLE_SECONDS = 0.02
_LONG_AGO = -(2**62)


def audio_tracks(container: InputContainer) -> tuple[list[AudioStream], list[str]]:
    """The audio streams that PyAV can read, and a note on each of the others."""
    streams = container.streams.audio
    known = [stream for stream in streams if (codec := stream.codec_context) and codec.channels]
    return known, [
        f"audio track {number} is empty or has a codec that PyAV lacks, and was left out"
        for number, stream in enumerate(streams, 1)
        if stream not in known
    ]


def audio_packets(video: Video, index: int, joins: Joins) -> Iterator[tuple[float, Packet]]:
    """The packets of one audio stream, each with its time in seconds from the first frame."""
    with open_video(video.path) as demuxer:
        tick = float(demuxer.container.streams[index].time_base or 0)
        origin = end = video.origin or 0.0
        position = 0
        for packet in demux(demuxer.container):
            if not isinstance(packet, str) and packet.stream_index == index:
                position = packet.pos or position
                stamp = end if packet.pts is None else joins.place(position, packet.pts * tick, end)
                end = stamp + (packet.duration or 0) * tick
                yield stamp - origin, packet


class AudioEncoder:
    """One audio stream, re-encoded for clip after clip. Where it has nothing, there is silence.

    Channels keep their order and are never mixed. More than AAC holds go on in further tracks.
    """

    def __init__(self, video: Video, stream: AudioStream, joins: Joins, start: float) -> None:
        codec = stream.codec_context
        known = codec.sample_rate in (av.Codec("aac", "w").audio_rates or ())
        self._rate = codec.sample_rate if known else _FALLBACK_RATE
        self._layout, self._language = codec.layout, stream.language
        self.has_errors = False
        self._blocks = self._decode(audio_packets(video, stream.index, joins), start)
        self._silence = np.zeros((codec.channels, self._rate), np.float32)
        self._block = _LONG_AGO, self._silence
        self._start = self._position = 0

    def begin(self, clip: OutputContainer, time: float) -> None:
        """Add tracks to a clip that starts at `time`."""
        names = [channel.name for channel in self._layout.channels]
        self._tracks: list[tuple[AudioStream, slice]] = []
        for first in range(0, len(names), _MOST_CHANNELS):
            part = slice(first, first + _MOST_CHANNELS)
            count = len(names[part])
            layout = names[part][3:4] == ["LFE"] and _LAYOUTS_WITH_BASS.get(count)
            stream = clip.add_stream("aac", self._rate)
            stream.codec_context.layout = av.AudioLayout(layout or _LAYOUTS[count])
            stream.codec_context.bit_rate = _BITS_PER_SAMPLE * self._rate * count
            if self._language:
                stream.metadata["language"] = self._language
            self._tracks.append((stream, part))
        self._clip = clip
        self._start = self._position = round(time * self._rate)

    def write_until(self, time: float) -> None:
        """Bring the clip's audio up to `time`."""
        while (count := round(time * self._rate) - self._position) > 0:
            offset, block = self._position - self._block[0], self._block[1]
            if offset >= block.shape[1]:
                self._block = next(self._blocks, (self._position, self._silence))
                continue
            due = self._silence[:, :-offset] if offset < 0 else block[:, offset:]
            samples = due[:, :count].copy()
            for stream, part in self._tracks:
                frame = AudioFrame.from_ndarray(samples[part], "fltp", stream.codec_context.layout)
                frame.sample_rate, frame.time_base = self._rate, Fraction(1, self._rate)
                frame.pts = self._position - self._start
                self._clip.mux(stream.encode(frame))
            self._position += samples.shape[1]

    def finish(self) -> None:
        """Write what the encoders still hold."""
        for stream, _ in self._tracks:
            self._clip.mux(stream.encode())

    def close(self) -> None:
        """Let go of the source."""
        self._blocks.close()

    def _decode(
        self, packets: Iterator[tuple[float, Packet]], start: float
    ) -> Generator[tuple[int, Singles]]:
        """Positions and blocks of shape (channels, samples), from a second before `start`."""
        position, form = _LONG_AGO, None
        for time, packet in packets:
            if time < start - 1:
                continue
            try:
                frames = cast("list[AudioFrame]", packet.decode())
            except av.FFmpegError:
                self.has_errors = True
                continue
            if frames and frames[0].pts is not None and packet.pts is not None:
                # A decoder drops its start-up samples, so a frame may begin after its packet.
                time += (frames[0].pts - packet.pts) * float(packet.time_base)
            if frames and abs(position / self._rate - time) > _WOBBLE_SECONDS:
                position = round(time * self._rate)
            for frame in frames:
                if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    # The resampler mixes to the layout that it is given, so give it the frame's.
                    fits = frame.layout.nb_channels == self._layout.nb_channels
                    layout = frame.layout if fits else self._layout
                    resampler = av.AudioResampler("flt", layout, self._rate, threads=1)
                frame.pts = None
                for converted in resampler.resample(frame):
                    block = converted.to_ndarray().reshape(converted.samples, -1).T
                    yield position, np.asarray(block, np.float32)
                    position += converted.samples
