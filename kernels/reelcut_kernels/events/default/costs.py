"""The cost of a segment, from sums that two neighbouring segments can pool in O(D) time."""

import math
from typing import NamedTuple

import numpy as np

from reelcut_kernels.arrays import Doubles, Indices, Singles
from reelcut_kernels.policy import kernel

STRIDE = 4
"""Frames to a row of `Signal.patterns`."""
SLOPE_PENALTY = 1.5
"""More than a cut, so that a faint step is not taken for a trend."""
PRIOR_STEPS = 2.0
"""A segment's motion is mixed with this many usual steps, so that a short one has a covariance."""


class Signal(NamedTuple):
    """What the search knows about K frames, scaled so that a cut has a penalty of 1."""

    levels: Singles
    """(K, D): the leading components."""
    precisions: Singles
    """(K,): the weight of each frame's squared deviation."""
    products: Singles
    """(K, M (M + 1) / 2): the lower triangle of the outer product of the step into each frame."""
    usual_products: Doubles
    """Their mean. Steps are in such units that a variance of 1 is as good as still."""
    motion_weight: float
    patterns: Singles
    """(ceil(K / STRIDE), B): where in the sequence the most similar patches lie."""
    jumps: Singles
    """(K + 1,): what a cut before each frame is spared of its penalty."""


class Sums(NamedTuple):
    """Running sums, with a row for each of some segments. Those of levels are weighted."""

    frames: Doubles
    weights: Doubles
    centres: Doubles
    """The mean frame number,"""
    spans: Doubles
    """and the scatter of frame numbers around it."""
    means: Doubles
    scatters: Doubles
    trends: Doubles
    """The sum of deviation times time."""
    steps: Doubles
    """Half the sum of squared steps."""
    products: Doubles
    patterns: Doubles
    factor: Doubles
    """(M, M): scratch space."""


def new_sums(signal: Signal, count: int) -> Sums:
    """Room for `count` segments."""
    n_moving = math.isqrt(2 * signal.products.shape[1])
    frames, weights, centres, spans = np.zeros((4, count))
    means, scatters, trends, steps = np.zeros((4, count, signal.levels.shape[1]))
    return Sums(
        frames,
        weights,
        centres,
        spans,
        means,
        scatters,
        trends,
        steps,
        products=np.zeros((count, signal.products.shape[1])),
        patterns=np.zeros((count, signal.patterns.shape[1])),
        factor=np.zeros((n_moving, n_moving)),
    )


@kernel(fastmath=True)
def clear(sums: Sums, row: int) -> None:
    """Make a row an empty segment."""
    sums.frames[row] = sums.weights[row] = sums.centres[row] = sums.spans[row] = 0
    for j in range(sums.means.shape[1]):
        sums.means[row, j] = sums.scatters[row, j] = sums.trends[row, j] = sums.steps[row, j] = 0
    for j in range(sums.products.shape[1]):
        sums.products[row, j] = 0
    for j in range(sums.patterns.shape[1]):
        sums.patterns[row, j] = 0


