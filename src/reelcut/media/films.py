"""Pictures as a silent video that every browser plays: 8-bit 4:2:0 H.264."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from reelcut.arrays import Image, Size
from reelcut.images import PackedImage
from reelcut.media.encoding import H264, creating


@contextmanager
def film_writer(
    path: Path, size: Size, rate: Fraction, **options: str
) -> Iterator[Callable[[Image, float, float], None]]:
    """Take pictures of `size`, each with its time and duration. `options` go to x264."""

    def add(image: Image, time: float, duration: float) -> None:
        video.add(VideoFrame.from_ndarray(PackedImage(image).planes, "yuv420p"), time, duration)

    with creating(path) as container:
        even = size[0] + size[0] % 2, size[1] + size[1] % 2
        video = H264(container, even, rate, "yuv420p", **options)
        # Without tags, players would guess the colours from the size.
        codec = video.stream.codec_context
        codec.colorspace, codec.color_range = Colorspace.ITU601, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        yield add
        video.finish()
