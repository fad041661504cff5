"""Find the windows of frames whose middle is a mix of their ends: dissolves and halves of fades."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.thumbnails import NOISE, Thumbnail, mismatch, residual, same_crop

# Frames from the middle of a window to either end. The middle of a longer dissolve still fits.
REACHES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
# Windows are screened this many frames at a time, to spread NumPy's cost per call.
BATCH = 256
# The screen compares the mean colours of these cells, which motion hardly changes.
GRID = 6, 8

# The screen. An equal mix of two pictures has half their detail, and its coarse colours lie at
# their midpoint, from which an unrelated picture is 0.75 of their squared distance.
MOST_DETAIL, MOST_DETOUR = 0.85, 0.45
# The middle must be this many times closer to the mix than to either end. The figure falls with
# the root of the reach, since motion spoils a long window's match. It rises by this power of the
# factor by which the detail is not halved: more is no mix, and less is the blur of a fast pan.
CLOSENESS, DETAIL_POWER = 2.7, 1.5
# The ends differ by this mismatch, which a change of light or focus does not reach.
LEAST_CHANGE = 0.5
# The transition proper is where the mix holds at least this share of both ends.
EDGE = 0.15
# Levels that are left of a perfect match by rounding.
ROUNDING = 0.1


class Blend(NamedTuple):
    """A window from frame `first` to `last`, and the transition in it from `start` to `stop`."""

    closeness: float
    first: int
    start: int
    middle: int
    stop: int
    last: int
    change: float


class Blends:
    """Push thumbnails in order, then call `finish`. Only the last few hundred are kept."""

    def __init__(self) -> None:
        self._recent: list[Thumbnail] = []
        self._grids: list[NDArray[np.uint8]] = []
        self._details: list[float] = []
        self._count = self._screened = 0
        self._found: list[Blend] = []

    def push(self, thumbnail: Thumbnail) -> None:
        """Add the next frame."""
        picture = thumbnail.picture
        grid = cv2.resize(thumbnail.half, GRID[::-1], interpolation=cv2.INTER_AREA)
        detail = cv2.norm(picture[1:], picture[:-1], cv2.NORM_L2SQR)
        detail += cv2.norm(picture[:, 1:], picture[:, :-1], cv2.NORM_L2SQR)
        self._recent.append(thumbnail)
        self._grids.append(np.asarray(grid, np.uint8).ravel())
        self._details.append(detail / picture.size)
        self._count += 1
        if self._count - self._screened == BATCH:
            self._search()

    def finish(self) -> list[Blend]:
        """Every window that passed. Those of one transition overlap."""
        self._search()
        return self._found

    def _search(self) -> None:
        """Test the windows that end in the frames pushed since the last call."""
        offset = self._count - len(self._recent)
        grids, details = np.array(self._grids, np.float32), np.array(self._details)
        for reach in REACHES:
            middles = np.arange(max(reach, self._screened - offset - reach), len(grids) - reach)
            middles = middles[(offset + middles) % max(1, reach // 4) == 0]
            for middle, needed in _screen(grids, details, middles, reach):
                first, last = middle - reach, middle + reach
                before, between, after = self._recent[first : last + 1 : reach]
                closeness = _closeness(before, between, after, needed)
                if closeness and (change := mismatch(before, after)) > LEAST_CHANGE:
                    origin = offset + first
                    start, half, stop = (origin + at for at in _course(grids[first : last + 1]))
                    blend = Blend(closeness, origin, start, half, stop, offset + last, change)
                    self._found.append(blend)
        self._screened = self._count
        for recent in self._recent, self._grids, self._details:
            del recent[: -2 * REACHES[-1]]


def _screen(
    grids: NDArray[np.float32], details: NDArray[np.float64], middles: NDArray[np.intp], reach: int
) -> Iterator[tuple[int, float]]:
    """The middles that could be a mix of their window's ends, and the closeness that each needs."""
    ends = details[middles - reach] + details[middles + reach]
    kept = (2 * details[middles] + 1) / (ends + 1)
    likely = (kept < MOST_DETAIL) | (ends < 1)  # Flat pictures have no detail to lose.
    middles, kept = middles[likely], kept[likely]
    before, after = grids[middles - reach], grids[middles + reach]
    distance = np.square(after - before).mean(axis=1)
    detour = np.square(grids[middles] - (before + after) / 2).mean(axis=1)
    likely = (distance > NOISE**2) & (detour < MOST_DETOUR * distance)
    needed = CLOSENESS / np.sqrt(reach) * np.maximum(2 * kept, 0.5 / kept) ** DETAIL_POWER
    return zip(middles[likely].tolist(), np.maximum(needed[likely], 1).tolist(), strict=True)


def _closeness(first: Thumbnail, middle: Thumbnail, last: Thumbnail, needed: float) -> float:
    """How many times closer `middle` is to the mix than to the nearer end; 0 if under `needed`."""
    before, between, after = (each.smooth for each in same_crop(first, middle, last))
    mix = np.asarray(cv2.addWeighted(before, 0.5, after, 0.5, 0), np.uint8)
    to_mix = residual(between, mix, np.inf) + ROUNDING
    to_end = np.inf
    for end in before, after:
        to_end = min(to_end, residual(between, end, needed * to_mix))
        if to_end < needed * to_mix:
            return 0.0
    return to_end / to_mix


def _course(grids: NDArray[np.float32]) -> list[int]:
    """How many frames of a window come before the transition, its midpoint and its end."""
    way = grids[-1] - grids[0]
    progress = (grids - grids[0]) @ way / (way @ way)
    return [int((progress < share).sum()) for share in (EDGE, 0.5, 1 - EDGE)]
