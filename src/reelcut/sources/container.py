"""Open a video file and read its packets, noticing what the container has lost."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import av
import av.logging
from av.container import InputContainer
from av.video.stream import VideoStream

from reelcut.errors import DamagedError, ReelcutError
from reelcut.sources.limits import MAX_PIXELS

Packet: TypeAlias = "av.Packet[Any]"

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg renders text files as video.
_INDEXED = {"avi", "mov"}  # These list every packet.
_BROADCAST = {"mpegts", "mpeg", "h264", "hevc", "mpegvideo"}  # A recording may start anywhere.
_DURATION_DECLARED = {"flv", "asf"}  # These end silently, but their header says when they should.
_DURATION_SLACK = 0.5  # Seconds by which a sound file's header and packets may disagree.
_LOG_SETTINGS = threading.RLock()


class Loss(NamedTuple):
    """Data is missing at this point among the packets."""

    reason: str


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Open a file's main video stream, for decoding on one thread."""
    try:
        container = av.open(
            str(path.absolute()),  # A relative name with a colon would be taken for a protocol.
            metadata_errors="ignore",
            options={"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)},
        )
    except av.FFmpegError as error:
        if isinstance(error, PermissionError):
            raise
        raise DamagedError(
            f"{path} is not a video, or is damaged or ends early so that nothing can be read "
            f"from 00:00:00.00 on ({error.strerror})"
        ) from None
    with container:
        moving = [
            stream
            for stream in container.streams.video
            if not stream.disposition & av.stream.Disposition.attached_pic
        ]
        if not moving or container.format.name in _TEXT_FORMATS:
            raise ReelcutError(f"{path} has no video stream")
        best = container.streams.best("video")
        stream = next((stream for stream in moving if stream is best), moving[0])
        if stream.codec_context is None:
            raise ReelcutError(f"{path} uses a video codec that PyAV cannot decode")
        stream.thread_count = 1
        yield container, stream


def format_of(container: InputContainer) -> str:
    """The demuxer's first name, such as `mov` for the MP4 family."""
    return container.format.name.split(",")[0]


def read_packets(container: InputContainer, stream: VideoStream) -> Iterator["Packet | Loss"]:
    """Yield the stream's packets, and a `Loss` wherever the container shows one."""
    form = format_of(container)
    listed = len(stream.index_entries) if form in _INDEXED else 0
    count, end, cut_off, started = 0, 0.0, False, form not in _BROADCAST
    continuity = _Continuity()
    for packet in _demux(container):
        if isinstance(packet, Loss):
            yield packet
            continue
        if packet.size == 0:
            continue
        cut_off = packet.is_corrupt
        if packet.pts is not None:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream_index != stream.index:
            continue
        if count < listed:
            entry = stream.index_entries[count]
            if (packet.pos or 0) > entry.pos + entry.size:
                listed = 0
                yield Loss("a listed frame is missing")
        count += 1
        if form == "mpegts":
            if continuity.broken_before(packet):
                yield Loss("transport packets are missing")
        elif packet.is_corrupt:
            yield Loss("a frame is incomplete")
        started = started or packet.is_keyframe
        if started:
            yield packet
    declared = (container.duration or 0) / av.time_base if form in _DURATION_DECLARED else 0
    if (
        cut_off
        or any(stream.index_entries[index].size for index in range(count, listed))
        or end < declared - _DURATION_SLACK
        or (form == "avi" and _riff_is_short(Path(container.name)))
    ):
        yield Loss("its last part is missing")


class _Continuity:
    """Tell lost transport packets from two recordings joined end to end.

    Both break the packet counter, which FFmpeg flags up to two frames early. Only a loss also
    makes time jump ahead.
    """

    def __init__(self) -> None:
        self._doubtful = 0
        self._due: int | None = None

    def broken_before(self, packet: Packet) -> bool:
        self._doubtful = 4 if packet.is_corrupt else self._doubtful - 1
        if packet.dts is None or not packet.duration:
            return False
        late = self._due is not None and packet.dts - self._due > packet.duration / 2
        self._due = packet.dts + packet.duration
        return late and self._doubtful > 0


def _demux(container: InputContainer) -> Iterator["Packet | Loss"]:
    """Packets of all streams. Some demuxers only log an error and go on, so listen for that."""
    packets = container.demux()
    while True:
        try:
            with _logged_errors() as errors:
                packet = next(packets, None)
        except av.FFmpegError as error:
            yield Loss(error.strerror or "unreadable data")
            return
        for _, origin, message in errors:
            if origin == container.format.name:
                yield Loss(message.strip())
        if packet is None:
            return
        yield packet


@contextmanager
def _logged_errors() -> Iterator[list[tuple[int, str, str]]]:
    with _LOG_SETTINGS:
        level, skip = av.logging.get_level(), av.logging.get_skip_repeated()
        av.logging.set_level(av.logging.ERROR)
        av.logging.set_skip_repeated(False)
        try:
            with av.logging.Capture() as errors:
                yield errors
        finally:
            av.logging.set_level(level)
            av.logging.set_skip_repeated(skip)


def _riff_is_short(path: Path) -> bool:
    """Whether an AVI file is shorter than its first chunk says. A streamed one says 2³² - 1."""
    with path.open("rb") as file:
        declared = int.from_bytes(file.read(8)[4:], "little")
    return path.stat().st_size < declared + 8 < 2**32 - 1
