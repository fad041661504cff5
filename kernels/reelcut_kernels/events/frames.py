"""Measures of each frame against its neighbours in time."""

import numpy as np

from reelcut_kernels.arrays import Singles
from reelcut_kernels.policy import kernel


@kernel(fastmath=True)
def step_products(frames: Singles, out: Singles) -> None:
    """With step t = frames[t] - frames[t - 1], set out[t, lag] = step t . step (t - lag).

    `out` is (K, 4), and its last column gets the sum of step t's magnitudes. Entries that would
    need a frame before the first are left alone.
    """
    for t in range(1, len(frames)):
        total = np.float32(0)
        for j in range(frames.shape[1]):
            total += abs(frames[t, j] - frames[t - 1, j])
        out[t, 3] = total
    for lag in range(3):
        for t in range(lag + 1, len(frames)):
            total = np.float32(0)
            for j in range(frames.shape[1]):
                earlier = frames[t - lag, j] - frames[t - lag - 1, j]
                total += (frames[t, j] - frames[t - 1, j]) * earlier
            out[t, lag] = total


@kernel(fastmath=True)
def outer_steps(frames: Singles, gains: Singles, size: int, out: Singles) -> None:
    """Set out[t] to `gains[t]` times the lower triangle of the outer product of step t.

    Only the first `size` columns count. The first frame has no step, and its row is left alone.
    """
    for t in range(1, len(frames)):
        at = 0
        for i in range(size):
            step = gains[t] * (frames[t, i] - frames[t - 1, i])
            for j in range(i + 1):
                out[t, at + j] = step * (frames[t, j] - frames[t - 1, j])
            at += i + 1


@kernel(fastmath=True)
def draw_in_outliers(frames: Singles, limits: Singles, excess: Singles) -> None:
    """Bring each frame within a squared distance `limits[t]` of the median of the five around it.

    That median follows every step and every event of three frames. `excess` gets each squared
    distance over its limit. There are at least three frames, and they change in place, in order.
    """
    last, median = len(frames) - 1, np.empty(frames.shape[1], np.float32)
    for t in range(len(frames)):
        # At the ends, the two or three nearest frames stand in for those that are missing.
        a, b = frames[abs(t - 2)], frames[t - 1 if t else 2]
        c, d = frames[t + 1 if t < last else t - 2], frames[last - abs(last - t - 2)]
        total = np.float32(0)
        for j in range(frames.shape[1]):
            low = max(min(a[j], b[j]), min(c[j], d[j]))
            high = min(max(a[j], b[j]), max(c[j], d[j]))
            median[j] = max(min(low, high), min(max(low, high), frames[t, j]))
            total += (frames[t, j] - median[j]) ** 2
        excess[t] = total / limits[t]
        for j in range(frames.shape[1] if excess[t] > 1 else 0):
            frames[t, j] = median[j] + (frames[t, j] - median[j]) / np.sqrt(excess[t])


@kernel(fastmath=True)
def window_contrasts(vectors: Singles, width: int, out: Singles) -> None:
    """For each frame, Ward's cost between the `width` frames before it and those from it on."""
    count, columns = vectors.shape
    before, after = np.zeros(columns), np.zeros(columns)
    for t in range(min(width, count)):
        for j in range(columns):
            after[j] += vectors[t, j]
    out[0] = 0
    for t in range(1, count):
        n, m = min(t, width), min(count - t, width)
        oldest, newest = max(t - 1 - width, 0), min(t - 1 + width, count - 1)
        leaves, enters = 1.0 * (t > width), 1.0 * (t - 1 + width < count)
        total = 0.0
        for j in range(columns):
            before[j] += vectors[t - 1, j] - leaves * vectors[oldest, j]
            after[j] += enters * vectors[newest, j] - vectors[t - 1, j]
            total += (before[j] / n - after[j] / m) ** 2
        out[t] = total * n * m / (n + m)
