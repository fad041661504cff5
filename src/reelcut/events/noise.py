"""Choose the count: raise the price of a cut until noise alone could not pay it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from reelcut.events.candidates import Candidates
from reelcut.events.embedding import LOOK, MOTION, Embedding
from reelcut_kernels.events.partition import penalised_cuts
from reelcut_kernels.events.segments import add_contrasts, add_scatter, segment_means

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

SURPRISE = 0.8  # Noise must pass the price with a chance of about (independent frames) ** -this.
SHORT_EVENT = 8.0  # In events of this length, correlation cannot be measured: the price doubles.
MEAN_BIAS = 4.0  # Removing a mean from L frames hides about this / L of their correlation.
DRIFT_MARGIN = 6.0  # The margin for noise that is still correlated across a whole event.
MOTION_MEMORY = 2.5  # Long-run over plain variance, for the motion energy of noise.
SALIENCE = 0.45  # See `_motion_price`.
HORIZON = 2000  # Frames. Beyond this, a longer sequence gets more events, not longer ones.
SURE_JUMP = 3.0  # The jump score that pays for a cut on its own.
SURE_PRICE = 2.0  # Cuts that pay less than this stay only if together they make up the rest.
FIRST_SHARE = 0.5  # Of the mean squared step, what is taken for noise at first.

LEAST_VARIANCE = np.array([1e-11, 1e-2])  # For LOOK, rounding errors; for MOTION, a still signal.
_MAX_RISE = 2.5  # A round raises a price by no more than this, so as not to skip a level.
_MAX_ROUNDS = 40
_CONTRAST_SAMPLE = 4096


class Noise(NamedTuple):
    """The level at which what is left within the events is noise."""

    edges: Indices
    """0, the boundaries that pay their price, and K."""
    weights: Floats
    """For each column, 1 over its view's price: a gain of 1 under these pays for a cut."""
    variances: Floats
    """For LOOK and MOTION, the variance within events."""


def by_column(look: float, motion: float) -> Floats:
    """One value for each view's columns."""
    return np.repeat([look, motion], [LOOK.stop, MOTION.stop - MOTION.start])


def scatter(vectors: NDArray[np.float32], edges: Indices) -> tuple[Floats, Floats]:
    """For LOOK and MOTION, the variance within segments and half the mean squared step."""
    sums = np.zeros((2, vectors.shape[1]))
    add_scatter(vectors, edges, sums[0], sums[1])
    views = np.add.reduceat(sums, [LOOK.start, MOTION.start], axis=1)
    views /= max(len(vectors) - len(edges) + 1, 1)
    return views[0] + LEAST_VARIANCE, views[1] / 2 + LEAST_VARIANCE


def paying_edges(
    embedding: Embedding,
    weights: Floats,
    edges: Indices,
    *,
    price: float = 1,
    free: Indices | None = None,
) -> Indices:
    """The best subset of `edges` at this price a cut, less what its jump pays. `free` ones stay."""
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
    prices = FIRST_SHARE * steps * math.log(count + 3) * np.array([1, MOTION_MEMORY])
    risen = np.zeros(2, np.bool_)
    n_events = int(np.count_nonzero(candidates.heights > math.log(count + 3))) + 1
    for _ in range(_MAX_ROUNDS):
        weights = by_column(*(1 / prices))
        edges = paying_edges(embedding, weights, candidates.edges(0, count, n_events))
        n_events = len(edges) - 1
        variances, fair = _fair_prices(embedding.vectors, edges)
        fair = np.clip(fair, np.where(risen, prices, 0), _MAX_RISE * prices)
        fair = np.where(fair < 0.7 * prices, fair, np.maximum(fair, prices))
        if np.allclose(fair, prices, rtol=0.03, atol=0) or (n_events == 1 and all(fair >= prices)):
            break
        risen |= fair > prices
        prices = fair
    return Noise(_without_flukes(embedding, weights, edges), weights, variances)


def boundary_scores(embedding: Embedding, weights: Floats, edges: Indices, means: Floats) -> Floats:
    """What each inner edge gains between its neighbours, in prices of a cut."""
    lengths = np.diff(edges).astype(float)
    gains = np.diff(means, axis=0) ** 2 @ weights / (1 / lengths[:-1] + 1 / lengths[1:])
    scores: Floats = gains + embedding.jumps[edges[1:-1]] / SURE_JUMP
    return scores


