"""The samples of one shot as they would be in even light, and ways to compare them."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from reelcut.arrays import Bytes, Doubles, Mask
from reelcut.events.footage.looks import detail
from reelcut.events.footage.settings import _Settings

# Brightness in steps of a percent. The offset keeps the noise of the shadows from growing.
LOG_LEVELS = (100 * np.log(np.arange(256) + 12)).astype(np.float32)
BLACK, PLAIN = 16, 128
CHUNK = 256


class View(NamedTuple):
    """N samples of a shot. An amount of change is in percent, averaged over the picture."""

    pictures: Bytes
    """(N, H, W): by how many percent each pixel is brighter than those around it, plus `PLAIN`."""
    rate: float
    """Samples a second."""
    tolerance: Bytes
    """(H, W): the change that means nothing in each pixel. It is more in leaves and water."""
    window: int
    """How many samples span a second."""
    motion: Doubles
    """(N - window + 1,): the amount of change beyond noise in the window from each sample on."""
    unusual: Doubles
    """The same, beyond `tolerance`."""

    def samples(self, seconds: float) -> int:
        """How many samples last this long. One alone could be a glitch."""
        return max(2, round(seconds * self.rate))

    def changed(self, pictures: Bytes, backgrounds: Bytes, reach: int = 0) -> Doubles:
        """The amount in each picture that no background shows within `reach` pixels."""
        near = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
        tolerance = cv2.dilate(self.tolerance, near)
        low = cv2.erode(backgrounds.min(axis=0), near).astype(np.int16) - tolerance
        high = cv2.dilate(backgrounds.max(axis=0), near).astype(np.int16) + tolerance
        return _outside(pictures, low, high)

    def clutter(self, sample: int) -> float:
        """The strength of a picture's edges. What enters a view mostly adds to it."""
        return float(np.abs(self.pictures[sample].astype(np.int16) - PLAIN).mean())

    def has_turned(self, pictures: Bytes, background: Bytes, settings: _Settings) -> bool:
        """Whether the camera looks elsewhere: most pictures change most background edges."""
        edges = np.abs(background.astype(np.int16) - PLAIN)
        clear = edges > settings.noise / 2
        some = pictures[:: len(pictures) // CHUNK + 1, clear].astype(np.int16)
        lost = np.median((4 * np.abs(some - background[clear]) > edges[clear]).sum(axis=1))
        # The few edges of a plain background may be noise.
        return bool(lost > settings.turned * max(int(clear.sum()), clear.size / 4))


def is_lit(levels: NDArray[np.number]) -> Mask:
    """Which of some luma levels are not black beside the brightest."""
    above = np.maximum(levels.astype(float) - BLACK, 0)
    lit: Mask = above >= above.max() / 8
    return lit


def even_view(luma: Bytes, rate: float, settings: _Settings) -> View:
    """Take the light out of (N, H, W) samples, and measure how they change. O(N) time."""
    lit = is_lit(luma.max(axis=0))
    luma = luma[:, _inside_bars(lit), _inside_bars(lit.T)]
    pictures = np.empty(luma.shape, np.uint8)
    for start in range(0, len(luma), CHUNK):
        details = detail(LOG_LEVELS[luma[start : start + CHUNK]], settings.light)
        pictures[start : start + CHUNK] = np.rint(details + PLAIN).clip(0, 255)

    window = min(max(1, round(rate)) + 1, len(pictures))
    rows, over_time = pictures.reshape(len(pictures), -1), np.ones((window, 1), np.uint8)
    ranges = np.asarray(
        cv2.morphologyEx(rows, cv2.MORPH_GRADIENT, over_time, anchor=(0, 0)), np.uint8
    )
    ranges = ranges.reshape(pictures.shape)[: len(pictures) - window + 1]
    quiet = np.quantile(ranges[:: len(ranges) // CHUNK + 1], 0.25, axis=0)
    tolerance = np.minimum(settings.noise + settings.restlessness * quiet, 255).astype(np.uint8)
    grain = int(np.quantile(tolerance, 0.25))  # What even the quiet pixels do is the sensor's.
    motion, unusual = (_outside(ranges, 0, most) for most in (grain, tolerance))
    return View(pictures, rate, tolerance, window, motion, unusual)


def _inside_bars(lit: Mask) -> slice:
    """The rows between bars, which would pass for a background. A bar may reach into the next."""
    rows = np.flatnonzero(lit.any(axis=1))
    bar = int(min(rows[0], len(lit) - 1 - rows[-1]))
    bar = min(bar + (bar > 0), len(lit) // 3)
    return slice(bar, len(lit) - bar)


def _outside(pictures: Bytes, low: ArrayLike, high: ArrayLike) -> Doubles:
    parts = np.split(pictures, range(CHUNK, len(pictures), CHUNK))
    return np.concatenate([np.abs(part - part.clip(low, high)).mean(axis=(1, 2)) for part in parts])
