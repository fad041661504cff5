"""Frame-exact clips, re-encoded as H.264 and AAC in one pass over the source."""

from collections import deque
from contextlib import ExitStack, closing

import numpy as np
from av.container import OutputContainer
from av.sidedata.sidedata import Type
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from reelcut.media.audio import AudioEncoder, audio_tracks
from reelcut.media.demuxing import open_video
from reelcut.media.display import matrix_of
from reelcut.media.encoding import H264, creating
from reelcut.media.excerpts import Excerpts
from reelcut.media.video import Video
from reelcut.progress import track

_QUALITY = "18"  # x264's rate factor at which a second generation looks like the first.


def encode_clips(excerpts: Excerpts) -> list[str]:
    """Write each excerpt to its stem plus ".mp4". Returns notes on audio that was lost."""
    video, times = Video(excerpts.path, excerpts.rate), excerpts.times.tolist()
    with open_video(video.path) as demuxer, ExitStack() as stack:
        streams, notes = audio_tracks(demuxer.container)
        if streams and demuxer.may_restart:
            deque(demuxer, maxlen=0)  # Finds the joins.
        tracks = [
            stack.enter_context(closing(AudioEncoder(video, stream, demuxer.joins, times[0])))
            for stream in streams
        ]
        frames = iter(track(video.frames_at(times[:-1]), "splitting", len(times) - 1))
        for path, start, end in excerpts.named(".mp4"):
            with creating(path, comment=excerpts.comment) as clip:
                picture = _Picture(clip, video)
                for audio in tracks:
                    audio.begin(clip, times[start])
                for index, item in zip(range(start, end), frames, strict=False):
                    picture.add(item.frame, item.time - times[start], times[index + 1] - item.time)
                    for audio in tracks:
                        audio.write_until(times[index + 1])
                picture.h264.finish()
                for audio in tracks:
                    audio.finish()
    if any(audio.has_errors for audio in tracks):
        notes.append(f"some audio in {video.path.name} cannot be decoded, and is silent in clips")
    return notes


class _Picture:
    """A clip's video, with the source's size, pixel shape, rotation, depth and colours."""

    def __init__(self, clip: OutputContainer, video: Video) -> None:
        first = video.first.frame
        height, width = first.height, first.width
        # H.264 can halve the colour planes only where both sides are even.
        pixels = "yuv444p" if height % 2 or width % 2 else "yuv420p"
        pixels += "10le" if first.format.components[0].bits > 8 else ""
        fields = {"flags": "+ildct"} if first.interlaced_frame and height % 4 == 0 else {}
        self.h264 = H264(clip, (height, width), video.rate, pixels, crf=_QUALITY, **fields)
        codec, self._scaler = self.h264.stream.codec_context, VideoReformatter()
        is_rgb = first.format.is_rgb or first.format.has_palette
        # One matrix on both sides of the scaler leaves the planes, and so their tag, as they are.
        self._matrix = Colorspace.ITU709 if is_rgb else matrix_of(first)
        codec.colorspace = Colorspace.ITU709 if is_rgb else first.colorspace
        codec.color_range, codec.sample_aspect_ratio = ColorRange.MPEG, video.pixel_aspect
        codec.color_primaries, codec.color_trc = first.color_primaries, first.color_trc
        if matrix := first.side_data.get(Type.DISPLAYMATRIX):
            self.h264.stream.set_display_matrix(np.frombuffer(bytes(matrix), np.int32).tolist())

    def add(self, frame: VideoFrame, time: float, duration: float) -> None:
        codec = self.h264.stream.codec_context
        converted = self._scaler.reformat(
            frame,
            codec.width,
            codec.height,
            codec.pix_fmt,
            src_colorspace=matrix_of(frame),
            dst_colorspace=self._matrix,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        self.h264.add(converted, time, duration)
