"""Open a file with FFmpeg, and hear what its demuxer says."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import av.logging
from av.container import InputContainer
from av.video.stream import VideoStream

from reelcut.errors import DamagedError, ReelcutError

type Packet = av.Packet[Any]

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg renders text files as video.
_MAX_FAILURES = 1000  # Reads in a row. Each passes over a packet, unless the demuxer is stuck.
_BATCH_BYTES = 1 << 16  # Read at a time, since to start listening costs more than a small packet.
_LOG_SETTINGS = threading.RLock()
# PyAV 18 fails on a tag that is not UTF-8 unless it is told otherwise. 19 has no such option.
_LENIENT: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__[:3] == "18." else {}


def open_container(path: Path) -> tuple[InputContainer, bool]:
    """The open file, and whether the demuxer had to pass over its first frames."""
    with _logged_errors() as errors:
        container = _open(path)
    if format_of(container) != "matroska" or not _complaints(errors, container):
        return container, False
    # Opening reads ahead, and this demuxer tells of a fault only once. Have it met in its place.
    container.close()
    with _logged_errors() as errors:
        container = _open(path, probesize="32")
    return container, bool(_complaints(errors, container))


def format_of(container: InputContainer) -> str:
    """The demuxer's first name, such as `mov` for the MP4 family."""
    return container.format.name.split(",")[0]


def main_video(container: InputContainer, path: Path) -> VideoStream:
    """The stream that a player would show, which is no cover picture or poster."""
    streams = [
        stream
        for stream in container.streams.video
        if not stream.disposition & av.stream.Disposition.attached_pic
    ]
    if not streams or container.format.name in _TEXT_FORMATS:
        raise ReelcutError(f"{path} has no video stream")
    best = container.streams.best("video")
    stream = max(streams, key=lambda stream: (stream.frames != 1, stream is best))
    if stream.codec_context is None:
        raise ReelcutError(f"{path} uses a video codec that PyAV cannot decode")
    return stream


def demux(container: InputContainer) -> Iterator[Packet | str]:
    """The packets of all streams, and the demuxer's words wherever it fails or logs an error."""
    packets, failures = container.demux(), 0
    while failures < _MAX_FAILURES:
        batch: list[Packet | str] = []
        size = 0
        with _logged_errors() as errors:
            try:
                for packet in packets:
                    if errors:
                        batch += _complaints(errors, container)
                        errors.clear()
                    if packet.size:
                        batch.append(packet)
                        size, failures = size + packet.size, 0
                        if size > _BATCH_BYTES:
                            break
                else:
                    failures = _MAX_FAILURES
            except av.FFmpegError as error:
                packets, failures = container.demux(), failures + 1
                errors[:] = [(av.logging.ERROR, container.format.name, str(error))]
            except IndexError:  # PyAV trips at the very end if a stream appeared in mid-file.
                failures = _MAX_FAILURES
        yield from batch + _complaints(errors, container)


def _open(path: Path, **options: str) -> InputContainer:
    try:
        container: InputContainer = av.open(
            str(path.absolute()),  # A relative name with a colon would be taken for a protocol.
            "r",
            container_options={"protocol_whitelist": "file", **options},  # Playlists name URLs.
            **_LENIENT,
        )
    except av.FFmpegError as error:
        if isinstance(error, PermissionError):
            raise
        formats = [av.ContainerFormat(name) for name in av.formats_available]
        if path.suffix and all(path.suffix[1:].lower() not in form.extensions for form in formats):
            raise ReelcutError(f"{path} is not a kind of file that reelcut reads") from None
        raise DamagedError(
            f"{path} is not a video, or is damaged or ends early so that nothing can be read "
            f"from 00:00:00.000 on ({error.strerror})"
        ) from None
    return container


def _complaints(errors: list[tuple[int, str, str]], container: InputContainer) -> list[str]:
    return [text for _, origin, text in errors if origin == container.format.name]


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
