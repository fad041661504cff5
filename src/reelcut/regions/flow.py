"""Dense optical flow between neighbouring frames."""

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image

Flow = NDArray[np.float32]
"""(height, width, 2): each pixel's motion (dx, dy) since the frame before, in pixels."""

# OpenCV's DIS crashes the process or returns NaN on a shorter side.
_SHORTEST_SIDE = 32


def flow_since(before: Image, image: Image, *, rough: bool = False) -> Flow:
    """How each pixel of `image` has moved since `before`: pixel p was at p - flow[p].

    Dense inverse search (Kroeger et al. 2016), at OpenCV's medium preset. `rough` takes half the
    time, and is as good a start for a caller that refines the flow itself.
    """
    height, width = image.shape[:2]
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    if rough:
        search.setPatchStride(4)
        search.setGradientDescentIterations(12)
        search.setVariationalRefinementIterations(3)
    backward = search.calc(_padded_grey(image), _padded_grey(before), None)  # type: ignore[call-overload]
    return -np.asarray(backward, np.float32)[:height, :width]


def _padded_grey(image: Image) -> NDArray[np.uint8]:
    padding = [(0, max(_SHORTEST_SIDE - side, 0)) for side in image.shape[:2]]
    return np.pad(np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), np.uint8), padding, "edge")
