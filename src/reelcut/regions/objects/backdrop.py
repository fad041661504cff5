"""The empty scene behind a camera that stays in place, and how a frame differs from it."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import cv2
import numpy as np

from reelcut.arrays import Bytes, Image, Indices, Mask, Singles
from reelcut.regions.default.sums import sum_by
from reelcut.regions.objects.cues import Clue, quantile, shortest_paths
from reelcut.regions.objects.settings import Settings
from reelcut_kernels.regions.objects import differences

Shift = tuple[float, float]

# The backdrop is made from this many frames, this far apart: about the last five seconds.
N_SAMPLES, SAMPLE_STEP = 15, 8
# A median of fewer samples could be a passer-by that the mask missed.
FEWEST_SAMPLES = 3
# Shade that varies by less than this log ratio from cell to cell has no outline.
SOFT_STEP = 0.05
SQUARE = np.ones((3, 3), np.uint8)


class Sample(NamedTuple):
    """A frame that shows some of the backdrop."""

    image: Image
    covered: Mask
    """The pixels that do not."""
    shift: Shift


class Change(NamedTuple):
    """How each cell of a frame differs from the backdrop."""

    share: Singles
    """Of its pixels that do."""
    detail: Singles
    """The fine structure in the ratio of the two, against the noise."""
    outlined: Singles
    """The sharp steps in that ratio between it and what has not changed, up to 1."""


class View:
    """Finds how far the camera has shaken since one picture, by phase correlation."""

    def __init__(self, image: Image, settings: Settings) -> None:
        self._grey, self._settings = _half_grey(image), settings

    def shift(self, image: Image) -> Shift | None:
        """Where the view lies in `image`, or None if the camera has left it."""
        grey, settings = _half_grey(image), self._settings
        if min(grey.shape) < 8:
            return None
        (x, y), peak = cv2.phaseCorrelate(self._grey.copy(), grey.copy())
        if not (peak > settings.least_peak and np.hypot(x, y) < settings.shake * max(grey.shape)):
            return None
        if np.hypot(x, y) < settings.slow / 2:
            return 0, 0
        # Traffic on a plain road also moves the peak, so a shift must clearly fit better than none.
        moved, still = (
            quantile(abs(grey - view)[::2, ::2].ravel(), 0.5)
            for view in (_shifted(self._grey, x, y), self._grey)
        )
        return (2 * x, 2 * y) if moved < 0.8 * still else (0, 0)


class Backdrop:
    """Each pixel's median and spread over the frames in which no object covered it."""

    def __init__(
        self, samples: Sequence[Sample], earlier: Backdrop | None, settings: Settings
    ) -> None:
        """What the samples do not show comes from `earlier`, or else from the pixels around.

        A pixel that stays covered for too long takes on whatever covers it.
        """
        images = np.stack([_shifted(image, -x, -y) for image, _, (x, y) in samples])
        masks = (_shifted(mask.view(np.uint8), -x, -y) for _, mask, (x, y) in samples)
        covered = np.array([cv2.dilate(mask, SQUARE, iterations=2) for mask in masks], np.uint8)
        if earlier:
            images = np.concatenate([earlier._images, images])[-N_SAMPLES:]
            covered = np.concatenate([earlier._covered, covered])[-N_SAMPLES:]
        self._images: Bytes = images
        self._covered: Bytes = covered
        unseen = (covered == 0).sum(axis=0) < FEWEST_SAMPLES
        waited = (
            earlier._patience - len(samples) * SAMPLE_STEP if earlier else settings.longest_guess
        )
        self._patience: Indices = np.where(unseen, waited, settings.longest_rest)
        covered[:, self._patience <= 0], unseen = 0, unseen & (self._patience > 0)
        self._image: Image = np.empty_like(images[0])
        self._spread: Singles = np.empty(covered.shape[1:], np.float32)
        differences.medians(images, covered, self._image, self._spread)
        if earlier:
            self._image[unseen] = earlier._image[unseen]
            self._spread[unseen] = earlier._spread[unseen]
        else:
            self._image[:] = cv2.inpaint(self._image, unseen.view(np.uint8), 1, cv2.INPAINT_TELEA)
        edges = cv2.morphologyEx(self._image, cv2.MORPH_GRADIENT, SQUARE).mean(axis=2)
        noise = settings.least_change + cv2.blur(self._spread, (5, 5)) + settings.edge_noise * edges
        self._noise: Singles = noise.astype(np.float32)
        self.view = View(self._image, settings)

    def change(self, clue: Clue, shift: Shift) -> Change:
        """Compare a frame with the backdrop, at the frame's exposure. O(pixels).

        A shadow dims the backdrop, so it changes pixels but brings little detail or outline.
        """
        image, cells = clue.frame.image, clue.frame.cells
        scene, noise = _shifted(self._image, *shift), _shifted(self._noise, *shift)
        exposure = quantile(((image[::8, ::8, 1] + 1.0) / (scene[::8, ::8, 1] + 1.0)).ravel(), 0.5)
        maps = np.empty((3, *noise.shape), np.float32)
        differences.compare(image, scene, np.float32(exposure), noise, maps)
        change, ratio, light = maps
        detail = abs(ratio - cv2.blur(ratio, (5, 5))) * light

        def mean(values: Singles) -> Singles:
            return sum_by(cells.labels.ravel(), values.ravel(), len(cells.sizes)) / cells.sizes

        changed, shade = mean(change), np.log(mean(ratio))
        steps = np.sqrt(cells.borders.squared_distances(shade[:, None])) - SOFT_STEP
        outlined, _ = shortest_paths(cells.borders, steps.clip(0), np.where(changed < 0.2, 0, 1))
        return Change(changed, np.log1p(mean(detail)), outlined)


def _shifted[Pixels: (Bytes, Singles)](image: Pixels, x: float, y: float) -> Pixels:
    if not (x or y):
        return image
    matrix, size = np.array([[1, 0, x], [0, 1, y]]), image.shape[1::-1]
    return cast("Pixels", cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE))


def _half_grey(image: Image) -> Singles:
    grey = cv2.pyrDown(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)).astype(np.float32)
    # Without its coarse shading, the picture's own edges make no peak at zero.
    return np.asarray(grey - cv2.blur(grey, (7, 7)), np.float32)
