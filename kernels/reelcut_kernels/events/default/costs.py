"""The cost of a segment, from sums that two neighbouring segments can pool in O(D) time."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Doubles, Indices, Singles
from reelcut_kernels.policy import kernel

N_COMPONENTS = 20
N_MOVING = 6
"""The components whose steps make up motion. Its cost is cubic in this."""
N_COSINES = 12
STRIDE = 4
"""Frames to a row of `Signal.patterns`."""
BLOCK = 64
"""Frames to a row of `Signal.blocks`."""
SLOPE_PENALTY = 1.5
"""More than a cut, so that a faint step is not taken for a trend."""

_N_PRODUCTS = N_MOVING * (N_MOVING + 1) // 2
SUMS = np.dtype(
    [
        # Level's sums are weighted, and are taken about their means.
        ("weight", float),
        ("centre", float),  # The mean frame number,
        ("span", float),  # and the scatter of frame numbers around it.
        ("means", float, N_COMPONENTS),
        ("scatters", float, N_COMPONENTS),
        ("trends", float, N_COMPONENTS),  # Deviation times time.
        ("steps", float, N_COMPONENTS),  # Half the squared steps.
        # The others are plain.
        ("frames", float),
        ("times", float),
        ("squares", float),
        ("totals", float, N_COMPONENTS),
        ("moments", float, N_COMPONENTS),  # Value times time.
        ("moves", float),  # The steps that count in the next.
        ("products", float, _N_PRODUCTS),
        ("patterns", float, 2 * N_COSINES),
        ("factor", float, _N_PRODUCTS),  # Scratch space.
    ]
)
Sums = Any
"""A record of type `SUMS`: the running sums of one segment."""
Table = NDArray[np.void]
"""An array of them."""


class Signal(NamedTuple):
    """What the search knows about K frames, scaled so that a cut has a penalty of 1."""

    levels: Singles
    """(K, D): the leading components."""
    precisions: Singles
    """(K,): the weight of each frame's squared deviation."""
    reach: float
    """The squared change over the lag at which the level is judged, in squared steps."""
    variance: float
    """Of `levels`, in total."""
    spread_weight: float
    products: Singles
    """(K, M (M + 1) / 2): the lower triangle of the outer product of the step into each frame."""
    moves: Singles
    """(K,): how much each of those steps counts. In a gap it does not."""
    usual_products: Doubles
    """The mean product. Steps are in such units that a variance of 1 is as good as still."""
    motion_weight: float
    patterns: Singles
    """(ceil(K / STRIDE), 2 N_COSINES): where the most similar patches lie, then where each does."""
    jumps: Singles
    """(K + 1,): what a cut before each frame is spared of its penalty."""
    blocks: Table = np.zeros(0, SUMS)
    """The sums of whole blocks of frames, from `with_blocks`. They only save time."""


