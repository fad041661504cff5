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
    long_run_variance,
    noise_shares,
    spread_ratio,
    squared_steps,
)
from reelcut.events.default.patterns import nonlocal_patterns
from reelcut.events.default.settings import Settings
from reelcut_kernels.events.default.costs import STRIDE, Signal
from reelcut_kernels.events.frames import draw_in_outliers

BLIP_FRAMES = 2  # So few frames that come and go are outliers, not an event.

_BLIP_EXCESS = 30.0  # Such frames are an event if a count asks for one.
_USUAL_LENGTH = 2000  # A longer sequence is held to a smaller chance of a false cut at each frame.
_MOST_DOUBT = 4.0  # In odds. Beyond this, the bound itself is strict enough.
_STEP_BIAS = 1.1  # Short events raise r₂ by about this much.
_LEAST_SPREAD = 0.6  # About what the patterns of white noise have.
_LONGEST_RUN = 256  # Frames. Longer runs would measure the events, and not their noise.
_CHUNK_ROWS = 4096


class Embedding(NamedTuple):
    """All that the later stages know about the frames."""

    signal: Signal
    blips: Mask
    """(K + 1,): the starts and ends of outliers, which the signal leaves out."""
    scales: Singles
    """For level, motion and pattern, what gives the noise of `rows` a variance of about 1."""
    caution: float
    """What the test for no change divides the level by."""

    @property
    def width(self) -> int:
        return len(self.rows(0, 1)[0])

    def rows(self, start: int, end: int) -> Singles:
        """Some frames' components, the log energies of their steps, and their patterns."""
        signal, frames = self.signal, slice(start, end)
        energies = signal.products[frames, _diagonal(signal.products)]
        patterns = signal.patterns[np.arange(start, start + len(energies)) // STRIDE]
        views = signal.levels[frames], np.log1p(np.maximum(energies, 0)), patterns
        return np.hstack([view * scale for view, scale in zip(views, self.scales, strict=True)])


def embed(components: Components, settings: Settings) -> Embedding:
    """Weigh each view by the most that a cut could gain in its noise, in O(K) time.

    docs/events.md gives each formula and its reason.
    """
    raw, count = components.points, len(components.points)
    surplus = max(math.log(count / _USUAL_LENGTH), 0)
    odds = settings.level_odds * (math.log(max(count, 40) / 16 + 1) + surplus)
    squares = squared_steps(raw)
    noise = local_noise(squares)
    shares = noise_shares(raw, squares, noise)
    level_bound = largest_gain(np.append(shares, shares / 2), odds)  # For two parameters each.
    energy = float(squares.mean(dtype=float))
    still = max(settings.still * energy, 2 * (float(noise.min()) - energy)) / raw.shape[1]
    points, blips = _without_outliers(raw, np.float32(settings.outlier * level_bound) * noise)

    # What recurs in every cycle is noise, however sudden.
    periods = find_periods(points[:, : settings.n_patterned], settings.regularity)
    squares = squared_steps(points)
    unit = np.maximum(noise, recurring(squares, periods) / np.float32(settings.cycle_steps))
    jumps = components.jumps * np.float32(settings.jump) * ~blips
    jumps[:-1] *= noise / unit
    smoothness = max(spread_ratio(points, 2) / _STEP_BIAS, 1) ** settings.level_power
    precisions = np.float32(settings.level / level_bound / smoothness) / unit

    gains = np.minimum(np.float32(2 * settings.step_cap) * unit / (squares + 1e-30), 1)
    gains /= np.float32(still + 1e-30)
    products = over_cycles(_step_products(points[:, : settings.n_moving], gains), periods)
    usual, memory = products.mean(axis=0, dtype=float), spread_ratio(points, 8)
    inflation = ((memory + 1) * dispersion(products, _diagonal(products))) ** settings.motion_power
    motion_bound = largest_gain(_motion_shares(usual), settings.motion_odds + surplus)
    motion_weight = settings.motion / (motion_bound * inflation)

    patterns = nonlocal_patterns(raw[:, : settings.n_patterned], settings)
    spread = STRIDE * long_run_variance(patterns, min(count // 24, _LONGEST_RUN) // STRIDE)
    pattern_weight = settings.pattern / math.sqrt(spread + _LEAST_SPREAD)
    patterns = over_cycles(patterns, np.maximum(periods[::STRIDE] // STRIDE, 1))
    patterns *= np.float32(math.sqrt(pattern_weight))

    signal = Signal(points, precisions, products, usual, motion_weight, patterns, jumps)
    spreads = np.array(
        [np.median(noise) * memory, 2 * len(_diagonal(products)), pattern_weight / 2]
    )
    doubt = min(odds, _MOST_DOUBT)
    caution = 1 + doubt * (settings.level_caution + settings.level_margin / level_bound)
    return Embedding(signal, blips, (spreads**-0.5).astype(np.float32), caution)


def _without_outliers(raw: Singles, limits: Singles) -> tuple[Singles, Mask]:
    """The frames with their outliers drawn in, and the starts and ends of the worst."""
    points, excess = raw.copy(), np.zeros(len(raw), np.float32)
    if len(raw) > BLIP_FRAMES:
        draw_in_outliers(raw, limits, points, excess)
    return points, np.diff(excess > _BLIP_EXCESS, prepend=False, append=False)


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


def _step_products(points: Singles, gains: Singles) -> Singles:
    """The lower triangle of the outer product of the step into each frame, times its gain."""
    steps = np.diff(points, axis=0, prepend=points[:1])
    steps *= np.sqrt(gains)[:, None]
    rows, columns = np.tril_indices(steps.shape[1])
    products = np.empty((len(steps), len(rows)), np.float32)
    for start in range(0, len(steps), _CHUNK_ROWS):
        some = steps[start : start + _CHUNK_ROWS]
        products[start : start + _CHUNK_ROWS] = some.take(rows, axis=1) * some.take(columns, axis=1)
    return products
