"""Pictures at other sizes, and in less memory."""

import math

import cv2
import numpy as np

from reelcut.arrays import Bytes, Image, Size


class PackedImage:
    """A picture as BT.601 4:2:0, in half the memory of RGB. An odd side repeats its edge."""

    def __init__(self, image: Image) -> None:
        self.size: Size = image.shape[0], image.shape[1]
        even = cv2.copyMakeBorder(
            image, 0, self.size[0] % 2, 0, self.size[1] % 2, cv2.BORDER_REPLICATE
        )
        self.planes: Bytes = np.asarray(cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420), np.uint8)

    def image(self) -> Image:
        """The picture, with its chroma at half size."""
        even = cv2.cvtColor(self.planes, cv2.COLOR_YUV2RGB_I420)
        return np.ascontiguousarray(even[: self.size[0], : self.size[1]], np.uint8)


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


def shrunk(image: Image, size: Size) -> Image:
    """Nearly `resized` to a size that is no larger, several times as fast.

    It interpolates to `size` times a power of two, and halves from there.
    """
    if image.shape[:2] == size:
        return image
    height, width = size
    halvings = max(round(math.log2(max(image.shape[0] / height, image.shape[1] / width))), 1)
    for power in range(halvings, -1, -1):
        if image.shape[:2] != (height << power, width << power):
            image = np.asarray(cv2.resize(image, (width << power, height << power)))
    return image
