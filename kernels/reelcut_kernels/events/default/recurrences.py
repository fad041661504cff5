"""Where a sequence comes back to what it was: similar patches, and cycles."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Doubles, Indices, Singles
from reelcut_kernels.policy import kernel

Numbers = NDArray[np.int32]


@kernel(fastmath=True)
def patch_steps(totals: Doubles, starts: Indices, width: int, out: Singles) -> None:
    """The steps between the sums of runs of `width` frames, from each of `starts` on.

    `totals` is (K + 1, D), the sums of the frames before each. `out` is (len(starts), steps, D).
    """
    for i in range(len(starts)):
        for k in range(out.shape[1]):
            t = starts[i] + k * width
            for j in range(out.shape[2]):
                out[i, k, j] = totals[t + 2 * width, j] - 2 * totals[t + width, j] + totals[t, j]


@kernel(fastmath=True)
def nearest_landmarks(
    scores: Singles, frames: Numbers, marks: Numbers, apart: int, out: Numbers
) -> None:
    """For each of `frames`, the mark of each group that scores highest and is `apart` from it.

    `scores` has a row for each mark, and `out` for each group. Mark i is in group i % len(out).
    """
    best, gap = np.full(out.shape, -np.inf, np.float32), np.int32(apart)
    for i in range(len(marks)):
        mark, row, highest, found = marks[i], scores[i], best[i % len(out)], out[i % len(out)]
        low, high = np.int32(mark - gap), np.int32(mark + gap)
        for j in range(len(frames)):
            better = (row[j] > highest[j]) & ((frames[j] <= low) | (frames[j] >= high))
            highest[j] = row[j] if better else highest[j]
            found[j] = np.int32(i) if better else found[j]


@kernel(fastmath=True)
def cycle_means(values: Singles, periods: Indices, total: Doubles, out: Singles) -> None:
    """The mean of the `periods[t]` rows around each row t, shifted to fit at the ends.

    O(K D) time, plus the changes of period. `total` is scratch space, a row of zeros.
    """
    start = end = 0
    for t in range(len(values)):
        first = max(min(t - periods[t] // 2, len(values) - periods[t]), 0)
        stop = min(first + periods[t], len(values))
        while end != stop or start != first:
            if end != stop:
                sign = 1 if end < stop else -1
                row, end = end - (sign < 0), end + sign
            else:
                sign = 1 if start > first else -1
                row, start = start - (sign > 0), start - sign
            for j in range(len(total)):
                total[j] += sign * values[row, j]
        for j in range(len(total)):
            out[t, j] = total[j] / (end - start)
