"""Measures of each frame against its neighbours in time."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.policy import kernel

Singles = NDArray[np.float32]
Floats = NDArray[np.float64]


@kernel(fastmath=True)
def step_products(frames: Singles, out: Floats) -> None:
    """With step t = frames[t] - frames[t - 1], set out[t, lag] = step t . step (t - lag).

    `out` is (K, 3). Entries that would need a frame before the first are left alone.
    """
    for lag in range(3):
        for t in range(lag + 1, len(frames)):
            total = np.float32(0)
            for j in range(frames.shape[1]):
                earlier = frames[t - lag, j] - frames[t - lag - 1, j]
                total += (frames[t, j] - frames[t - 1, j]) * earlier
            out[t, lag] = total


@kernel(fastmath=True)
def remove_spikes(frames: Singles, limit: float) -> None:
    """Replace each frame whose squared distance to both neighbours is far above theirs.

    It has to pass theirs by `limit`. The frame before takes its place.
    """
    for t in range(1, len(frames) - 1):
        before = after = across = 0.0
        for j in range(frames.shape[1]):
            before += (frames[t, j] - frames[t - 1, j]) ** 2
            after += (frames[t, j] - frames[t + 1, j]) ** 2
            across += (frames[t + 1, j] - frames[t - 1, j]) ** 2
        if min(before, after) > limit + 4 * across:
            for j in range(frames.shape[1]):
                frames[t, j] = frames[t - 1, j]


@kernel(fastmath=True)
def landmark_similarities(points: Singles, landmarks: Singles, out: Singles) -> None:
    """out[i, j] = 1 / (1 + |points[i] - landmarks[:, j]|²)."""
    for i in range(len(points)):
        row = out[i]
        for j in range(len(row)):
            row[j] = 1
        for axis in range(len(landmarks)):
            own, others = points[i, axis], landmarks[axis]
            for j in range(len(row)):
                row[j] += (own - others[j]) * (own - others[j])
        for j in range(len(row)):
            row[j] = np.float32(1) / row[j]


@kernel(fastmath=True)
def window_contrasts(vectors: Singles, weights: Floats, width: int, out: Singles) -> None:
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
            total += weights[j] * (before[j] / n - after[j] / m) ** 2
        out[t] = total * n * m / (n + m)
