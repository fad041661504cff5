"""A picture in Lab, in the form that the kernels read."""

from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Bytes, Image, Singles
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut_kernels.regions.default.pixels import Words

# OpenCV's bytes for black.
BLACK = np.array([0, 128, 128], np.float32)


class Lab(NamedTuple):
    """A colour is (byte - `BLACK`) times its unit."""

    words: Words
    """(h, w): each pixel's three bytes in one word."""
    light: Bytes
    """(h, w): the first of them."""
    units: Singles
    """Those of a and b include the chroma gain."""


def lab_of(image: Image, settings: Settings = DEFAULTS) -> Lab:
    """From (h, w, 3) RGB."""
    channels = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2Lab), cv2.COLOR_RGB2RGBA)
    units = np.array([100 / 255, settings.chroma_gain, settings.chroma_gain], np.float32)
    light = np.asarray(cv2.extractChannel(channels, 0), np.uint8)
    return Lab(channels.view(np.int32)[..., 0], light, units)
