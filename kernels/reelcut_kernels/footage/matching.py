"""Block matching between two pictures, each (H, 3 W) uint8 with RGB interleaved."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.policy import kernel


@kernel()
def best_shift(
    first: NDArray[np.uint8], second: NDArray[np.uint8], reach_y: int, reach_x: int
) -> tuple[int, int]:
    """The (dy, dx) at which `second[y + dy, x + dx]` differs least from `first[y, x]`.

    The mean absolute difference is taken over the overlap. Ties go to the shortest shift.
    """
    height, length = first.shape
    columns = np.empty(length, np.uint16)
    best, best_y, best_x = np.inf, 0, 0
    for dy in range(-reach_y, reach_y + 1):
        for dx in range(-reach_x, reach_x + 1):
            start, count = max(0, -3 * dx), length - 3 * abs(dx)
            for i in range(count):
                columns[i] = 0
            for y in range(max(0, -dy), min(height, height - dy)):
                _add_differences(first[y, start:], second[y + dy, start + 3 * dx :], columns, count)
            total = 0
            for i in range(count):
                total += columns[i]
            cost = total / ((height - abs(dy)) * count) + 1e-9 * (dy * dy + dx * dx)
            if cost < best:
                best, best_y, best_x = cost, dy, dx
    return best_y, best_x


@kernel()
def match_blocks(
    first: NDArray[np.uint8], padded: NDArray[np.uint8], block: int, least: NDArray[np.float32]
) -> None:
    """Lower `least` to each block's mean absolute difference at its best place in `padded`.

    `padded` is larger than `first` by the search range. `least` has one entry for each square of
    `block` pixels.
    """
    height, length = first.shape
    columns = np.empty(length, np.uint16)
    for dy in range(padded.shape[0] - height + 1):
        for offset in range(0, padded.shape[1] - length + 1, 3):
            for row in range(least.shape[0]):
                for i in range(length):
                    columns[i] = 0
                for y in range(row * block, (row + 1) * block):
                    _add_differences(first[y], padded[y + dy, offset:], columns, length)
                for column in range(least.shape[1]):
                    part, total = columns[3 * block * column :], 0
                    for i in range(3 * block):
                        total += part[i]
                    least[row, column] = min(least[row, column], total / (3 * block * block))


@kernel(inline=True)
def _add_differences(
    ours: NDArray[np.uint8], theirs: NDArray[np.uint8], sums: NDArray[np.uint16], count: int
) -> None:
    for i in range(count):
        sums[i] += np.uint8(max(ours[i], theirs[i]) - min(ours[i], theirs[i]))
