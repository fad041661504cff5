"""Animated WebP, which the FFmpeg in PyAV 18 cannot decode."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from av.video.frame import VideoFrame
lazy from PIL import Image

from reelcut.errors import DamagedError
from reelcut.text import clock

_UNTIMED = 0.1  # Seconds for which browsers show a frame that has no duration.


def webp_frames(path: Path) -> Iterator[tuple[VideoFrame, float]]:
    """Each frame, with the seconds that it lasts."""
    time = 0.0
    try:
        with Image.open(path) as image:
            for index in range(getattr(image, "n_frames", 1)):
                image.seek(index)
                frame = VideoFrame.from_ndarray(np.array(image.convert("RGB")), "rgb24")
                duration = image.info.get("duration", 0) / 1000 or _UNTIMED
                yield frame, duration
                time += duration
            if _n_frames_stored(path) > index + 1:
                raise DamagedError(f"{path} is damaged: it has frames that cannot be read")
    except (OSError, EOFError, Image.DecompressionBombError) as error:
        raise DamagedError(f"{path} cannot be read from {clock(time)} on ({error})") from None


def _n_frames_stored(path: Path) -> int:
    """The chunks that are frames, or were: libwebp passes over one with a broken name."""
    data, at, count = np.memmap(path, np.uint8, "r"), 12, 0
    end = 8 + int.from_bytes(data[4:8].tobytes(), "little")
    while at < end and (head := data[at : at + 28].tobytes()):
        count += head[:4] in (b"ANMF", bytes(4)) or head[24:] in (b"VP8 ", b"VP8L", b"ALPH")
        at += 8 + (int.from_bytes(head[4:8], "little") + 1) // 2 * 2
    return count
