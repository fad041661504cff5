"""Cut black bars off frames. They would pass for a still background, and hide the frame's edge."""

import cv2
import numpy as np

from reelcut.arrays import Doubles, Image, Mask, Unsigned
from reelcut.shots.thumbnails import BLACK, WIDEST_BAR

# The lines on each side of a bar's edge that scaling and compression smear.
SMEAR = 2


class Bars:
    """Those of one shot. They count from when their edges show until a picture fills them."""

    def __init__(self) -> None:
        self.widths = 0, 0
        """Of the bar above and of that on the left."""

    def see(self, image: Image) -> bool:
        """Take in the next frame, and say whether the bars have changed."""
        lit = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) > BLACK
        before = top, left = self.widths
        top = _width(lit[:, left : lit.shape[1] - left], top)
        self.widths = top, _width(lit[top : len(lit) - top].T, left)
        return self.widths != before


def without_bars(image: Image, shares: Doubles) -> tuple[Image, Doubles]:
    """The picture between bars of these `shares` of each side, and the shares in whole pixels."""
    top, left = np.rint(shares * image.shape[:2]).astype(int)
    inner = image[top : len(image) - top, left : image.shape[1] - left]
    return inner, np.divide((top, left), image.shape[:2])


def with_bars(inner: Unsigned, shares: Doubles, value: int) -> Unsigned:
    """Put bars of `value` back around a map of the picture."""
    top, left = np.rint(inner.shape * shares / (1 - 2 * shares)).astype(int)
    return np.pad(inner, ((top, top), (left, left)), constant_values=value)


def _width(lit: Mask, known: int) -> int:
    """The rows of each bar, with the one that it shares with the picture.

    One of the two may hold subtitles. Both must end in a straight edge, as a dark scene does not.
    """

    def shares(row: int) -> list[float]:
        return [np.count_nonzero(lit[place]) / lit.shape[1] for place in (row, -1 - row)]

    def is_dark(width: int) -> bool:
        return max(shares(max(width - 1 - SMEAR, 0))) < 1 / 2

    if known and is_dark(known):
        return known
    if min(shares(0)):
        return 0
    rows = lit.any(axis=1)
    width = int(max(rows.argmax(), rows[::-1].argmax())) + 1
    fits = 1 < width <= WIDEST_BAR * len(lit)
    return width if fits and is_dark(width) and np.mean(shares(width + 1)) > 1 / 2 else 0
