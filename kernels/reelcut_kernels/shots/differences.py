"""Figures of how two pictures differ."""

import math

import numpy as np

from reelcut_kernels.arrays import Bytes, Singles
from reelcut_kernels.policy import kernel
from reelcut_kernels.shots.matching import COLUMNS, ROWS, mean_of, residuals
from reelcut_kernels.shots.structure import UNIT

CAPTION_ROWS = ROWS // 3
"""Captions lie in the lower third."""


@kernel()
def novelty_of(
    first: Bytes, second: Bytes, energy: float, plain: float, enough: float
) -> tuple[float, float]:
    """The share of two structures' mean `energy` that block matching leaves, and that off captions.

    Two more blocks' worth have the novelty `plain`, which decides where there is no structure. The
    camera's motion is searched for unless the novelty without it is under `enough`.
    """
    total, extra = energy + 2 * UNIT / (ROWS * COLUMNS), plain * 2 * UNIT / (ROWS * COLUMNS)
    blocks = residuals(first, second, enough * total - extra)
    return (mean_of(blocks.ravel()) + extra) / total, (without_captions(blocks) + extra) / total


@kernel()
def without_captions(blocks: Singles) -> float:
    """The mean of the blocks, less what a line of text or a band could cause.

    It is the lower of two estimates. One leaves out the worst row, and the other whatever runs
    across most of a row in the lower third. Both are exact where all blocks are equal.
    """
    total = worst = across = 0.0
    for index in range(ROWS):
        row = blocks[index]
        total, worst = total + mean_of(row), max(worst, mean_of(row))
        if index >= ROWS - CAPTION_ROWS:
            median = (_ranked(row, (COLUMNS - 1) // 2) + _ranked(row, COLUMNS // 2)) / 2
            for value in row:
                across += min(value, median) / COLUMNS
    return min((total - worst) / (ROWS - 1), (total - across) / (ROWS - CAPTION_ROWS))


@kernel(fastmath=True)
def matched_difference(first: Bytes, second: Bytes, gain: float) -> float:
    """The mean absolute difference between `first` times `gain` and `second` over it."""
    ours, theirs, total = first.ravel(), second.ravel(), np.float32(0)
    up, down = np.float32(gain), np.float32(1 / gain)
    for i in range(len(ours)):
        total += abs(up * ours[i] - down * theirs[i])
    return float(total / len(ours))


@kernel()
def common_light(first: Bytes, second: Bytes, black: float) -> float:
    """The log ratio by which three blocks in four have all grown lighter, or all darker.

    The pictures are (H, W, 3). `black` is added to their levels, to steady the darkest.
    """
    height, width = first.shape[0] // ROWS, first.shape[1] // COLUMNS
    sums = np.full((2, ROWS * COLUMNS), 3 * height * width * black)
    for y in range(ROWS * height):
        for x in range(COLUMNS * width):
            block = y // height * COLUMNS + x // width
            for channel in range(3):
                sums[0, block] += first[y, x, channel]
                sums[1, block] += second[y, x, channel]
    ratios, quarter = np.empty(ROWS * COLUMNS, np.float32), ROWS * COLUMNS // 4
    for block in range(len(ratios)):
        ratios[block] = math.log(sums[1, block] / sums[0, block])
    return max(_ranked(ratios, quarter), -_ranked(ratios, len(ratios) - 1 - quarter), 0.0)


@kernel()
def _ranked(values: Singles, rank: int) -> float:
    """`sorted(values)[rank]`, for a few values. Numba takes seconds to compile NumPy's sort."""
    found = -math.inf
    for value in values:
        below = 0
        for other in values:
            below += other < value
        if below <= rank:
            found = max(found, value)
    return found