def with_blocks(signal: Signal) -> Signal:
    """The signal with the sums of its blocks, so that a long segment is quick to add up."""
    blocks = np.zeros(len(signal.levels) // BLOCK, SUMS)
    _sum_blocks(signal, blocks)
    return signal._replace(blocks=blocks)


@kernel()
def _sum_blocks(signal: Signal, blocks: Table) -> None:
    for i in range(len(blocks)):
        _add_frames(signal, blocks[i], i * BLOCK, (i + 1) * BLOCK, 1)


@kernel(inline=True)
def clear(table: Table, row: int) -> None:
    """Make a row an empty segment."""
    table[row : row + 1].view(np.float64)[:] = 0


@kernel()
def extend(signal: Signal, sums: Sums, start: int, end: int, way: int) -> None:
    """Add the frames from `start` up to `end` to a segment's end, or if `way` is -1 its start."""
    first, stop = (start + BLOCK - 1) // BLOCK, min(end // BLOCK, len(signal.blocks))
    if first >= stop:
        _add_frames(signal, sums, start, end, way)
        return
    head, tail = (start, first * BLOCK), (stop * BLOCK, end)
    near, far = (head, tail) if way > 0 else (tail, head)
    _add_frames(signal, sums, near[0], near[1], way)
    for i in range(first, stop) if way > 0 else range(stop - 1, first - 1, -1):
        join(signal, sums, signal.blocks[i], (i + (way < 0)) * BLOCK)
    _add_frames(signal, sums, far[0], far[1], way)


@kernel(fastmath=True)
def _add_frames(signal: Signal, sums: Sums, start: int, end: int, way: int) -> None:
    """This is Welford's update, which loses nothing to cancellation."""
    levels = signal.levels
    for t in range(start, end) if way > 0 else range(end - 1, start - 1, -1):
        if sums["frames"]:
            _add_step(signal, sums, t + (way < 0))
        weight, square = float(signal.precisions[t]), 0.0
        share = weight / (sums["weight"] + weight)
        pull, lag = share * sums["weight"], t - sums["centre"]
        sums["weight"] += weight
        sums["centre"] += share * lag
        sums["span"] += pull * lag * lag
        for j in range(levels.shape[1]):
            value = np.float64(levels[t, j])
            gap = value - sums["means"][j]
            sums["means"][j] += share * gap
            sums["scatters"][j] += pull * gap * gap
            sums["trends"][j] += pull * lag * gap
            sums["totals"][j] += value
            sums["moments"][j] += t * value
            square += value * value
        sums["frames"] += 1
        sums["times"] += t
        sums["squares"] += square
        for j in range(signal.patterns.shape[1]):
            sums["patterns"][j] += signal.patterns[t // STRIDE, j]


@kernel(fastmath=True)
def join(signal: Signal, sums: Sums, other: Sums, seam: int) -> None:
    """Add the `other` segment, which meets this one before frame `seam`."""
    if sums["frames"]:
        _add_step(signal, sums, seam)
    share = other["weight"] / (sums["weight"] + other["weight"])
    pull, lag = share * sums["weight"], other["centre"] - sums["centre"]
    sums["weight"] += other["weight"]
    sums["centre"] += share * lag
    sums["span"] += other["span"] + pull * lag * lag
    for j in range(signal.levels.shape[1]):
        gap = other["means"][j] - sums["means"][j]
        sums["means"][j] += share * gap
        sums["scatters"][j] += other["scatters"][j] + pull * gap * gap
        sums["trends"][j] += other["trends"][j] + pull * lag * gap
        sums["steps"][j] += other["steps"][j]
        sums["totals"][j] += other["totals"][j]
        sums["moments"][j] += other["moments"][j]
    sums["frames"] += other["frames"]
    sums["times"] += other["times"]
    sums["squares"] += other["squares"]
    sums["moves"] += other["moves"]
    for j in range(signal.products.shape[1]):
        sums["products"][j] += other["products"][j]
    for j in range(2 * N_COSINES):
        sums["patterns"][j] += other["patterns"][j]


@kernel(fastmath=True, inline=True)
def _add_step(signal: Signal, sums: Sums, frame: int) -> None:
    """Add the step into `frame`. The step across a cut belongs to neither side."""
    weight, levels = signal.reach * signal.precisions[frame] / 2, signal.levels
    for j in range(levels.shape[1]):
        sums["steps"][j] += weight * (levels[frame, j] - levels[frame - 1, j]) ** 2
    share = signal.moves[frame]
    sums["moves"] += share
    for j in range(signal.products.shape[1]):
        sums["products"][j] += share * signal.products[frame, j]


@kernel(fastmath=True)
def cost(signal: Signal, sums: Sums) -> float:
    """The segment's cost in level, spread, motion and pattern, as docs/events.md defines them."""
    count, flat, sloped, means, slopes = sums["frames"], 0.0, SLOPE_PENALTY, 0.0, 0.0
    per_span, middle = 1 / (sums["span"] + 1e-300), sums["times"] / count
    for j in range(signal.levels.shape[1]):
        scatter, steps = sums["scatters"][j], sums["steps"][j]
        flat += _innovations(scatter, steps)
        sloped += _innovations(scatter - sums["trends"][j] ** 2 * per_span, steps)
        means += sums["totals"][j] ** 2
        slopes += (sums["moments"][j] - middle * sums["totals"][j]) ** 2
    about_mean = max(sums["squares"] - means / count, 0.0) / count
    about_line = max(about_mean - 12 * slopes / max(count**4 - count**2, 1.0), 0.0)
    flat += signal.spread_weight * count * about_mean / (about_mean + signal.variance)
    sloped += signal.spread_weight * count * about_line / (about_line + signal.variance)

    alike = 0.0
    for j in range(N_COSINES):
        alike += sums["patterns"][j] * (sums["patterns"][j] + sums["patterns"][N_COSINES + j])
    motion = signal.motion_weight * (sums["moves"] + 1) * math.log(_volume(signal, sums))
    return float(min(flat, sloped) + motion - alike / count)


@kernel(fastmath=True, inline=True)
def _innovations(scatter: float, steps: float) -> float:
    """What is left of a scatter after regressing each deviation on the one before."""
    excess = max(scatter - steps, 0.0)
    return min(scatter, steps) * (1 + excess / (abs(scatter) + 1e-300))


@kernel(fastmath=True, inline=True)
def _volume(signal: Signal, sums: Sums) -> float:
    """det(I + C), for the covariance C of the segment's steps and one usual step.

    That step gives a short segment a covariance. It is scaled up to a busy segment's own energy.
    """
    size, own, usual = min(signal.levels.shape[1], N_MOVING), 0.0, 1e-300
    for i in range(size):
        own += sums["products"][i * (i + 3) // 2]
        usual += signal.usual_products[i * (i + 3) // 2]
    per_step = 1 / (sums["moves"] + 1)
    factor, prior, determinant = sums["factor"], max(own * per_step / usual, 1.0), 1.0
    for i in range(N_MOVING):  # L D L', packed, with L D below the diagonal and 1 / D on it.
        if i < size:
            row = i * (i + 1) // 2
            for j in range(i + 1):
                entry = sums["products"][row + j] + prior * signal.usual_products[row + j]
                entry *= per_step
                for k in range(j):
                    pair = factor[row + k] * factor[j * (j + 1) // 2 + k]
                    entry -= pair * factor[k * (k + 3) // 2]
                factor[row + j] = entry
            pivot = max(factor[row + i], 0.0) + 1
            factor[row + i], determinant = 1 / pivot, determinant * pivot
    return determinant


def segment_costs(signal: Signal, edges: Indices) -> Doubles:
    """The cost of each segment between `edges`."""
    costs = np.zeros(len(edges) - 1)
    _costs(signal, edges, np.zeros(1, SUMS), costs)
    return costs


@kernel()
def _costs(signal: Signal, edges: Indices, table: Table, costs: Doubles) -> None:
    for i in range(len(costs)):
        clear(table, 0)
        extend(signal, table[0], edges[i], edges[i + 1], 1)
        costs[i] = cost(signal, table[0])
