"""Where a sequence comes back to what it was: similar patches, and cycles."""

import numpy as np

from reelcut_kernels.arrays import Doubles, Indices, Singles
from reelcut_kernels.policy import kernel

_RUN = 32  # So many scores are compared at once, and few runs hold a better one.


@kernel(fastmath=True)
def nearest_landmarks(
    scores: Singles, frames: Indices, marks: Indices, apart: int, margin: float, out: Indices
) -> None:
    """For each of `frames`, which `marks` at least `apart` from it have the highest scores.

    A mark replaces another only by more than `margin`, and each frame starts its scan at another
    place, so that equal patches share out their matches. Where too few marks are far enough,
    `out` keeps its values.
    """
    count, last = len(marks), out.shape[1] - 1
    n_runs, best = (count + _RUN - 1) // _RUN, np.empty(last + 1, np.float32)
    for i in range(len(frames)):
        best[:] = -np.inf
        bar, run = np.float32(-np.inf), (frames[i] * 2654435761 >> 16) % n_runs
        for _ in range(n_runs):
            run = run + 1 if run + 1 < n_runs else 0
            part, above = scores[i, run * _RUN : (run + 1) * _RUN], 0
            for j in range(len(part)):
                above |= part[j] > bar
            for j in range(len(part) if above else 0):
                mark = marks[run * _RUN + j]
                if part[j] > bar and abs(mark - frames[i]) >= apart:
                    k = last
                    while k > 0 and best[k - 1] < part[j]:
                        best[k], out[i, k], k = best[k - 1], out[i, k - 1], k - 1
                    best[k], out[i, k] = part[j], run * _RUN + j
                    bar = np.float32(best[last] + margin)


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
