"""The evidence for the foreground under a camera that stays in place."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.sums import chain_sums
from reelcut.regions.objects.backdrop import Change
from reelcut.regions.objects.cues import Clue, clearness
from reelcut.regions.objects.foreground import SUREST, Terms, chances_of, odds_of
from reelcut.regions.objects.settings import Settings
from reelcut.regions.objects.volume import Volume


class BackdropEvidence:
    """How each cell differs from the empty scene."""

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
        volume = self.volume
        return {
            "earlier": scores.clip(-2 * SUREST, 2 * SUREST),
            "look": odds_of(volume.looks.means(chances_of(scores))),
            "walled": volume.along_paths(volume.walls(scores < self._settings.sure)),
        }
