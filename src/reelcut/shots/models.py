"""The evidence that a picture is a dissolve, a wipe or a push between two others.

Each model makes a picture from a window's ends. Its evidence is about how many times closer the
middle is to that picture than to either end, once motion is allowed for.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Bytes, Doubles, Singles
from reelcut.shots.pictures import Picture
from reelcut_kernels.shots.matching import residuals
from reelcut_kernels.shots.structure import split_planes
from reelcut_kernels.shots.windows import best_push, misfit

ROUNDING = 0.2
"""Levels that rounding leaves of a perfect match."""


class Window(NamedTuple):
    """A run of pictures. Its ends and its middle line up."""

    first: Picture
    middle: Picture
    last: Picture
    cells: Bytes
    """Those of every picture in the run, as are the `details` and `times`."""
    details: Doubles
    times: Doubles

    @property
    def seconds(self) -> float:
        """The time from end to end."""
        return self.last.time - self.first.time

    def error(self, model: Bytes) -> Singles:
        """What is left of each block of the middle, moved to its best match in some planes."""
        return residuals(self.middle.planes, model, math.inf) + np.float32(ROUNDING)

    def end_errors(self) -> tuple[Singles, Singles]:
        """The same for the two ends, which may also move as a whole."""
        old, new = (
            residuals(self.middle.planes, end.planes, 0.0) for end in (self.first, self.last)
        )
        return old + np.float32(ROUNDING), new + np.float32(ROUNDING)


def dissolve_evidence(window: Window) -> float:
    """The model is the ends' mean.

    A dissolve changes every block, so a title that fades in counts for little. Motion spoils the
    match in a long window, which then rests on the dip in detail and contrast that mixing causes.
    """
    first, middle, last = window.first, window.middle, window.last
    mix = np.asarray(cv2.addWeighted(first.planes, 0.5, last.planes, 0.5, 0), np.uint8)
    closeness = math.exp(cv2.mean(np.log(np.minimum(*window.end_errors()) / window.error(mix)))[0])
    dip = 2 * (middle.contrast**2 + 1) / (first.contrast**2 + last.contrast**2 + 2)
    return closeness * math.cbrt(window.seconds / (misfit(window.details, window.times) * dip))


def wipe_evidence(window: Window) -> float:
    """The model takes each place from the nearer end, so the wipe may have any shape.

    In a wipe each cell goes straight from the old colour to the new, and in a pan it wanders. A
    horizon that moves sweeps the picture as a wipe does, but brings no new colours.
    """
    first, middle, last = window.first, window.middle, window.last
    rows = window.cells.reshape(len(window.cells), -1)
    direct = cv2.norm(rows[0], rows[-1], cv2.NORM_L1) / cv2.norm(rows[1:], rows[:-1], cv2.NORM_L1)
    colour = cv2.norm(first.thumbnail.colours, last.thumbnail.colours, cv2.NORM_L2)
    weight = direct * min(2 * colour, 1)
    if weight < 0.25:  # No closeness makes up for it, and most pans end here.
        return 0.0
    old, new = (
        cv2.blur(cv2.absdiff(middle.planes, end.planes).sum(axis=0, dtype=np.uint16), (5, 5))
        for end in (first, last)
    )
    return weight * _closeness(window, np.where(old < new, first.planes, last.planes))


def push_evidence(window: Window) -> float:
    """The model is a view of the ends laid side by side.

    So is a pan of one width. But a push is at rest at both ends, and has a seam across which the
    picture differs as much as the ends do.
    """
    speeds = np.abs(np.diff(window.cells.astype(np.int16), axis=0)).sum(axis=(1, 2, 3))
    rest = 1 - max(speeds[0], speeds[-1]) / speeds.max()
    old, view, new = (each.thumbnail.smooth for each in (window.first, window.middle, window.last))
    _, axis, swapped, offset = best_push(old, view, new)
    strip, side = np.concatenate([new, old] if swapped else [old, new], axis), view.shape[axis]
    lines = np.moveaxis(window.middle.thumbnail.picture, axis, 0)[side - offset - 2 :][:4]
    step = np.median(np.abs(np.diff(lines.astype(int), axis=0)).mean(axis=2).max(axis=0))
    seam = min(1.5 * float(step) / (cv2.norm(old, new, cv2.NORM_L1) / old.size + ROUNDING), 1)
    model = split_planes(strip.take(np.arange(side) + offset, axis))
    return float(2 * rest**2 * seam**3 * _closeness(window, model))


def _closeness(window: Window, model: Bytes) -> float:
    return float(min(errors.sum() for errors in window.end_errors()) / window.error(model).sum())
