"""Compare small pictures in a way that ignores motion, exposure and black bars."""

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image, Size
from reelcut_kernels.shots.bars import dark_margins
from reelcut_kernels.shots.colours import soft_histogram
from reelcut_kernels.shots.matching import (
    BLOCK,
    HEIGHT,
    REACH,
    WIDTH,
    best_shift,
    match_blocks,
    typical_difference,
)

THUMBNAIL_SIZE = HEIGHT, WIDTH

# A bar is no brighter than video-range black shown as if it were full range, plus ringing.
# In dark footage it must also be much darker than the picture.
BLACK, BAR_DIMMER = 20, 8
# Bins of brightness, red and blue. The step is about the chroma of an ordinary coloured surface.
COLOUR_BINS, CHROMA_STEP = (7, 3, 3), 24.0
# Levels that compression alone can change, as at a key frame in dark or tiny video.
NOISE = 3.0
# At this texture, half of a change of level is put down to exposure.
FLAT_TEXTURE = 2.0
# The camera may move by a quarter of the height and three eighths of the width between frames.
CAMERA_REACH = HEIGHT // 4, 3 * WIDTH // 8
# Under these mismatches a search for blocks, or for the camera, would hardly change a verdict.
STILL, CALM = 0.1, 0.25
# Wild motion defeats the search but keeps its colours, so new colours count as a factor.
COLOUR_WEIGHT = 1.0


class Thumbnail:
    """A frame at `THUMBNAIL_SIZE` and its summaries, with the picture stretched over any bars."""

    __slots__ = ("bars", "colours", "half", "image", "level", "picture", "smooth", "texture")

    def __init__(self, image: Image, bars: tuple[int, int] | None = None) -> None:
        # A copy, since the source may reuse its buffer or be read-only.
        self.image = self.picture = image = image.copy()
        self.bars = top, left = bars or _bars(image)
        if top or left:
            self.picture = stretched(image[top : HEIGHT - top, left : WIDTH - left], THUMBNAIL_SIZE)
        self.smooth = smooth = np.asarray(cv2.GaussianBlur(self.picture, (3, 3), 0), np.uint8)
        self.half = stretched(smooth, (HEIGHT // 2, WIDTH // 2))
        self.level = cv2.norm(smooth, cv2.NORM_L1) / smooth.size
        self.texture = (
            difference(smooth[4:], smooth[:-4]) + difference(smooth[:, 4:], smooth[:, :-4])
        ) / 2
        shares = np.zeros(COLOUR_BINS, np.float32)
        soft_histogram(self.half.reshape(-1, 3), CHROMA_STEP, shares)
        self.colours: NDArray[np.float32] = np.sqrt(shares).ravel()


def stretched(image: Image, size: Size) -> Image:
    """Resize linearly. Halving averages each square of four pixels."""
    return np.asarray(cv2.resize(image, size[::-1]), np.uint8)


def difference(first: Image, second: Image) -> float:
    """The mean absolute difference, in levels."""
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


def same_crop(*thumbnails: Thumbnail) -> list[Thumbnail]:
    """The thumbnails with only the bars that they all have removed, so that they line up."""
    bars = min(each.bars[0] for each in thumbnails), min(each.bars[1] for each in thumbnails)
    return [each if each.bars == bars else Thumbnail(each.image, bars) for each in thumbnails]


def mismatch(first: Thumbnail, second: Thumbnail) -> float:
    """What motion and exposure cannot explain between two frames, relative to their texture.

    About 0.1 within a shot, and 1 or more between unrelated shots.
    """
    if first.bars != second.bars:
        first, second = same_crop(first, second)
    scale = (first.texture + second.texture) / 2 + NOISE
    if (plain := difference(first.smooth, second.smooth) / scale) < STILL:
        return plain
    # Only shared texture shows a change of level to be one of exposure. Flat frames keep theirs.
    texture = min(first.texture, second.texture)
    gain = ((second.level + 1) / (first.level + 1)) ** (
        texture**2 / (texture**2 + FLAT_TEXTURE**2) / 2
    )
    ours = np.asarray(cv2.convertScaleAbs(first.smooth, alpha=gain), np.uint8)
    theirs = np.asarray(cv2.convertScaleAbs(second.smooth, alpha=1 / gain), np.uint8)
    recoloured = cv2.norm(first.colours, second.colours, cv2.NORM_L2)
    return residual(ours, theirs, CALM * scale) / scale * (1 + COLOUR_WEIGHT * recoloured)


def residual(first: Image, second: Image, enough: float = 0.0) -> float:
    """The difference, in levels, that is left once each block has been moved to its best match.

    Blocks are searched around no motion and, unless that leaves under `enough`, around the camera's
    motion. One fast object or a caption counts for little.
    """
    least = np.full((HEIGHT // BLOCK, WIDTH // BLOCK), 0xFFFF, np.uint16)
    left = _search(first, second, 0, 0, least)
    if left < enough:
        return left
    ours, theirs = (_flat(stretched(each, (HEIGHT // 2, WIDTH // 2))) for each in (first, second))
    dy, dx = best_shift(ours, theirs, CAMERA_REACH[0] // 2, CAMERA_REACH[1] // 2)
    return _search(first, second, 2 * dy, 2 * dx, least) if dy or dx else left


def _search(first: Image, second: Image, dy: int, dx: int, least: NDArray[np.uint16]) -> float:
    """Lower `least` by the matches around one shift, and return its typical value."""
    rows, columns = REACH + abs(dy), REACH + abs(dx)
    padded = cv2.copyMakeBorder(second, rows, rows, columns, columns, cv2.BORDER_REPLICATE)
    moved = padded[abs(dy) + dy :, abs(dx) + dx :]
    moved = moved[: HEIGHT + 2 * REACH, : WIDTH + 2 * REACH]
    match_blocks(first.ravel(), np.asarray(moved, np.uint8).ravel(), least)
    return typical_difference(least)


def _bars(image: Image) -> tuple[int, int]:
    """Each bar, with the line that it shares with the picture. A quarter of each side is kept."""
    top, left = dark_margins(_flat(image), BLACK, BAR_DIMMER)
    return min(top + (top > 0), 3 * HEIGHT // 8), min(left + (left > 0), 3 * WIDTH // 8)


def _flat(image: Image) -> Image:
    return image.reshape(len(image), -1)
