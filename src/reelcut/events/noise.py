"""Choose the count: raise the price of a cut until noise alone could not pay it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.events.candidates import Candidates
from reelcut.events.embedding import Embedding, by_column
from reelcut.events.prices import MOTION_MEMORY, fair_prices
from reelcut_kernels.events.partition import penalised_cuts
from reelcut_kernels.events.segments import segment_means

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

SURE_PRICE = 1.5  # Cuts that pay less than this many prices could be flukes.
SURE_JUMP = 2.5  # The jump score that pays for a cut on its own.

_FIRST_SHARE = 0.5  # Of the mean squared step, what is taken for noise at first.
_MAX_RISE = 2.5  # A round raises a price by no more than this, so as not to skip a level.
_MAX_ROUNDS = 40


class Noise(NamedTuple):
    """The level at which what is left within the events is noise."""

    edges: Indices
    """0, the boundaries that pay their price, and K."""
    weights: Floats
    """For each column, 1 over its view's price: a gain of 1 under these pays for a cut."""
    variances: Floats
    """For LOOK and MOTION, the variance within events."""


def paying_edges(
    embedding: Embedding,
    weights: Floats,
    edges: Indices,
    price: float = 1,
    free: Indices | None = None,
) -> Indices:
    """The best subset of `edges` at `price` a cut, less what its jump pays. `free` ones stay."""
    penalties = price - embedding.jumps[edges].astype(float) / SURE_JUMP
    if free is not None:
        penalties[np.searchsorted(edges, free)] = -1  # No cut lowers the gain.
    return penalised_cuts(embedding.vectors, weights, edges, penalties)


def measure_noise(embedding: Embedding, candidates: Candidates, steps: Floats) -> Noise:
    """Cut at a price, measure the noise within the events, and set the price from that, in turn.

    The first price is that of white noise with the sequence's mean squared `steps`. Steps at
    boundaries inflate it, so it may fall at first. Correlated noise makes it rise until the events
    are long enough to show that the correlation has ended, or until one event is left.
    """
    count = len(embedding.vectors)
    tries = math.log(count + 3)
    prices = _FIRST_SHARE * tries * steps * np.array([1, MOTION_MEMORY])
    risen = np.zeros(2, np.bool_)
    n_events = int(np.count_nonzero(candidates.heights > tries)) + 1
    for _ in range(_MAX_ROUNDS):
        paid = prices
        edges = paying_edges(embedding, by_column(1 / paid), candidates.edges(0, count, n_events))
        n_events, fair = len(edges) - 1, fair_prices(embedding.vectors, edges)
        falls = ~risen & (fair.usual < 0.7 * paid)
        rises = fair.usual > 1.03 * paid
        if not (falls.any() or (rises.any() and n_events > 1)):
            break
        prices = np.where(falls | rises, np.minimum(fair.usual, _MAX_RISE * paid), paid)
        risen |= rises
    weights = by_column(1 / paid)
    sure = paying_edges(embedding, by_column(1 / np.maximum(fair.strict, paid)), edges, SURE_PRICE)
    # Noise now and then pays for a cut, just. Several such cuts beside sure ones are no accident.
    extra = _profit(embedding, weights, edges) - _profit(embedding, weights, sure)
    return Noise(
        edges if len(sure) > 2 and extra > SURE_PRICE - 1 else sure, weights, fair.variances
    )


def boundary_scores(embedding: Embedding, weights: Floats, edges: Indices, means: Floats) -> Floats:
    """What each inner edge gains between its neighbours, in prices of a cut."""
    lengths = np.diff(edges).astype(float)
    gains = np.diff(means, axis=0) ** 2 @ weights / (1 / lengths[:-1] + 1 / lengths[1:])
    scores: Floats = gains + embedding.jumps[edges[1:-1]] / SURE_JUMP
    return scores


def _profit(embedding: Embedding, weights: Floats, edges: Indices) -> float:
    gain = np.diff(edges) @ segment_means(embedding.vectors, edges) ** 2 @ weights
    return float(gain + embedding.jumps[edges].sum(dtype=float) / SURE_JUMP - len(edges))
