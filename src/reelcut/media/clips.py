"""Frame-exact clips, re-encoded as H.264 and AAC in one pass over the source."""

from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from itertools import chain, islice

import numpy as np
from av.container import OutputContainer
from av.sidedata.sidedata import Type
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from reelcut.arrays import Size
from reelcut.errors import ReelcutError
from reelcut.media.audio import Sound, sound_tracks
from reelcut.media.clock import INSTANT
from reelcut.media.container import open_video
from reelcut.media.decoding import Decoder
from reelcut.media.encoding import H264, creating
from reelcut.media.excerpts import Excerpts
from reelcut.media.packets import origin_of
from reelcut.progress import track
from reelcut.text import clock

_QUALITY = "18"  # x264's rate factor at which a second generation looks like the first.


def encode_clips(excerpts: Excerpts) -> list[str]:
    """Write each excerpt to its stem plus ".mp4". Returns notes on sound that was lost."""
    path, rate = excerpts.path, excerpts.rate
    times, origin = excerpts.times.tolist(), origin_of(path, rate)
    with ExitStack() as stack:
        container, stream = stack.enter_context(open_video(path))
        size, aspect = (stream.height, stream.width), stream.sample_aspect_ratio
        audio, notes = sound_tracks(container)
        sounds = [Sound(path, stream, origin, times[0]) for stream in audio]
        for sound in sounds:
            stack.callback(sound.close)
        frames = iter(track(_frames(excerpts, origin), "splitting", len(times) - 1))
        for stem, start, end in zip(excerpts.stems, excerpts.starts, excerpts.ends, strict=True):
            with creating(stem.with_suffix(".mp4")) as clip:
                if excerpts.comment:
                    clip.metadata["comment"] = excerpts.comment
                first = next(frames)
                picture = _Picture(clip, first, size, aspect, rate)
                for sound in sounds:
                    sound.begin(clip, times[start])
                for index, frame in enumerate(
                    chain([first], islice(frames, end - start - 1)), start
                ):
                    picture.add(frame, times[index] - times[start], times[index + 1] - times[index])
                    for sound in sounds:
                        sound.write_until(times[index + 1])
                picture.video.finish()
                for sound in sounds:
                    sound.finish()
    if any(sound.has_errors for sound in sounds):
        notes.append(f"some sound in {path.name} could not be decoded and is silent in the clips")
    return notes


def _frames(excerpts: Excerpts, origin: float | None) -> Iterator[VideoFrame]:
    """The very frames that were segmented, found by their times."""
    path, times = excerpts.path, excerpts.times
    decoder = Decoder(path, float(1 / excerpts.rate), origin, rough=False)
    decoder.wanted = float(times[0])
    decoded = (item for item in decoder if item.time >= decoder.wanted - INSTANT)
    for time in times[:-1]:
        item = next(decoded, None)
        if item is None or abs(item.time - time) > INSTANT:
            raise ReelcutError(
                f"{path} has changed: it has no frame at {clock(time)}; segment it again"
            )
        yield item.frame


class _Picture:
    """A clip's video, with the source's size, pixel shape, rotation, depth and colours."""

    def __init__(
        self,
        clip: OutputContainer,
        first: VideoFrame,
        size: Size,
        aspect: Fraction | None,
        rate: Fraction,
    ) -> None:
        height, width = size if all(size) else (first.height, first.width)
        # H.264 can halve the colour planes only where both sides are even.
        pixels = "yuv444p" if height % 2 or width % 2 else "yuv420p"
        pixels += "10le" if first.format.components[0].bits > 8 else ""
        fields = {"flags": "+ildct"} if first.interlaced_frame and height % 4 == 0 else {}
        self.video = H264(clip, (height, width), rate, pixels, crf=_QUALITY, **fields)
        stream, self._scaler = self.video.stream, VideoReformatter()
        self._is_rgb = first.format.is_rgb or first.format.has_palette
        stream.colorspace = Colorspace.ITU709 if self._is_rgb else first.colorspace
        stream.color_range = ColorRange.MPEG
        stream.color_primaries, stream.color_trc = first.color_primaries, first.color_trc
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        if matrix := first.side_data.get(Type.DISPLAYMATRIX):
            stream.set_display_matrix(np.frombuffer(bytes(matrix), np.int32).tolist())

    def add(self, frame: VideoFrame, time: float, duration: float) -> None:
        stream = self.video.stream
        converted = self._scaler.reformat(
            frame,
            stream.width,
            stream.height,
            stream.pix_fmt,
            dst_colorspace=Colorspace.ITU709 if self._is_rgb else None,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        self.video.add(converted, time, duration)
