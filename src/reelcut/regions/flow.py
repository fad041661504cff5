"""Dense optical flow between neighbouring frames."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Bytes

Flow = NDArray[np.float32]
"""(height, width, 2): each pixel's motion (dx, dy) since the frame before, in pixels."""

# OpenCV's DIS crashes the process or returns NaN on a shorter side.
_SHORTEST_SIDE = 32


class Effort(NamedTuple):
    """How hard the search tries. The defaults are those of OpenCV's medium preset."""

    stride: int = 3
    """Between patches of 8 pixels, at half size."""
    steps: int = 25
    """Of gradient descent for each patch."""
    refinements: int = 5
    """Variational rounds over the whole field."""


MEDIUM = Effort()


def flow_since(before: Bytes, image: Bytes, effort: Effort = MEDIUM) -> Flow:
    """How each pixel of `image` has moved since `before`: pixel p was at p - flow[p].

    Both are RGB or grey. Dense inverse search (Kroeger et al. 2016).
    """
    height, width = image.shape[:2]
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    search.setPatchStride(effort.stride)
    search.setGradientDescentIterations(effort.steps)
    search.setVariationalRefinementIterations(effort.refinements)
    backward = search.calc(_padded_grey(image), _padded_grey(before), None)  # type: ignore[call-overload]
    return -np.asarray(backward, np.float32)[:height, :width]


def _padded_grey(image: Bytes) -> Bytes:
    grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    below, beside = (max(_SHORTEST_SIDE - side, 0) for side in grey.shape)
    return np.asarray(cv2.copyMakeBorder(grey, 0, below, 0, beside, cv2.BORDER_REPLICATE), np.uint8)
