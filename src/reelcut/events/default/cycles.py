"""Find the stretches in which a sequence repeats at a steady pace, however slow."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reelcut.arrays import Doubles, Indices, Singles
from reelcut_kernels.events.default.recurrences import cycle_means

_WINDOW = 256  # Samples, at every octave. It holds from 3 to 40 cycles.
_SHORTEST = 6  # Samples. A shorter cycle was a longer one in the octave before.
_WINDOWS_AT_ONCE = 128


def find_periods(points: Singles, regularity: float) -> Indices:
    """For each of the (K, D) frames, the length of the cycle that it is part of, or 1.

    A window of N cycles repeats if it matches itself one, two and three cycles later with an r
    for which N r² is above `regularity`. States that return at irregular times lose step
    sooner. O(K D) time.
    """
    periods, best = np.ones(len(points), np.int64), np.full(len(points), regularity, np.float32)
    samples, scale = np.ascontiguousarray(points.T), 1
    while (count := samples.shape[1]) > 3 * _SHORTEST + 3:
        size = min(_WINDOW, count)
        starts = np.linspace(0, count - size, 1 - 2 * (size - count) // size).astype(np.int64)
        windows = sliding_window_view(samples, size, axis=1)
        for some in np.array_split(starts, -(-len(starts) // _WINDOWS_AT_ONCE)):
            lengths, scores = _best_cycles(windows[:, some])
            for i in np.flatnonzero(scores > regularity):
                end = None if some[i] + size == count else (some[i] + size) * scale
                span = slice(some[i] * scale, end)
                periods[span][best[span] < scores[i]] = round(lengths[i] * scale)
                np.maximum(best[span], scores[i], out=best[span])
        if count <= _WINDOW:
            break
        samples, scale = (samples[:, : count - 1 : 2] + samples[:, 1::2]) / 2, 2 * scale
    return periods


def _best_cycles(windows: Singles) -> tuple[Doubles, Doubles]:
    """The period and N r² of each of (D, W, size) windows.

    r is 1 less the mean squared difference at a lag over its mean at all shorter lags, as in
    YIN (de Cheveigné and Kawahara 2002), so that a trend or a step never seems to repeat.
    """
    size = windows.shape[2]
    windows = windows - windows.mean(axis=2, keepdims=True)
    spectra = np.fft.rfft(windows, 2 * size)
    products = np.fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=0))[:, 1:size]
    energy = np.cumsum(np.einsum("dws,dws->ws", windows, windows), axis=1, dtype=float)
    lags, whole = np.arange(1, size), energy[:, -1:]
    overlaps = energy[:, -2::-1] + whole - energy[:, :-1]
    differences = np.maximum(overlaps - 2 * products, 0) / (size - lags) + 1e-8 * whole + 1e-20
    matches = 1 - differences * lags / np.cumsum(differences, axis=1)
    thrice = np.arange(3 * _SHORTEST, size - 2)
    at = np.round(np.outer([1 / 3, 2 / 3, 1], thrice)).astype(np.int64) - 1
    scores = np.maximum(matches[:, at].min(axis=1), 0) ** 2 * (3 * size / thrice)
    return thrice[scores.argmax(axis=1)] / 3, scores.max(axis=1)


def over_cycles(values: Singles, periods: Indices) -> Singles:
    """Replace each of the (K, D) rows with the mean of the cycle around it."""
    if periods.max() == 1:
        return values
    means = np.empty_like(values)
    cycle_means(values, periods, np.zeros(values.shape[1]), means)
    return means


def recurring(values: Singles, periods: Indices) -> Singles:
    """For each frame in a cycle, the sum of (K,) values over a cycle near it, or else 0.

    It is the mean over two cycles on whichever side has less, so the frame itself never counts.
    """
    sums, frames = np.zeros_like(values), np.flatnonzero(periods > 1)
    totals, period = np.append(0, np.cumsum(values, dtype=float)), periods[frames]
    reach = 2 * period + period // 2
    before = totals[frames] - totals[np.maximum(frames - reach, 0)]
    after = totals[np.minimum(frames + 1 + reach, len(values))] - totals[frames + 1]
    before[frames < reach], after[frames + reach >= len(values)] = np.inf, np.inf
    sums[frames] = np.minimum(np.minimum(before, after), totals[-1]) / 2
    return sums
