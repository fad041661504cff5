"""Block matching between two RGB thumbnails. Their size is fixed, so that the loops unroll."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.policy import kernel

HEIGHT, WIDTH = 48, 64
BLOCK = 8
REACH = 2
"""How many pixels a block is moved each way."""

_ROW, _PADDED_ROW = 3 * WIDTH, 3 * (WIDTH + 2 * REACH)


@kernel()
def best_shift(
    first: NDArray[np.uint8], second: NDArray[np.uint8], reach_y: int, reach_x: int
) -> tuple[int, int]:
    """The (dy, dx) at which `second[y + dy, x + dx]` differs least from `first[y, x]`.

    Both are (H, 3 W). The mean absolute difference is taken over the overlap, and ties go to the
    shortest shift.
    """
    height, length = first.shape
    ours, theirs = np.empty(first.size, np.uint8), np.empty(first.size, np.uint8)
    best, best_y, best_x = np.inf, 0, 0
    for dx in range(-reach_x, reach_x + 1):
        # With the overlapping columns packed, each vertical shift is one long loop.
        shared = length - 3 * abs(dx)
        for y in range(height):
            _copy(first[y, max(0, -3 * dx) :], ours[y * shared :], shared)
            _copy(second[y, max(0, 3 * dx) :], theirs[y * shared :], shared)
        for dy in range(-reach_y, reach_y + 1):
            a, b = ours[max(0, -dy) * shared :], theirs[max(0, dy) * shared :]
            count, total = (height - abs(dy)) * shared, np.int32(0)
            for i in range(count):
                total = np.int32(total + np.uint8(max(a[i], b[i]) - min(a[i], b[i])))
            cost = float(total) / count + 1e-9 * (dy * dy + dx * dx)
            if cost < best:
                best, best_y, best_x = cost, dy, dx
    return best_y, best_x


@kernel()
def match_blocks(
    first: NDArray[np.uint8], padded: NDArray[np.uint8], least: NDArray[np.uint16]
) -> None:
    """Lower `least` to each block's sum of absolute differences at its best place in `padded`.

    Both pictures are flat, and `padded` has `REACH` more pixels on every side.
    """
    columns = np.empty(_ROW, np.uint16)
    for row in range(HEIGHT // BLOCK):
        ours = first[row * BLOCK * _ROW :]
        for dy in range(2 * REACH + 1):
            for dx in range(2 * REACH + 1):
                theirs = padded[(row * BLOCK + dy) * _PADDED_ROW + 3 * dx :]
                for i in range(_ROW):
                    total = np.uint16(0)
                    for y in range(BLOCK):
                        a, b = ours[y * _ROW + i], theirs[y * _PADDED_ROW + i]
                        total = np.uint16(total + np.uint8(max(a, b) - min(a, b)))
                    columns[i] = total
                for column in range(WIDTH // BLOCK):
                    total = np.uint16(0)
                    for i in range(3 * BLOCK):
                        total = np.uint16(total + columns[3 * BLOCK * column + i])
                    least[row, column] = min(least[row, column], total)


@kernel()
def typical_difference(least: NDArray[np.uint16]) -> float:
    """The squared mean root of the blocks' differences a value, leaving out the worst row."""
    n_rows, n_columns = least.shape
    total = worst = 0.0
    for row in range(n_rows):
        roots = 0.0
        for column in range(n_columns):
            roots += np.sqrt(least[row, column] / (3 * BLOCK * BLOCK))
        total, worst = total + roots, max(worst, roots)
    mean: float = (total - worst) / ((n_rows - 1) * n_columns)
    return mean * mean


@kernel(inline=True)
def _copy(source: NDArray[np.uint8], target: NDArray[np.uint8], count: int) -> None:
    for i in range(count):
        target[i] = source[i]
