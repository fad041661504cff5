"""Score each cell of a window by two weighted sums of terms. Above 0 it is foreground."""

from typing import Protocol

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.objects.settings import Rounds, Weights
from reelcut.regions.objects.volume import Volume

Terms = dict[str, Singles]
"""A value for each cell, under the name of its weight in `Settings`."""

# Scores are log odds. No cell is surer than this, so that its neighbours can always outvote it.
SUREST = 4.0
# The chance that remains for a look or a place that was never on the foreground, or off it.
DOUBT = 0.02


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


def chances_of(scores: Singles) -> Singles:
    """From log odds."""
    return np.asarray((1 + np.tanh(scores / 2)) / 2)


def odds_of(chances: Singles) -> Singles:
    """To log odds, which `DOUBT` keeps finite."""
    return np.asarray(np.log((chances + DOUBT) / (1 - chances + DOUBT)))
