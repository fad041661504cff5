"""Turn frames into one vector each, and find the shot changes on the way."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.events.semantic import FrameFeatures, SemanticFeatures
from reelcut.shots.changes import Change, ShotChanges
from reelcut.shots.cuts import SHORTEST_SHOT
from reelcut.shots.thumbnails import THUMBNAIL_SIZE, Thumbnail
from reelcut.sources.frames import FrameSource
from reelcut.sources.timeline import Timeline

__all__ = ["Description", "FrameFeatures", "describe"]

Vectors = NDArray[np.float16 | np.float32]

# The layout is the mean colour of each cell, scaled so that black and white are 1 apart. Two colour
# histograms are up to 1.41 apart, and count for more because a turn of the camera spares them.
LAYOUT = 3, 4
LAYOUT_SCALE = np.float32(1 / (255 * np.sqrt(3 * LAYOUT[0] * LAYOUT[1])))
# Frames are a photo stream, which has no shots, when this share of them jump. A lifelog has about a
# half, and wild action with flashes a sixth. A folder needs less, as bursts of photos dilute it.
STREAM_JUMPS, FOLDER_JUMPS = 0.25, 0.1
# A shot is divided only into parts this long, so that a pan or a passer-by is no event.
UNCUT_SECONDS, USUAL_RATE = 30, 25
# A shot is calm if no stretch of it is this far from its mean. Unrelated shots are about 0.8 apart.
CALM_DISTANCE = 0.15


class Description(NamedTuple):
    """What the events pipeline needs to know about some frames."""

    vectors: Vectors
    """(K, P), one row a frame."""
    cuts: NDArray[np.int64]
    """The first frame of each new shot, ascending."""
    cut_strengths: NDArray[np.float64]
    """How much the picture changes at each. Positive."""
    min_uncut: int
    """The least frames on both sides of an automatic boundary that is no shot change."""


def describe(source: FrameSource, features: FrameFeatures = None) -> Description:
    """Read `source` once, in O(K) time and with one vector a frame in memory.

    Without `features`, a vector is the root of a colour histogram and a coarse layout.
    """
    semantic = None if features is None else SemanticFeatures(features, source.size)
    shots, values = ShotChanges(), bytearray()
    for frame in source.frames(rough=semantic is None):
        thumbnail = Thumbnail(frame.image(THUMBNAIL_SIZE))
        shots.push(thumbnail)
        if semantic:
            semantic.push(frame)
        else:
            values += _colour_and_layout(thumbnail).tobytes()
    vectors: Vectors = semantic.finish() if semantic else np.frombuffer(values, np.float16)
    vectors = vectors.reshape(source.timeline.n_frames, -1)

    changes, jumps = shots.finish()
    if jumps > (FOLDER_JUMPS if source.kind == "photos" else STREAM_JUMPS):
        changes, min_uncut = [], 1
    elif semantic:
        changes, min_uncut = _seen_in(vectors, changes), SHORTEST_SHOT
    else:
        min_uncut = _min_uncut(vectors, changes, source.timeline)
    cuts = np.array([change.frame for change in changes], np.int64)
    return Description(vectors, cuts, np.array([change.strength for change in changes]), min_uncut)


def _colour_and_layout(thumbnail: Thumbnail) -> NDArray[np.float16]:
    """In half precision, since these rows are most of what a long video keeps in memory."""
    layout = cv2.resize(thumbnail.half, LAYOUT[::-1], interpolation=cv2.INTER_AREA)
    return np.concatenate([thumbnail.colours, layout.ravel() * LAYOUT_SCALE], dtype=np.float16)


def _seen_in(vectors: Vectors, changes: list[Change]) -> list[Change]:
    """The shot changes across which the user's features move more than they do in a usual step."""
    sample = np.linspace(0, len(vectors) - 2, 1000).astype(int)
    usual = np.median(np.abs(vectors[sample + 1] - vectors[sample]).sum(axis=1)) if changes else 0
    return [
        change
        for change in changes
        if np.abs(vectors[change.stop] - vectors[change.start - 1]).sum() > usual
    ]


def _min_uncut(vectors: Vectors, changes: list[Change], timeline: Timeline) -> int:
    """The frames in `UNCUT_SECONDS`, or all of them if every shot is calm."""
    n_frames, times = len(vectors), timeline.times
    seconds = 0.0 if times is None else float(times[-1] - times[0])
    rate = n_frames / seconds if seconds > 0 else USUAL_RATE
    least = max(SHORTEST_SHOT, round(UNCUT_SECONDS * rate))
    for start, stop in pairwise([0, *(change.frame for change in changes), n_frames]):
        if stop - start >= 2 * least:
            stretches = np.array_split(vectors[start:stop], (stop - start) // least)
            means = np.array([stretch.mean(axis=0, dtype=float) for stretch in stretches])
            if np.linalg.norm(means - means.mean(axis=0), axis=1).max() > CALM_DISTANCE:
                return least
    return n_frames
