"""Animated WebP, which the FFmpeg in PyAV 18 cannot decode."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from av.video.frame import VideoFrame

from reelcut.errors import DamagedError
from reelcut.text import clock

_UNTIMED = 0.1  # Seconds for which browsers show a frame that has no duration.


def webp_frames(path: Path) -> Iterator[tuple[VideoFrame, float]]:
    """Each frame, with the seconds that it lasts."""
    from PIL import Image

    time = 0.0
    try:
        with Image.open(path) as image:
            for index in range(getattr(image, "n_frames", 1)):
                image.seek(index)
                frame = VideoFrame.from_ndarray(np.array(image.convert("RGB")), "rgb24")
                duration = image.info.get("duration", 0) / 1000 or _UNTIMED
                yield frame, duration
                time += duration
    except (OSError, EOFError, Image.DecompressionBombError) as error:
        raise DamagedError(f"{path} cannot be read from {clock(time)} on ({error})") from None
