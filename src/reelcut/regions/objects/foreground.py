"""Score each cell of a window by two weighted sums of terms. Above 0 it is foreground."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.blocks import BLOCK_FRAMES
from reelcut.regions.default.sums import chain_sums
from reelcut.regions.objects.backdrop import Change
from reelcut.regions.objects.cues import Clue, clearness
from reelcut.regions.objects.moving import Cues
from reelcut.regions.objects.settings import Rounds, Settings, Weights
from reelcut.regions.objects.volume import Bins, Groups, Volume

Terms = dict[str, Singles]
"""A value for each cell, under the name of its weight in `Settings`."""

# Scores are log odds. No cell is surer than this, so that its neighbours can always outvote it.
SUREST = 4.0
# The chance that remains for a look or a place that was never on the foreground, or off it.
DOUBT = 0.01
# The log ratio by which a cell's own motion fits better than the camera's, by fitting noise alone.
LEAST_GAIN = 0.03


class Evidence(Protocol):
    """The terms of a window's cells."""

    volume: Volume
    weights: Rounds

    def first(self) -> Terms:
        """From motion, or from the backdrop."""

    def second(self, scores: Singles) -> Terms:
        """From the look and the place of the foreground that `scores` give."""


def foreground(evidence: Evidence) -> list[Singles]:
    """Each frame's scores. O(cells)."""
    volume, weights = evidence.volume, evidence.weights
    scores = weighed(evidence.second(weighed(evidence.first(), weights.first)), weights.second)
    return volume.by_frame(volume.flattened(scores.clip(-SUREST, SUREST)))


def weighed(terms: Terms, weights: Weights) -> Singles:
    """The bias, and each term times its weight."""
    return np.asarray(sum((weights[name] * term for name, term in terms.items()), weights["bias"]))


class MotionEvidence:
    """Under a moving camera. A cell's motion is noisy, so most terms are of whole regions."""

    def __init__(self, clues: Sequence[Clue], frames: Sequence[Cues], settings: Settings) -> None:
        self.volume, self.weights = Volume(clues, settings), settings.moving
        self._cues, self._settings = chain_sums(list(frames)), settings
        blocks = self.volume.for_cells(np.arange(len(clues)) // BLOCK_FRAMES)
        self._parts, self._wholes = (
            _groups(regions + blocks * (regions.max() + 1), self.volume.sizes)
            for regions in (self._cues.parts, self._cues.wholes)
        )
        self._salient = self._cues.speed * self._cues.enclosed
        self._parallax = self._parts.means(self._cues.parallax)

    def first(self) -> Terms:
        volume, cues, parts, wholes = self.volume, self._cues, self._parts, self._wholes
        velocities = np.concatenate([clue.frame.motion.velocity for clue in volume.clues])
        across, down = map(volume.along_paths, velocities.T)
        drift = np.sqrt(across**2 + down**2)
        drifts = clearness(drift, self._settings.least_noise / 3 + 2 * volume.medians(drift))
        rims = wholes.means(cues.rim) * np.sqrt(wholes.areas / min(len(volume.clues), BLOCK_FRAMES))
        return {
            "followed": parts.means(cues.followed),
            "parallax": self._parallax,
            "salient": volume.along_paths(self._salient),
            "own_fit": volume.along_paths(np.tanh(4 * np.log(cues.by_camera / cues.by_own))),
            "drift": parts.means(drifts * volume.along_paths(cues.enclosed)),
            "part_gain": self._gain(parts),
            "gain": self._gain(wholes),
            "speed": wholes.means(cues.speed),
            "unexplained": wholes.means(cues.unexplained),
            "rim": np.minimum(rims, 1),
        }

    def second(self, scores: Singles) -> Terms:
        volume, chances = self.volume, _chances(scores)
        near = self._places().means(chances) + 2 * DOUBT
        return {
            "followed": volume.along_paths(self._cues.followed),
            "parallax": self._parallax,
            "earlier": scores.clip(-2 * SUREST, 2 * SUREST),
            "look": _odds(volume.looks.means(chances * near) / volume.looks.means(near)),
            "part_look": self._parts.means(_odds(volume.looks.means(chances))),
            "part_salient": self._parts.means(self._salient),
            "apart": volume.walls(scores > 0),
        }

    def _places(self) -> Bins:
        """Cells that are close in space and time."""
        volume, settings = self.volume, self._settings
        rows = np.zeros((len(volume.sizes), 4), np.float32)
        rows[:, :2] = np.concatenate([clue.frame.cells.centres for clue in volume.clues])
        rows[:, :2] /= settings.near_pixels
        rows[:, 2] = volume.for_cells(np.arange(len(volume.clues)) / settings.near_frames)
        return Bins(rows, volume.sizes)

    def _gain(self, regions: Groups) -> Singles:
        ratios = regions.means(self._cues.by_camera) / regions.means(self._cues.by_own)
        return np.asarray(np.log(np.maximum(np.log(ratios), 0) + LEAST_GAIN))


class BackdropEvidence:
    """Under a camera that stays in place."""

    def __init__(self, clues: Sequence[Clue], frames: Sequence[Change], settings: Settings) -> None:
        self.volume, self.weights = Volume(clues, settings), settings.steady
        self._change, self._settings = chain_sums(list(frames)), settings

    def first(self) -> Terms:
        volume, change = self.volume, self._change
        moving = np.concatenate([clearness(clue.speeds, clue.noise) for clue in volume.clues])
        return {
            "moving": volume.along_paths(moving),
            "changed": change.share,
            "outlined": volume.along_paths(change.outlined),
            "detail": volume.along_paths(change.detail),
        }

    def second(self, scores: Singles) -> Terms:
        volume, chances = self.volume, _chances(scores)
        return {
            "earlier": scores.clip(-2 * SUREST, 2 * SUREST),
            "look": _odds(volume.looks.means(chances)),
            "walled": volume.walls(scores < self._settings.sure),
        }


def _groups(numbers: Singles, sizes: Singles) -> Groups:
    return Groups(numbers.astype(np.uint32), int(numbers.max()) + 1, sizes)


def _chances(scores: Singles) -> Singles:
    return np.asarray((1 + np.tanh(scores / 2)) / 2)


def _odds(chances: Singles) -> Singles:
    return np.asarray(np.log((chances + DOUBT) / (1 - chances + DOUBT)))