@kernel(fastmath=True)
def extend(signal: Signal, sums: Sums, row: int, start: int, end: int, way: int) -> None:
    """Add the frames from `start` up to `end` to a segment's end, or if `way` is -1 to its start.

    This is Welford's update, which loses nothing to cancellation.
    """
    levels = signal.levels
    for t in range(start, end) if way > 0 else range(end - 1, start - 1, -1):
        if sums.frames[row]:
            _add_step(signal, sums, row, t + (way < 0))
        weight = float(signal.precisions[t])
        share = weight / (sums.weights[row] + weight)
        pull, lag = share * sums.weights[row], t - sums.centres[row]
        sums.frames[row] += 1
        sums.weights[row] += weight
        sums.centres[row] += share * lag
        sums.spans[row] += pull * lag * lag
        for j in range(levels.shape[1]):
            gap = levels[t, j] - sums.means[row, j]
            sums.means[row, j] += share * gap
            sums.scatters[row, j] += pull * gap * gap
            sums.trends[row, j] += pull * lag * gap
        for j in range(sums.patterns.shape[1]):
            sums.patterns[row, j] += signal.patterns[t // STRIDE, j]


@kernel(fastmath=True)
def join(signal: Signal, sums: Sums, row: int, other: int, seam: int) -> None:
    """Add the segment in row `other`, which starts at frame `seam`, to the one before it."""
    if sums.frames[row]:
        _add_step(signal, sums, row, seam)
    for j in range(sums.products.shape[1]):
        sums.products[row, j] += sums.products[other, j]
    share = sums.weights[other] / (sums.weights[row] + sums.weights[other])
    pull, lag = share * sums.weights[row], sums.centres[other] - sums.centres[row]
    sums.frames[row] += sums.frames[other]
    sums.weights[row] += sums.weights[other]
    sums.centres[row] += share * lag
    sums.spans[row] += sums.spans[other] + pull * lag * lag
    for j in range(sums.means.shape[1]):
        gap = sums.means[other, j] - sums.means[row, j]
        sums.means[row, j] += share * gap
        sums.scatters[row, j] += sums.scatters[other, j] + pull * gap * gap
        sums.trends[row, j] += sums.trends[other, j] + pull * lag * gap
        sums.steps[row, j] += sums.steps[other, j]
    for j in range(sums.patterns.shape[1]):
        sums.patterns[row, j] += sums.patterns[other, j]


@kernel(fastmath=True, inline=True)
def _add_step(signal: Signal, sums: Sums, row: int, frame: int) -> None:
    """Add the step into `frame`. The step across a cut belongs to neither side."""
    weight, levels = signal.precisions[frame] / 2, signal.levels
    for j in range(levels.shape[1]):
        sums.steps[row, j] += weight * (levels[frame, j] - levels[frame - 1, j]) ** 2
    for j in range(sums.products.shape[1]):
        sums.products[row, j] += signal.products[frame, j]


@kernel(fastmath=True)
def cost(signal: Signal, sums: Sums, row: int) -> float:
    """The segment's cost in level, motion and pattern, as docs/events.md defines them."""
    count, flat, sloped = sums.frames[row], 0.0, SLOPE_PENALTY
    per_span = 1 / (sums.spans[row] + 1e-300)
    for j in range(sums.means.shape[1]):
        scatter, steps = sums.scatters[row, j], sums.steps[row, j]
        flat += _innovations(scatter, steps)
        sloped += _innovations(scatter - sums.trends[row, j] ** 2 * per_span, steps)

    factor, at, determinant = sums.factor, 0, 1.0
    own, usual = 0.0, 1e-300
    for i in range(len(factor)):
        own += sums.products[row, i * (i + 3) // 2]
        usual += signal.usual_products[i * (i + 3) // 2]
    per_step, prior = 1 / (count - 1 + PRIOR_STEPS), PRIOR_STEPS * max(own / (count * usual), 1.0)
    for i in range(len(factor)):  # L D L', with L D below the diagonal and 1 / D on it.
        for j in range(i + 1):
            entry = (sums.products[row, at] + prior * signal.usual_products[at]) * per_step
            for k in range(j):
                entry -= factor[i, k] * factor[j, k] * factor[k, k]
            factor[i, j], at = entry, at + 1
        pivot = max(factor[i, i], 0.0) + 1
        factor[i, i], determinant = 1 / pivot, determinant * pivot

    alike = 0.0
    for j in range(sums.patterns.shape[1]):
        alike += sums.patterns[row, j] ** 2
    motion = signal.motion_weight * count * math.log(determinant)
    return float(min(flat, sloped) + motion - alike / count)


@kernel(fastmath=True, inline=True)
def _innovations(scatter: float, steps: float) -> float:
    """What is left of a scatter after regressing each deviation on the one before."""
    excess = max(scatter - steps, 0.0)
    return min(scatter, steps) * (1 + excess / (abs(scatter) + 1e-300))


def segment_costs(signal: Signal, edges: Indices) -> Doubles:
    """The cost of each segment between `edges`."""
    costs = np.zeros(len(edges) - 1)
    _costs(signal, edges, new_sums(signal, 1), costs)
    return costs


@kernel()
def _costs(signal: Signal, edges: Indices, sums: Sums, costs: Doubles) -> None:
    for i in range(len(costs)):
        clear(sums, 0)
        extend(signal, sums, 0, edges[i], edges[i + 1], 1)
        costs[i] = cost(signal, sums, 0)
