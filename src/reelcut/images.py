"""Sizes of pictures, and resizing them."""

import cv2
import numpy as np

from reelcut.arrays import Image, Size


def fitted(size: Size, longest: int) -> Size:
    """`size`, shrunk if need be so that neither side is over `longest`."""
    scale = min(1.0, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def resized(image: Image, size: Size) -> Image:
    """Average down or stretch to `size`."""
    height, width = size
    # OpenCV halves several times faster than it averages by any other factor.
    while image.shape[0] >= 4 * height and image.shape[1] >= 4 * width:
        half = (image.shape[1] // 2, image.shape[0] // 2)
        image = np.asarray(cv2.resize(image, half, interpolation=cv2.INTER_LINEAR))
    if image.shape[:2] == (height, width):
        return image
    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))