def _without_flukes(embedding: Embedding, weights: Floats, edges: Indices) -> Indices:
    """Noise now and then pays for one cut, just. Many such cuts are no accident."""

    def profit(chosen: Indices) -> float:
        gain = np.diff(chosen) @ segment_means(embedding.vectors, chosen) ** 2 @ weights
        return float(gain + embedding.jumps[chosen].sum(dtype=float) / SURE_JUMP - len(chosen))

    sure = paying_edges(embedding, weights, edges, price=SURE_PRICE)
    return edges if profit(edges) > profit(sure) + SURE_PRICE - 1 else sure


def _fair_prices(vectors: NDArray[np.float32], edges: Indices) -> tuple[Floats, Floats]:
    """Each view's variance within the segments, and the most that a cut in such noise gains."""
    count = len(vectors)
    variances, steps = scatter(vectors, edges)
    length = float(np.square(np.diff(edges), dtype=float).sum()) / count
    long_run = _long_run_covariance(vectors, edges)
    look = _look_price(long_run[LOOK, LOOK], variances[0], steps[0], length, count)
    return variances, np.array([look, _motion_price(long_run[MOTION, MOTION], variances[1], count)])


def _look_price(long_run: Floats, variance: float, step: float, length: float, count: int) -> float:
    measured = float(np.trace(long_run))
    # Short segments hide slow noise from `long_run`, so also fit AR(1) to the steps.
    bias = MEAN_BIAS / (length + MEAN_BIAS - 1)
    decay = (step / variance - bias) / max(1 - bias, 1e-9)
    decay = min(max(decay, math.sqrt(3) / length), 1)  # A random walk's cut gains L² / 3 steps.
    level = max(measured, variance, step * (2 - decay) / decay**2)
    level *= 1 + DRIFT_MARGIN * max(measured / variance - 1, 0) / length
    margin = 1 + (SHORT_EVENT / length) ** 2
    return level * margin * _largest_gain(long_run, count * variance / level)


def _motion_price(long_run: Floats, variance: float, count: int) -> float:
    """Noise has steady motion, but real activity varies at every scale and has no noise level.

    There a cut must gain a share of the geometric mean of a cut within an event and of all
    that the sequence could give.
    """
    measured = float(np.trace(long_run))
    level = MOTION_MEMORY * variance
    steady = level * _largest_gain(long_run, count * variance / max(level, measured))
    return max(steady, SALIENCE * math.sqrt(min(count, HORIZON) * measured * variance))


def _largest_gain(covariance: Floats, tries: float) -> float:
    """A bound on |x|² over `tries` Gaussian x, in means of it (Laurent and Massart 2000)."""
    shares = np.linalg.eigvalsh(covariance) + 1e-30
    shares = np.maximum(shares, 0) / np.maximum(shares, 0).sum()
    surprise = SURPRISE * math.log(tries + 3)
    return float(1 + 2 * math.sqrt(surprise * (shares @ shares)) + 2 * surprise * shares[-1])


def _long_run_covariance(vectors: NDArray[np.float32], edges: Indices) -> Floats:
    """The covariance of contrasts between adjacent thirds of segments, scaled as a cut's gain is.

    Segments count by their length. Long ones are measured in several places, for steadiness.
    """
    count = len(vectors)
    widest = max(count // 12, 1)
    lengths = np.diff(edges)
    widths = np.clip(lengths // 3, 1, widest)
    places = np.where(lengths > 1, (lengths - 2 * widths) // np.maximum(widths // 2, 1) + 1, 0)
    segment = np.repeat(np.arange(len(lengths)), places)
    place = np.arange(len(segment)) - (np.cumsum(places) - places)[segment]
    # A sample, evenly spaced in time, keeps very many segments cheap.
    shares = (lengths[segment] - 1) / places[segment]
    marks = np.floor(np.cumsum(shares) / (shares.sum() or 1) * _CONTRAST_SAMPLE)
    shares = np.diff(marks, prepend=0) / _CONTRAST_SAMPLE
    segment, place, shares = segment[shares > 0], place[shares > 0], shares[shares > 0]
    widths = widths[segment]
    contrasts = np.zeros((len(segment), vectors.shape[1]))
    add_contrasts(vectors, edges[segment] + place * np.maximum(widths // 2, 1), widths, contrasts)
    covariance: Floats = contrasts.T * (shares / (2 * widths)) @ contrasts
    return covariance
