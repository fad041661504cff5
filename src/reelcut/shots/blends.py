"""Find the windows of frames whose middle is a mix of their ends: dissolves and halves of fades."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.shots.thumbnails import NOISE, Thumbnail, difference, mismatch, residual, same_crop

# Frames from the middle of a window to either end. The middle of a longer dissolve still fits.
REACHES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
# Windows are screened this many frames at a time, to spread NumPy's cost per call.
BATCH = 256
# The screen compares the mean colours of these cells, which motion hardly changes.
GRID = 6, 8

# The screen. An equal mix of two pictures has half their detail, and its coarse colours lie at
# their midpoint, from which an unrelated picture is 0.75 of their squared distance.
MOST_DETAIL, MOST_DETOUR = 0.85, 0.45
# The middle must be this many times closer to the mix than to either end, over the root of the
# reach, since motion spoils a long window's match. It must always be about as close.
CLOSENESS, LEAST_CLOSENESS = 2.0, 0.9
# How far the detail may stray from a mix's course, as a mean log ratio. It is what tells a dissolve
# from a pan past a plain wall or a blurred one, so it shrinks where motion explains the change.
MOST_MISFIT = 0.26
# An end with under this share of the other's detail is what a fade has left of it.
REMNANT = 0.04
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
            for middle in _screen(grids, details, middles, reach).tolist():
                first, last = middle - reach, middle + reach
                frames = slice(first, last + 1)
                closeness = _closeness(self._recent[frames], details[frames])
                change = closeness and mismatch(self._recent[first], self._recent[last])
                if change > LEAST_CHANGE:
                    origin = offset + first
                    start, half, stop = (origin + at for at in _course(grids[frames]))
                    blend = Blend(closeness, origin, start, half, stop, offset + last, change)
                    self._found.append(blend)
        self._screened = self._count
        for recent in self._recent, self._grids, self._details:
            del recent[: -2 * REACHES[-1]]


def _screen(
    grids: NDArray[np.float32], details: NDArray[np.float64], middles: NDArray[np.intp], reach: int
) -> NDArray[np.intp]:
    """The middles that could be a mix of their window's ends."""
    ends = details[middles - reach] + details[middles + reach]
    dips = 2 * details[middles] + 1 < MOST_DETAIL * (ends + 1)
    middles = middles[dips | (ends < 1)]  # Flat pictures have no detail to lose.
    before, after = grids[middles - reach], grids[middles + reach]
    distance = np.square(after - before).mean(axis=1)
    detour = np.square(grids[middles] - (before + after) / 2).mean(axis=1)
    likely: NDArray[np.bool_] = (distance > NOISE**2) & (detour < MOST_DETOUR * distance)
    return middles[likely]


def _closeness(window: list[Thumbnail], details: NDArray[np.float64]) -> float:
    """How many times closer the middle is to the ends' mix than to either; 0 if it is no blend."""
    misfit, reach = _misfit(details), len(window) // 2
    if misfit > MOST_MISFIT:
        return 0.0
    needed = max(CLOSENESS / math.sqrt(reach), LEAST_CLOSENESS)
    before, middle, after = (each.smooth for each in same_crop(*window[::reach]))
    mix = np.asarray(cv2.addWeighted(before, 0.5, after, 0.5, 0), np.uint8)
    to_mix, to_end = residual(middle, mix, math.inf) + ROUNDING, math.inf
    for end in before, after:
        to_end = min(to_end, residual(middle, end, needed * to_mix))
        if to_end < needed * to_mix:
            return 0.0
    third = max(1, reach // 3)
    unmoved = _unmoved(window[reach - third], window[reach + third])
    return to_end / to_mix if misfit <= MOST_MISFIT * math.sqrt(unmoved) else 0.0


def _misfit(details: NDArray[np.float64]) -> float:
    """The mean log ratio of a window's detail to that of a steady mix of its ends."""
    share = np.linspace(0, 1, len(details))
    old, new = (1 - share) * np.sqrt(details[0]), share * np.sqrt(details[-1])
    # Unrelated pictures add in energy, and a picture and its own remnant in amplitude.
    fading = min(details[0], details[-1]) < REMNANT * max(details[0], details[-1])
    expected = np.square(old + new) if fading else np.square(old) + np.square(new)
    return float(np.abs(np.log((details + 1) / (expected + 1))).mean())


def _unmoved(first: Thumbnail, second: Thumbnail) -> float:
    """The share of the difference between two frames that motion does not explain."""
    ours, theirs = (each.smooth for each in same_crop(first, second))
    return (residual(ours, theirs) + ROUNDING) / (difference(ours, theirs) + ROUNDING)


def _course(grids: NDArray[np.float32]) -> list[int]:
    """How many frames of a window come before the transition, its midpoint and its end."""
    way = grids[-1] - grids[0]
    progress = (grids - grids[0]) @ way / (way @ way)
    return [int((progress < share).sum()) for share in (EDGE, 0.5, 1 - EDGE)]
