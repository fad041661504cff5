"""Read frames once: a vector for each, a few small pictures a second, and the shot changes."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Bytes, Doubles, Indices, Singles
from reelcut.events.semantic import FrameFeatures, SemanticFeatures
from reelcut.images import PackedImage, resized
from reelcut.media.glimpses import Skim
from reelcut.shots.calm import is_calm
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

    def between(self, start: int, stop: int) -> Samples:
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


class _Rows:
    """In half precision, since these rows are much of what a long video keeps in memory."""

    def __init__(self) -> None:
        self.data, self._index, self._row = bytearray(), -1, np.zeros(1, np.float32)

    def add(self, index: int, row: Singles) -> None:
        """The frames that went unseen since the last row lie on the line between the two."""
        shares = np.arange(index - self._index - 1, -1, -1, dtype=np.float32) / (
            index - self._index
        )
        self.data += (row + shares[:, None] * (self._row - row)).astype(np.float16).tobytes()
        self._index, self._row = index, row


def describe(source: FrameSource, features: FrameFeatures = None) -> Description:
    """Read `source` once, in O(K) time and memory.

    Without `features`, a vector is the root of a colour histogram and a coarse layout.
    """
    semantic = None if features is None else SemanticFeatures(features, source.size)
    detector = ShotDetector(photos=source.kind == "photos")
    rows, sampled, planes, last_tick = _Rows(), array("q"), bytearray(), None
    for count, (time, thumbnail) in enumerate(_thumbnails(source, semantic)):
        detector.push(thumbnail, time)
        if thumbnail is None:
            continue
        if not semantic:
            rows.add(count, _colour_and_layout(thumbnail))
        tick = (count / USUAL_RATE if time is None else time) * SAMPLE_RATE // 1
        if tick != last_tick:
            sampled.append(count)
            planes += PackedImage(resized(thumbnail.image, SAMPLE_SIZE)).planes.tobytes()
            last_tick = tick
    n_frames, times = source.timeline.n_frames, source.timeline.times
    vectors: Vectors = semantic.finish() if semantic else np.frombuffer(rows.data, np.float16)
    return Description(
        vectors.reshape(n_frames, -1),
        semantic is not None,
        np.arange(n_frames + 1) / USUAL_RATE if times is None else times,
        Samples(np.array(sampled), np.reshape(planes, (len(sampled), -1, SAMPLE_SIZE[1]))),
        detector.finish(),
    )


def _thumbnails(
    source: FrameSource, semantic: SemanticFeatures | None
) -> Iterator[tuple[float | None, Thumbnail | None]]:
    """Each frame's time and thumbnail. The user's features see every frame."""
    if semantic:
        for frame in source.frames():
            semantic.push(frame)
            yield frame.time, Thumbnail(frame.image(THUMBNAIL_SIZE))
    else:
        skim = Skim(lambda image: Thumbnail(image(THUMBNAIL_SIZE)), is_calm, 1 / SAMPLE_RATE)
        yield from ((glimpse.time, glimpse.view) for glimpse in source.glimpses(skim))


def _colour_and_layout(thumbnail: Thumbnail) -> Singles:
    layout = cv2.resize(thumbnail.half, LAYOUT[::-1], interpolation=cv2.INTER_AREA)
    return np.concatenate([thumbnail.colours, layout.ravel() * LAYOUT_SCALE])
