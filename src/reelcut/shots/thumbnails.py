"""A frame at the small size at which frames are compared, with its black bars removed."""

import cv2
import numpy as np

from reelcut.arrays import Image, Singles, Size
from reelcut_kernels.shots.bars import dark_margins
from reelcut_kernels.shots.colours import soft_histogram
from reelcut_kernels.shots.matching import HEIGHT, WIDTH

THUMBNAIL_SIZE = HEIGHT, WIDTH

# A bar is no brighter than video-range black shown as if it were full range, plus ringing.
# In dark footage it must also be much darker than the picture.
BLACK, BAR_DIMMER = 20, 8
# As a share of the side. An upright video in a wide frame has bars of 0.34.
WIDEST_BAR = 3 / 8
# Bins of brightness, red and blue. The step is about the chroma of an ordinary coloured surface.
COLOUR_BINS, CHROMA_STEP = (7, 3, 3), 24.0


class Thumbnail:
    """A frame at `THUMBNAIL_SIZE`. Its `picture` is the `image` stretched over any `bars`."""

    __slots__ = ("bars", "colours", "half", "image", "picture", "smooth")

    def __init__(self, image: Image, bars: tuple[int, int] | None = None) -> None:
        # A copy, since the source may reuse its buffer or be read-only.
        self.image = self.picture = image = image.copy()
        self.bars = top, left = bars or _bars(image)
        if top or left:
            self.picture = stretched(image[top : HEIGHT - top, left : WIDTH - left], THUMBNAIL_SIZE)
        self.smooth = np.asarray(cv2.GaussianBlur(self.picture, (3, 3), 0), np.uint8)
        self.half = stretched(self.smooth, (HEIGHT // 2, WIDTH // 2))
        shares = np.zeros(COLOUR_BINS, np.float32)
        soft_histogram(self.half.reshape(-1, 3), CHROMA_STEP, shares)
        self.colours: Singles = np.sqrt(shares).ravel()


def stretched(image: Image, size: Size) -> Image:
    """Resize linearly. Halving averages each square of four pixels."""
    return np.asarray(cv2.resize(image, size[::-1]), np.uint8)


def _bars(image: Image) -> tuple[int, int]:
    """Each bar, with the line that it shares with the picture."""
    top, left = dark_margins(image.reshape(HEIGHT, -1), BLACK, BAR_DIMMER)
    most = int(WIDEST_BAR * HEIGHT), int(WIDEST_BAR * WIDTH)
    return min(top + (top > 0), most[0]), min(left + (left > 0), most[1])
