"""A video's sound as samples on the video's own clock."""

from collections.abc import Generator, Iterator
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from numpy.typing import NDArray

from reelcut.media.clock import Clock
from reelcut.media.container import Packet, open_video
from reelcut.media.packets import may_restart

Samples = NDArray[np.float32]
"""(channels, samples)."""

# What AAC calls each number of channels. Any other number is mixed down to stereo.
_LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 4: "4.0", 5: "5.0", 6: "5.1", 7: "6.1", 8: "7.1"}
_FALLBACK_RATE = 48_000
_BITS_PER_SAMPLE = 2  # 96 kbit/s a channel at 48 kHz, where FFmpeg's AAC is hard to tell apart.
# Stamps wobble by rounding. A larger gap or overlap is real, and is followed to stay in sync.
_WOBBLE_SECONDS = 0.02


def sound_tracks(container: InputContainer) -> tuple[list[AudioStream], list[str]]:
    """The audio streams that PyAV knows the codec of, and a note on each of the others."""
    known = [stream for stream in container.streams.audio if stream.codec_context is not None]
    return known, [
        f"sound track {number} has a codec that PyAV lacks and was left out"
        for number, stream in enumerate(container.streams.audio, 1)
        if stream not in known
    ]


def sound_packets(path: Path, index: int, origin: float | None) -> Iterator[tuple[float, Packet]]:
    """The packets of one audio stream, each with its time in seconds from the first frame."""
    with open_video(path) as (container, _):
        restarts = may_restart(container)
        clock, stream = Clock(1e-4, origin), container.streams[index]
        tick = float(stream.time_base or 0)
        try:
            for packet in container.demux(stream):
                if packet.size:
                    stamp = None if packet.pts is None else packet.pts * tick
                    clock.advance(stamp, (packet.duration or 0) * tick, restarts=restarts)
                    yield clock.time, packet
        except av.FFmpegError:
            return  # Only a partial result reads this far into a damaged file.


class Sound:
    """One audio stream, re-encoded for clip after clip. Where it has nothing, there is silence."""

    def __init__(self, path: Path, stream: AudioStream, origin: float | None, start: float) -> None:
        self.has_errors = False
        known = stream.rate in (av.Codec("aac", "w").audio_rates or ())
        self._rate = stream.rate if known else _FALLBACK_RATE
        self._layout = av.AudioLayout(_LAYOUTS.get(stream.channels, "stereo"))
        self._language = stream.language
        self._blocks = self._decode(sound_packets(path, stream.index, origin), start)
        self._block = next(self._blocks, None)
        self._start = self._position = 0

    def begin(self, clip: OutputContainer, time: float) -> None:
        """Add a stream to a clip that starts at `time`."""
        self._stream: AudioStream = clip.add_stream("aac", self._rate, layout=self._layout)
        self._stream.bit_rate = _BITS_PER_SAMPLE * self._rate * self._layout.nb_channels
        if self._language:
            self._stream.metadata["language"] = self._language
        self._clip = clip
        self._start = self._position = round(time * self._rate)

    def write_until(self, time: float) -> None:
        """Bring the clip's sound up to `time`."""
        while (count := min(round(time * self._rate) - self._position, self._rate)) > 0:
            frame = AudioFrame.from_ndarray(self._read(count), "fltp", self._layout)
            frame.sample_rate, frame.time_base = self._rate, Fraction(1, self._rate)
            frame.pts = self._position - self._start
            self._clip.mux(self._stream.encode(frame))
            self._position += count

    def finish(self) -> None:
        """Write what the encoder still holds."""
        self._clip.mux(self._stream.encode())

    def close(self) -> None:
        """Let go of the source."""
        self._blocks.close()

    def _read(self, count: int) -> Samples:
        samples = np.zeros((self._layout.nb_channels, count), np.float32)
        while self._block is not None:
            position, block = self._block
            offset = position - self._position
            first, last = max(offset, 0), min(offset + block.shape[1], count)
            if first < last:
                samples[:, first:last] = block[:, first - offset : last - offset]
            if offset + block.shape[1] > count:
                break
            self._block = next(self._blocks, None)
        return samples

    def _decode(
        self, packets: Iterator[tuple[float, Packet]], start: float
    ) -> Generator[tuple[int, Samples], None, None]:
        """Blocks of samples and their positions, from a second before `start`."""
        position, form = -(2**62), None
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
                time += float((frames[0].pts - packet.pts) * packet.time_base)
            if frames and abs(position / self._rate - time) > _WOBBLE_SECONDS:
                position = round(time * self._rate)
            for frame in frames:
                if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    resampler = av.AudioResampler("fltp", self._layout, self._rate, threads=1)
                frame.pts = None
                for converted in resampler.resample(frame):
                    yield position, np.asarray(converted.to_ndarray(), np.float32)
                    position += converted.samples
