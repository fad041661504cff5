"""Turn frames into one vector each, and find the shot changes on the way."""

from collections.abc import Callable
from os import PathLike
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from reelcut.shots import THUMBNAIL_SIZE, mark_cuts
from reelcut.sources.frames import FrameSource

FrameFeatures = Callable[[NDArray[np.uint8]], ArrayLike] | str | PathLike[str] | None
"""What `features=` takes: a callable on a batch of frames, a timm model's name or its folder."""


class Description(NamedTuple):
    """What the events pipeline needs to know about some frames."""

    vectors: NDArray[np.float32]
    """(K, P), one row a frame."""
    cuts: NDArray[np.int64]
    """The first frame of each new shot, ascending."""
    cut_strengths: NDArray[np.float64]
    """How clear each shot change is. Positive."""
    min_uncut: int
    """The least frames on both sides of an automatic boundary that is no shot change."""


def describe(source: FrameSource, features: FrameFeatures = None) -> Description:
    """Read `source` once."""
    rows, cuts = [], []
    thumbnails = (frame.image(THUMBNAIL_SIZE) for frame in source.frames(draft=True))
    for index, (image, cut) in enumerate(mark_cuts(thumbnails, lambda image: image)):
        counts = cv2.calcHist([image], [0, 1, 2], None, [4, 4, 4], [0, 256] * 3).ravel()
        layout = cv2.resize(image, (4, 3), interpolation=cv2.INTER_AREA).ravel()
        rows.append(np.concatenate([np.sqrt(counts / counts.sum()), layout / 765]))
        if cut:
            cuts.append(index)
    vectors = np.array(rows, np.float32)
    steps = np.linalg.norm(np.diff(vectors, axis=0), axis=1)
    if len(steps) and np.median(steps) > 0.25:
        return Description(vectors, np.zeros(0, np.int64), np.zeros(0), 1)
    at = np.array(cuts, np.int64)
    return Description(vectors, at, steps[at - 1].astype(np.float64) + 1e-6, 250)
