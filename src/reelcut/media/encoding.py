"""H.264 in MP4, with each frame at its own time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer
from av.video.frame import PictureType, VideoFrame
from av.video.stream import VideoStream

from reelcut.arrays import Size

# A whole number of ticks for every frame of 23.976, 24, 25, 29.97, 30, 48, 50, 60 and 120 a second.
TICK = Fraction(1, 120_000)


@contextmanager
def creating(
    path: Path, form: str = "mp4", comment: str = "", **options: str
) -> Iterator[OutputContainer]:
    """A new video file. An MP4 has its index in front, so that it plays while it downloads."""
    if form in ("mp4", "mov"):
        options |= {"movflags": "+faststart", "movie_timescale": str(TICK.denominator)}
    try:
        container = av.open(str(path.absolute()), "w", form, container_options=options)
        if comment:
            container.metadata["comment"] = comment
        try:
            yield container
        except BaseException:
            with suppress(av.FFmpegError):  # The first error is the one that matters.
                container.close()
            raise
        container.close()
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from error


def add_comment(path: Path, comment: str) -> None:
    """Copy a silent MP4 in place to give it a comment, which PyAV takes only before any frame."""
    plain = path.rename(path.with_name("plain"))
    with av.open(str(plain.absolute())) as source, creating(path, comment=comment) as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    plain.unlink()


class H264:
    """A video stream that is encoded on one thread."""

    def __init__(
        self, container: OutputContainer, size: Size, rate: Fraction, pixels: str, **options: str
    ) -> None:
        # B-frames make the MP4 muxer misjudge the length of variable-rate video.
        options = {"preset": "veryfast", "bf": "0", **options}
        self.stream: VideoStream = container.add_stream("libx264", rate, options)
        codec = self.stream.codec_context
        (codec.height, codec.width), codec.pix_fmt, codec.thread_count = size, pixels, 1
        self.stream.time_base = codec.time_base = TICK
        self._container, self._last = container, -1
        self._durations: dict[int | None, int] = {}

    def add(self, frame: VideoFrame, time: float, duration: float) -> None:
        """Encode a frame of the stream's size and format. Times are in seconds."""
        self._last = max(self._last + 1, round(time / TICK))
        frame.time_base, frame.pts = TICK, self._last
        self._durations[self._last] = max(1, round(duration / TICK))
        frame.pict_type = PictureType.NONE  # Or the encoder would copy the source's choice.
        self._encode(frame)

    def finish(self) -> None:
        """Write the frames that the encoder still holds."""
        self._encode(None)

    def _encode(self, frame: VideoFrame | None) -> None:
        for packet in self.stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)  # The encoder forgets them.
            self._container.mux(packet)
