"""How much two pictures differ, beyond what motion, light and captions explain."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Image
from reelcut.shots.pictures import Picture, aligned
from reelcut.shots.settings import _Settings
from reelcut.shots.thumbnails import BLACK
from reelcut_kernels.shots.differences import common_light, matched_difference, novelty_of


class Difference(NamedTuple):
    """Both figures are taken after each block has been moved to its best match."""

    novelty: float
    """The share of their structure that two pictures do not have in common."""
    mismatch: float
    """The novelty outside captions, raised by any change of colour or layout.

    About 0.3 within a shot, and 1.5 or more between unrelated shots.
    """


def difference(first: Picture, second: Picture, settings: _Settings) -> Difference:
    """Compare two pictures."""
    first, second = aligned(first, second)
    ours, theirs = first.thumbnail, second.thumbnail
    # Under this novelty, a search for the camera's motion would hardly change a verdict.
    novelty, kept = _novelty(first, second, 3 * settings.floor, settings)
    gain = math.sqrt((second.level + 1) / (first.level + 1))
    contrasts = first.contrast * gain + second.contrast / gain + 2 * settings.noise
    layout = min(matched_difference(ours.half, theirs.half, gain) / contrasts, 1)
    colour = cv2.norm(ours.colours, theirs.colours, cv2.NORM_L2)
    return Difference(novelty, kept * (1 + layout + colour))


def novelty_if_unrelated(first: Picture, second: Picture, settings: _Settings) -> float:
    """The novelty of two pictures, or 0 if they are related. It is quicker than `difference`."""
    first, second = aligned(first, second)
    novelty, _ = _novelty(first, second, settings.unrelated, settings)
    return novelty if novelty > settings.unrelated else 0.0


def could_be_cut(first: Picture, second: Picture, novelty: float, settings: _Settings) -> bool:
    """Whether the pictures are unrelated, or else part of one was replaced under the same light."""
    first, second = aligned(first, second)
    ours, theirs = first.thumbnail.half, second.thumbnail.half
    if novelty > settings.unrelated:
        # The noise of a blank picture is unrelated too.
        return cv2.norm(ours, theirs, cv2.NORM_INF) > 2 * settings.repeat
    ours, theirs = (each[: 2 * len(each) // 3] for each in (ours, theirs))  # Above any caption.
    if max(_newest(ours, theirs), _newest(theirs, ours)) <= settings.peak:
        return False
    if novelty > settings.relight * common_light(first.cells, second.cells, BLACK / 2):
        return True
    # Light also leaves the light places lighter than the dark ones.
    return bool(cv2.matchTemplate(first.cells, second.cells, cv2.TM_CCOEFF_NORMED)[0, 0] < 0.5)


def _newest(image: Image, other: Image) -> float:
    """The most levels by which a pixel is outside the range of those beside it in the other."""
    square = np.ones((3, 3), np.uint8)
    within = cv2.min(cv2.max(image, cv2.erode(other, square)), cv2.dilate(other, square))
    return cv2.norm(image, within, cv2.NORM_INF)


def _novelty(
    first: Picture, second: Picture, enough: float, settings: _Settings
) -> tuple[float, float]:
    """Plain pictures differ by their levels."""
    levels = cv2.norm(first.cells, second.cells, cv2.NORM_L1) / first.cells.size
    energy, plain = (first.energy + second.energy) / 2, min(levels / settings.peak, 1.0)
    return novelty_of(first.structure, second.structure, energy, plain, enough)
