"""The price of a cut: the most that one could gain in the noise within some events."""

import math
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Doubles, Indices, Singles
from reelcut.events.default.candidates import union
from reelcut.events.default.components import BLIP_FRAMES
from reelcut.events.default.embedding import LOOK, MOTION
from reelcut_kernels.events.segments import add_contrasts, add_scatter

# Chosen so that simulated noise stays one event.
SURPRISE = 0.6  # Noise passes the price with a chance of about (independent frames) ** -this.
UNCUT_SURPRISE = 3.5  # The same for the test of whether anything happens at all,
UNCUT_SHARE = 0.45  # whose price is this share of that bound.
SHORT_EVENT = 8.0  # In events of this length, noise is hard to measure: the price up to doubles.
NARROW_EXCESS = 5.0  # In one column, the best cut gains this many average cuts more.
MEAN_BIAS = 4.0  # Removing a mean from L frames hides about this / L of their correlation.
LEAST_MOTION = 0.08  # Still stretches must not lower motion's variance below that of any noise.
MOTION_MEMORY = 2.5  # Long-run over plain variance, for the motion energy of rough noise.
CHANCE_MEMORY = 0.35  # White noise in short events seems to have this much more memory than 1.
MAX_HIDDEN = 10.0  # The most that cuts fitted to correlated noise hide of it.

# Chosen on labelled recordings, whose activity varies at every scale.
SALIENCE = 0.52  # See `fair_prices`.
HORIZON = 1200  # Frames. Beyond this, a longer sequence gets more events, not longer ones.

LEAST_VARIANCES = np.array([3e-10, 1e-2])  # For LOOK, rounding errors; for MOTION, stillness.
_CONTRAST_SAMPLE = 4096


class Residue(NamedTuple):
    """What varies within some segments. Arrays are pairs, for LOOK and MOTION."""

    n_frames: int
    length: float
    """The mean over frames of their segment's length."""
    variances: Doubles
    steps: Doubles
    """Half the mean squared step from frame to frame."""
    long_run: Doubles
    """(D, D): the covariance of what a cut in the middle of a segment gains."""
    short_run: Doubles
    """What a cut gains on average between ninths of a segment, where `long_run` takes thirds."""

    def largest_gain(self, view: int, level: float, surprise: float = SURPRISE) -> float:
        """The most that a cut gains in Gaussian noise, if it gains `level` on average.

        The bound is that of Laurent and Massart (2000).
        """
        columns = (LOOK, MOTION)[view]
        shares = np.maximum(np.linalg.eigvalsh(self.long_run[columns, columns]), 1e-30)
        memory = max(level, shares.sum()) / self.variances[view]
        shares /= shares.sum()
        # A long sequence is held to a smaller chance, so as to give no more false cuts.
        odds = surprise * math.log(self.n_frames * max(self.n_frames / HORIZON, 1) / memory + 3)
        return level * float(1 + 2 * math.sqrt(odds * (shares @ shares)) + 2 * odds * shares[-1])

    def autoregressive_level(self, view: int) -> float:
        """What a cut gains on average in AR(1) noise with this variance and these steps."""
        bias = MEAN_BIAS / (self.length + MEAN_BIAS - 1)
        decay = (self.steps[view] / self.variances[view] - bias) / max(1 - bias, 1e-9)
        # No noise is slower than a random walk, in which a cut gains L² / 3 squared steps.
        decay = min(max(decay, math.sqrt(3) / self.length), 1)
        return float(self.steps[view] * (2 - decay) / decay**2)


def measure_residue(vectors: Singles, edges: Indices) -> Residue:
    """Measure what varies between `edges`, in O(K D) time."""
    count = len(vectors)
    # The shortest segments count as noise in the one before.
    edges = union([0], edges[:-1][np.diff(edges) > BLIP_FRAMES], [count])
    length = float(np.square(np.diff(edges), dtype=float).sum()) / count
    coarse, fine = (_long_run_covariance(vectors, edges, shrink) for shrink in (1, 3))
    return Residue(count, length, *scatter(vectors, edges), coarse, _by_view(fine.diagonal()))


def fair_prices(residue: Residue) -> Doubles:
    """For LOOK and MOTION, what a cut must gain if `residue` is noise."""
    measured = _by_view(residue.long_run.diagonal())
    variances = np.maximum(residue.variances, [0, LEAST_MOTION])
    # Short segments hide slow noise, so take the worst estimate and carry on some of its growth.
    look = residue.largest_gain(0, max(measured[0], variances[0], residue.autoregressive_level(0)))
    look *= math.sqrt(max(measured[0] / residue.short_run[0], 1))
    # Cuts can fit the noise of short events, the more closely the fewer directions it has.
    narrowness = min((residue.largest_gain(0, level=1) - 1) / NARROW_EXCESS, 1)
    look *= 1 + narrowness * (SHORT_EVENT / residue.length) ** 2
    # Noise has steady motion, but real activity has no noise level. There a cut must gain a share
    # of the geometric mean of what lasting motion gives a cut, and what all cuts could gain.
    lasting = max(measured[1] - variances[1], 0)
    salient = SALIENCE * math.sqrt(lasting * min(residue.n_frames, HORIZON) * variances[1])
    return np.array([look, max(residue.largest_gain(1, MOTION_MEMORY * variances[1]), salient)])


def strict_prices(vectors: Singles, residue: Residue, paid: Doubles) -> Doubles:
    """The `paid` prices, raised in case the sequence is nothing but noise.

    Cuts hide some of the noise that they were fitted to, and the motion of smooth noise swells
    and fades by chance.
    """
    whole = measure_residue(vectors, np.array([0, len(vectors)]))
    look = UNCUT_SHARE * whole.largest_gain(0, whole.autoregressive_level(0), UNCUT_SURPRISE)
    memory = residue.autoregressive_level(0) / residue.variances[0]
    look = min(look, paid[0] * np.clip(memory - CHANCE_MEMORY, 1, MAX_HIDDEN))
    level = max(residue.autoregressive_level(1), residue.short_run[1])
    motion = residue.largest_gain(1, level)
    return np.maximum(paid, [look, motion])


def scatter(vectors: Singles, edges: Indices) -> tuple[Doubles, Doubles]:
    """For LOOK and MOTION, the variance within segments and half the mean squared step."""
    sums = np.zeros((2, vectors.shape[1]))
    add_scatter(vectors, edges, sums[0], sums[1])
    sums /= max(len(vectors) - len(edges) + 1, 1)
    return _by_view(sums[0]), _by_view(sums[1] / 2)


def _by_view(variances: Doubles) -> Doubles:
    sums: Doubles = np.add.reduceat(variances, [LOOK.start, MOTION.start]) + LEAST_VARIANCES
    return sums


def _long_run_covariance(vectors: Singles, edges: Indices, shrink: int) -> Doubles:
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
    covariance: Doubles = contrasts.T * (shares / np.maximum(2 * widths, 1)) @ contrasts
    return covariance
