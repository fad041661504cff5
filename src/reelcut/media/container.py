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
from reelcut.media.endings import Extent
from reelcut.media.transport import TransportCheck

Packet: TypeAlias = "av.Packet[Any]"

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg renders text files as video.
_INDEXED = {"avi", "mov"}  # These list every packet.
_CHUNK_HEADER = 8  # Bytes between where AVI lists a packet and where its data starts.
_BROADCAST = {"mpegts", "mpeg", "h264", "hevc", "mpegvideo"}  # A recording may start anywhere.
_LOG_SETTINGS = threading.RLock()
# PyAV 18 refuses tags that are not UTF-8 unless told otherwise. Later ones have no such option.
_LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
)


class Loss(NamedTuple):
    """Data is missing at this point among the packets."""

    reason: str


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Open a file's main video stream, for decoding on one thread."""
    with _logged_errors() as errors:
        container = _open(path)
    # Opening reads ahead, and a demuxer tells of a fault only once. Have it met in its place.
    if format_of(container) == "matroska" and _losses(errors, container):
        container.close()
        with _logged_errors() as errors:
            container = _open(path, probesize="32")
        for loss in _losses(errors, container):
            if "EBML" in loss.reason:  # The first frames were passed over in search of sound data.
                container.close()
                raise DamagedError(f"{path} is damaged at 00:00:00.00 ({loss.reason})")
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
    form, path = format_of(container), Path(container.name)
    listed = len(stream.index_entries) if form in _INDEXED else 0
    transport = TransportCheck(path, stream.id) if form == "mpegts" else None
    extent, count, cut_off = Extent(container, stream), 0, False
    started = form not in _BROADCAST
    for packet in _demux(container):
        if isinstance(packet, Loss):
            yield packet
            continue
        if packet.size == 0:
            continue
        cut_off = packet.is_corrupt
        extent.add(packet)
        if packet.stream_index != stream.index:
            continue
        if count < listed:
            entry = stream.index_entries[count]
            if (packet.pos or 0) > entry.pos + _CHUNK_HEADER + entry.size:
                listed = 0
                yield Loss("a listed frame is missing")
        count += 1
        if transport:
            if transport.lost_before(packet.pos, packet.dts, packet.duration):
                yield Loss("transport packets are missing")
        elif packet.is_corrupt:
            yield Loss("a frame is incomplete")
        started = started or packet.is_keyframe
        if started:
            yield packet
    if (
        (transport.lost_at_end() if transport else cut_off)
        or any(stream.index_entries[index].size for index in range(count, listed))
        or extent.falls_short(form)
    ):
        yield Loss("it holds less than it says")


def _open(path: Path, **options: str) -> InputContainer:
    try:
        container: InputContainer = av.open(
            str(path.absolute()),  # A relative name with a colon would be taken for a protocol.
            container_options={"protocol_whitelist": "file", **options},  # Playlists name URLs.
            **_LENIENT_TAGS,
        )
    except av.FFmpegError as error:
        if isinstance(error, PermissionError):
            raise
        raise DamagedError(
            f"{path} is not a video, or is damaged or ends early so that nothing can be read "
            f"from 00:00:00.00 on ({error.strerror})"
        ) from None
    return container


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
        except IndexError:  # PyAV trips at the very end if a stream appeared in mid-file.
            return
        yield from _losses(errors, container)
        if packet is None:
            return
        yield packet


def _losses(errors: list[tuple[int, str, str]], container: InputContainer) -> list[Loss]:
    return [Loss(text.strip()) for _, origin, text in errors if origin == container.format.name]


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
