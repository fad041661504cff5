"""Measures of each frame against its neighbours in time."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Doubles, Singles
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
def remove_blips(frames: Singles, longest: int, limits: Singles, edges: NDArray[np.bool_]) -> None:
    """Overwrite each run of up to `longest` outlying frames with the frame before, and mark it.

    A frame is outlying if its squared distances to the frames on both sides of the run pass the
    start's limit plus four times theirs to each other. `edges` is set at the run's two ends.
    """
    for start in range(1, len(frames) - 1):
        limit = limits[start]
        if _distance(frames, start, start - 1) <= limit:
            continue
        for end in range(start + 1, min(start + longest + 1, len(frames))):
            least = np.inf
            for t in range(start, end):
                least = min(least, _distance(frames, t, start - 1), _distance(frames, t, end))
            if least > limit + 4 * _distance(frames, start - 1, end):
                edges[start] = edges[end] = True
                for t in range(start, end):
                    for j in range(frames.shape[1]):
                        frames[t, j] = frames[start - 1, j]
                break


@kernel(fastmath=True)
def _distance(frames: Singles, first: int, second: int) -> float:
    total = 0.0
    for j in range(frames.shape[1]):
        total += (frames[first, j] - frames[second, j]) ** 2
    return total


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
def window_contrasts(vectors: Singles, weights: Doubles, width: int, out: Singles) -> None:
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
