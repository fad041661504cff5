"""Pictures at other sizes, and in less memory."""

import cv2
import numpy as np

from reelcut.arrays import Bytes, Image, Size


class PackedImage:
    """A picture as BT.601 4:2:0, in half the memory of RGB. An odd side repeats its edge."""

    def __init__(self, image: Image) -> None:
        self.size: Size = image.shape[0], image.shape[1]
        below, beside = self.size[0] % 2, self.size[1] % 2
        if below or beside:
            image = np.asarray(cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE))
        self.planes: Bytes = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420), np.uint8)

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
    (height, width), image = size, _within_four_times(image, size)
    if image.shape[:2] == (height, width):
        return image
    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))


def shrunk(image: Image, size: Size) -> Image:
    """Nearly `resized` to a size that is no larger, in a third of the time.

    It interpolates to twice `size`, and halves that.
    """
    (height, width), image = size, _within_four_times(image, size)
    if image.shape[:2] == size:
        return image
    if image.shape[:2] != (2 * height, 2 * width):
        image = np.asarray(cv2.resize(image, (2 * width, 2 * height)))
    return np.asarray(cv2.resize(image, (width, height)))


def _within_four_times(image: Image, size: Size) -> Image:
    """OpenCV halves several times faster than it averages by any other factor."""
    while image.shape[0] >= 4 * size[0] and image.shape[1] >= 4 * size[1]:
        half = (image.shape[1] // 2, image.shape[0] // 2)
        image = np.asarray(cv2.resize(image, half, interpolation=cv2.INTER_LINEAR))
    return image
