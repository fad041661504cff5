"""Describe each frame by its level, motion and pattern, in units of the penalty of a cut."""

import math
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Doubles, Indices, Mask, Singles
from reelcut.events.default.components import Components
from reelcut.events.default.cycles import find_periods, over_cycles, recurring
from reelcut.events.default.noise import (
    dispersion,
    largest_gain,
    local_noise,
    memory,
    noise_shares,
    squared_steps,
    whiteness,
)
from reelcut.events.default.patterns import N_PATTERNED, nonlocal_patterns
from reelcut.events.default.settings import Settings
from reelcut_kernels.events.default.costs import N_COSINES, N_MOVING, STRIDE, Signal, with_blocks
from reelcut_kernels.events.frames import draw_in_outliers, outer_steps

BLIP_FRAMES = 2  # So few frames that come and go are outliers, not an event.

_BLIP_EXCESS = 30.0  # Such frames are an event if a count asks for one.
_LEAST_KNOWN = 1e-3  # A bridged frame has no say, but a gap must have a mean.
_MOVE_POWER = 3  # One bridged value in a few can turn a step, and so counts for most of it.
_WHITE_POWER = 4  # In white noise, and hardly elsewhere, each stray value makes two large steps.
_STEP_BIAS = 1.1  # Short events raise r by about this much.


class Embedding(NamedTuple):
    """All that the later stages know about the frames."""

    signal: Signal
    blips: Mask
    """(K + 1,): the starts and ends of outliers, which the signal leaves out."""
    scales: Singles
    """For level, motion and pattern, what gives the noise of `rows` a variance of about 1."""
    doubt: float
    """What the test for no change divides motion by: more for heavy tails and for white noise."""

    @property
    def width(self) -> int:
        return len(self.rows(0, 1)[0])

    def rows(self, start: int, end: int) -> Singles:
        """Some frames' components, the log energies of their steps, and their patterns."""
        signal, frames = self.signal, slice(start, end)
        energies = signal.products[frames, _diagonal(signal.products)]
        patterns = signal.patterns[np.arange(start, start + len(energies)) // STRIDE, :N_COSINES]
        views = signal.levels[frames], np.log1p(np.maximum(energies, 0)), patterns
        return np.hstack([view * scale for view, scale in zip(views, self.scales, strict=True)])


def embed(components: Components, known: Singles, settings: Settings) -> Embedding:
    """Weigh each view by the most that a cut could gain in its noise, in O(K) time.

    docs/events.md gives each formula and its reason.
    """
    points, count = components.points, len(components.points)
    odds = settings.odds * math.log(max(count, 40) / 16 + 1)
    patterns = nonlocal_patterns(points, known > 0, settings)

    squares = squared_steps(points)
    noise = local_noise(squares)
    shares = noise_shares(points, squares, noise)
    level_bound = largest_gain(np.append(shares, shares / 2), odds)  # For two parameters each.
    energy = float(squares.mean(dtype=float))
    still = max(settings.still * energy, 2 * (float(noise.min()) - energy)) / points.shape[1]
    blips = _draw_in_outliers(points, np.float32(settings.outlier * level_bound) * noise)

    # What recurs in every cycle is noise, however sudden.
    periods = find_periods(points[:, :N_PATTERNED], settings.regularity)
    squares = squared_steps(points)
    unit = np.maximum(noise, recurring(squares, periods) / np.float32(settings.cycle_steps))
    moves = known * np.roll(known, 1)
    jumps = components.jumps * np.float32(settings.jump) * ~blips
    jumps[:-1] *= noise / unit * moves
    changes = memory(points)
    reach, inflation = _roughest_lag(changes, settings.level_power)
    precisions = np.float32(settings.level / level_bound / inflation) / unit
    precisions *= np.maximum(known, _LEAST_KNOWN)

    gains = np.minimum(np.float32(2 * settings.step_cap) * unit / (squares + 1e-30), 1)
    gains /= np.float32(still + 1e-30)
    size = min(points.shape[1], N_MOVING)
    products = np.zeros((count, size * (size + 1) // 2), np.float32)
    outer_steps(points, gains, size, products)
    products = over_cycles(products, periods)
    usual = products.mean(axis=0, dtype=float)
    motion_bound = largest_gain(_motion_shares(usual), odds)
    tails = dispersion(products, _diagonal(products)) ** settings.motion_power
    motion_bound *= (changes[3] + 1) ** settings.motion_power * tails

    signal = Signal(
        levels=points,
        precisions=precisions,
        reach=reach,
        variance=float(np.einsum("ij,ij->i", points, points).mean(dtype=float)) + 1e-10,
        spread_weight=settings.spread / math.sqrt(count),
        products=products,
        moves=moves**_MOVE_POWER,
        usual_products=usual,
        motion_weight=float(settings.motion / motion_bound),
        patterns=patterns,
        jumps=jumps,
    )
    doubt = tails * (1 + whiteness(points[:, :size]) ** _WHITE_POWER)
    spreads = np.array([np.median(noise) * changes[3], 2 * size, settings.pattern / 2])
    return Embedding(with_blocks(signal), blips, (spreads**-0.5).astype(np.float32), doubt)


def _roughest_lag(changes: Doubles, power: float) -> tuple[float, float]:
    """The squared change over the lag at which the level says most, and its noise, both in steps.

    Smoothed noise is AR(1) only when sampled more sparsely, at the price of fewer samples.
    """
    smoothness = np.maximum(changes[1:] / changes[:-1] / _STEP_BIAS, 1) ** power
    noises = changes[:-1] * 2 ** np.arange(len(smoothness)) * smoothness
    return float(changes[noises.argmin()]), float(noises.min())


def _draw_in_outliers(points: Singles, limits: Singles) -> Mask:
    """Do so in place, and return the starts and ends of the worst."""
    excess = np.zeros(len(points), np.float32)
    if len(points) > BLIP_FRAMES:
        draw_in_outliers(points, limits, excess)
    return np.diff(excess > _BLIP_EXCESS, prepend=False, append=False)


def _motion_shares(usual: Doubles) -> Doubles:
    """How freely each entry of the steps' covariance varies by chance. A still axis does not."""
    size = math.isqrt(2 * len(usual))
    lower, covariance = np.tril_indices(size), np.zeros((size, size))
    covariance[lower] = usual
    variances = np.maximum(np.linalg.eigvalsh(covariance), 0)
    freedom = np.append(variances[:-1] / (variances[:-1] + 1), 1)
    shares: Doubles = np.outer(freedom, freedom)[lower]
    return shares


def _diagonal(products: Singles) -> Indices:
    """The columns of `products` that are squares."""
    axes = np.arange(math.isqrt(2 * products.shape[1]), dtype=np.int64)
    columns: Indices = axes * (axes + 3) // 2
    return columns
