"""The price of a cut: the most that one could gain in the noise within some events."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.events.candidates import union
from reelcut.events.embedding import LOOK, MOTION
from reelcut_kernels.events.segments import add_contrasts, add_scatter

Singles = NDArray[np.float32]
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

# Chosen so that simulated noise stays one event.
SURPRISE = 0.6  # Noise passes the price with a chance of about (independent frames) ** -this.
SHORT_EVENT = 8.0  # In events of this length, correlation cannot be measured: the price doubles.
MEAN_BIAS = 4.0  # Removing a mean from L frames hides about this / L of their correlation.
MOTION_MEMORY = 2.5  # Long-run over plain variance, for the motion energy of rough noise.
SMOOTH_MARGIN = 1.5  # An AR(1) fit finds only part of the memory of smooth noise's motion energy.

# Chosen on labelled recordings, whose activity varies at every scale.
SALIENCE = 0.43  # See `fair_prices`.
HORIZON = 2000  # Frames. Beyond this, a longer sequence gets more events, not longer ones.

_LEAST_VARIANCES = np.array([1e-11, 1e-2])  # For LOOK, rounding errors; for MOTION, stillness.
_BLIP_FRAMES = 2  # A segment this short counts as noise in the one before.
_CONTRAST_SAMPLE = 4096


class Prices(NamedTuple):
    """Each is a pair, for LOOK and MOTION."""

    usual: Floats
    strict: Floats
    """Also allows for noise so smooth that its motion swells and fades by chance."""
    variances: Floats
    """Within the events."""


def fair_prices(vectors: Singles, edges: Indices) -> Prices:
    """The prices that follow from the noise between `edges`, in O(K D) time."""
    count = len(vectors)
    edges = union([0], edges[:-1][np.diff(edges) > _BLIP_FRAMES], [count])
    length = float(np.square(np.diff(edges), dtype=float).sum()) / count
    variances, steps = scatter(vectors, edges)
    coarse, fine = _long_run_covariance(vectors, edges, 1), _long_run_covariance(vectors, edges, 3)
    measured = _by_view(coarse.diagonal())

    def price(view: int, level: float) -> float:
        columns = (LOOK, MOTION)[view]
        tries = count * variances[view] / max(level, measured[view])
        return level * _largest_gain(coarse[columns, columns], tries)

    # Short segments hide slow noise from the contrasts, so also fit AR(1) to the steps, and
    # carry on some of the contrasts' growth from a ninth of a segment to a third.
    bias = MEAN_BIAS / (length + MEAN_BIAS - 1)
    decay = (steps[0] / variances[0] - bias) / max(1 - bias, 1e-9)
    decay = max(decay, math.sqrt(3) / length)  # A cut in a random walk gains L² / 3 steps.
    level = max(measured[0], variances[0], _autoregressive_level(steps[0], decay))
    growth = max(measured[0] / _by_view(fine.diagonal())[0], 1)
    look = price(0, level) * math.sqrt(growth) * (1 + (SHORT_EVENT / length) ** 2)

    # Noise has steady motion, but real activity has no noise level. There a cut must gain a share
    # of the geometric mean of what a cut within an event gains and what all cuts could.
    salient = SALIENCE * math.sqrt(measured[1] * min(count, HORIZON) * variances[1])
    motion = max(price(1, MOTION_MEMORY * variances[1]), salient)
    smooth = price(1, SMOOTH_MARGIN * _autoregressive_level(steps[1], steps[1] / variances[1]))
    return Prices(np.array([look, motion]), np.array([look, max(motion, smooth)]), variances)


def scatter(vectors: Singles, edges: Indices) -> tuple[Floats, Floats]:
    """For LOOK and MOTION, the variance within segments and half the mean squared step."""
    sums = np.zeros((2, vectors.shape[1]))
    add_scatter(vectors, edges, sums[0], sums[1])
    sums /= max(len(vectors) - len(edges) + 1, 1)
    return _by_view(sums[0]), _by_view(sums[1] / 2)


def _by_view(variances: Floats) -> Floats:
    return np.array([variances[LOOK].sum(), variances[MOTION].sum()]) + _LEAST_VARIANCES


def _autoregressive_level(step: float, decay: float) -> float:
    """The long-run variance of AR(1) noise whose coefficient is 1 - `decay`."""
    decay = min(decay, 1)
    return step * (2 - decay) / decay**2


def _largest_gain(covariance: Floats, tries: float) -> float:
    """A bound on |x|² over `tries` Gaussian x, in means of it (Laurent and Massart 2000)."""
    shares = np.maximum(np.linalg.eigvalsh(covariance), 1e-30)
    shares /= shares.sum()
    surprise = SURPRISE * math.log(tries + 3)
    return float(1 + 2 * math.sqrt(surprise * (shares @ shares)) + 2 * surprise * shares[-1])


def _long_run_covariance(vectors: Singles, edges: Indices, shrink: int) -> Floats:
    """The covariance of contrasts between adjacent runs of frames, scaled as a cut's gain is.

    A run is a third of its segment over `shrink`, and neighbouring contrasts overlap. Segments
    count by their length. Few segments get shorter runs, so that there are enough of them.
    """
    lengths = np.diff(edges)
    widths = np.maximum(np.minimum(lengths // 3, len(vectors) // 12) // shrink, 1)
    strides = np.maximum(widths // 2, 1)
    places = np.maximum(lengths - 2 * widths, 0) // strides + 1
    # Take the contrast at each of some evenly spread frames, but only once.
    frames = np.linspace(0, len(vectors) - 1, min(len(vectors), _CONTRAST_SAMPLE)).astype(np.int64)
    segment = np.searchsorted(edges, frames, side="right") - 1
    place = (frames - edges[segment]) * places[segment] // lengths[segment]
    starts = edges[segment] + place * strides[segment]
    firsts = np.flatnonzero(np.diff(starts, prepend=-1))
    shares = np.diff(firsts, append=len(frames)) / len(frames)
    widths = np.minimum(widths, lengths // 2)[segment[firsts]]
    contrasts = np.zeros((len(firsts), vectors.shape[1]))
    add_contrasts(vectors, starts[firsts], widths, contrasts)
    covariance: Floats = contrasts.T * (shares / np.maximum(2 * widths, 1)) @ contrasts
    return covariance
