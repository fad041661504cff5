"""Read frames once: a vector for each, a few small pictures a second, and the shot changes."""

from array import array
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Bytes, Doubles, Indices
from reelcut.events.semantic import FrameFeatures, SemanticFeatures
from reelcut.images import PackedImage, resized
from reelcut.shots.detector import ShotDetector, Shots
from reelcut.shots.thumbnails import THUMBNAIL_SIZE, Thumbnail
from reelcut.sources.frames import FrameSource

__all__ = ["Description", "FrameFeatures", "Samples", "describe"]

Vectors = NDArray[np.float16 | np.float32]

# The layout is the mean colour of each cell, scaled so that black and white are 1 apart. Two colour
# histograms are up to 1.41 apart, and count for more because a turn of the camera spares them.
LAYOUT = 3, 4
LAYOUT_SCALE = np.float32(1 / (255 * np.sqrt(3 * LAYOUT[0] * LAYOUT[1])))
# Enough to see a distant figure come and go, in under 5 kB a second.
SAMPLE_SIZE, SAMPLE_RATE = (24, 32), 4
USUAL_RATE = 25


class Samples(NamedTuple):
    """Small pictures of at most `SAMPLE_RATE` frames a second, the first frame among them."""

    frames: Indices
    planes: Bytes
    """A `PackedImage`'s for each. Bars stay, so that a pixel always shows the same place."""

    @property
    def luma(self) -> Bytes:
        """(N, *SAMPLE_SIZE), from 16 for black to 235 for white."""
        return self.planes[:, : SAMPLE_SIZE[0]]

    def between(self, start: int, stop: int) -> "Samples":
        """A view of those from frame `start` to before `stop`."""
        inside = slice(*np.searchsorted(self.frames, [start, stop]))
        return Samples(self.frames[inside], self.planes[inside])


class Description(NamedTuple):
    """What the events pipeline needs to know about some frames."""

    vectors: Vectors
    """(K, P), one row a frame."""
    semantic: bool
    """Whether the vectors are the user's features."""
    times: Doubles
    """(K + 1,), in seconds. Frames without times come at `USUAL_RATE`."""
    samples: Samples
    shots: Shots


def describe(source: FrameSource, features: FrameFeatures = None) -> Description:
    """Read `source` once, in O(K) time and memory.

    Without `features`, a vector is the root of a colour histogram and a coarse layout.
    """
    semantic = None if features is None else SemanticFeatures(features, source.size)
    detector = ShotDetector(photos=source.kind == "photos")
    values, sampled, planes, last_tick = bytearray(), array("q"), bytearray(), None
    for count, frame in enumerate(source.frames(rough=semantic is None)):
        thumbnail = Thumbnail(frame.image(THUMBNAIL_SIZE))
        detector.push(thumbnail, frame.time)
        if semantic:
            semantic.push(frame)
        else:
            values += _colour_and_layout(thumbnail).tobytes()
        tick = (count / USUAL_RATE if frame.time is None else frame.time) * SAMPLE_RATE // 1
        if tick != last_tick:
            sampled.append(count)
            planes += PackedImage(resized(thumbnail.image, SAMPLE_SIZE)).planes.tobytes()
            last_tick = tick
    n_frames, times = source.timeline.n_frames, source.timeline.times
    vectors: Vectors = semantic.finish() if semantic else np.frombuffer(values, np.float16)
    return Description(
        vectors.reshape(n_frames, -1),
        semantic is not None,
        np.arange(n_frames + 1) / USUAL_RATE if times is None else times,
        Samples(np.array(sampled), np.reshape(planes, (len(sampled), -1, SAMPLE_SIZE[1]))),
        detector.finish(),
    )


def _colour_and_layout(thumbnail: Thumbnail) -> NDArray[np.float16]:
    """In half precision, since these rows are much of what a long video keeps in memory."""
    layout = cv2.resize(thumbnail.half, LAYOUT[::-1], interpolation=cv2.INTER_AREA)
    return np.concatenate([thumbnail.colours, layout.ravel() * LAYOUT_SCALE], dtype=np.float16)
