"""Describe each frame by where in the sequence the patches most like its own lie."""

import numpy as np

from reelcut.arrays import Doubles, Indices, Singles
from reelcut.events.default.settings import Settings
from reelcut_kernels.events.default.costs import STRIDE
from reelcut_kernels.events.default.recurrences import nearest_landmarks

N_COSINES = 16
_TAPS = 16  # A longer patch is averaged down to this many samples.
_PER_PATCH = 4  # Patches this much closer than their length have much the same neighbours.
_LEAST_PATCHES = 8  # A length is used if the sequence holds this many patches end to end.
_MOST_LANDMARKS = 4096  # Long or wide sequences get fewer,
_PAIRS = 1 << 26  # to keep frames times landmarks times components squared near this,
_LEAST_LANDMARKS = 512  # but no fewer than this over all components.
_SCORES_AT_ONCE = 1 << 17  # They stay in the cache.
_ROWS_AT_ONCE = 4096


def nonlocal_patterns(points: Singles, settings: Settings) -> Singles:
    """The paper's rows of patch similarities, made sparse and summed against a few cosines.

    (K, D) -> (ceil(K / STRIDE), N_COSINES) in O(K) time. A row is 1 at the patch's nearest
    neighbours. If nothing changes, those lie anywhere, whatever the noise or the rhythm, and
    the result has a mean of 0 and a known spread. A change of pattern keeps them on their side.
    """
    count, rng = len(points), np.random.default_rng(0)
    patterns = np.zeros((-(-count // STRIDE), N_COSINES), np.float32)
    if not points.any():
        return patterns
    width = points.shape[1]
    n_marks = min(max(_PAIRS // (count * width), _LEAST_LANDMARKS) // width, _MOST_LANDMARKS)
    marks = rng.choice(count, min(n_marks, count), replace=False)
    orders = np.arange(1, N_COSINES + 1)
    heights = orders**-settings.taper  # Most events are long, and show in the slow cosines.
    heights /= np.sqrt(heights @ heights / 2)
    cosines = (heights * np.cos(np.pi / count * np.outer(marks + 0.5, orders))).astype(np.float32)
    totals = np.zeros((count + 1, points.shape[1]))
    np.cumsum(points, axis=0, dtype=float, out=totals[1:])

    lengths = settings.shortest_patch << np.arange(12)
    lengths = lengths[lengths <= min(settings.longest_patch, count // _LEAST_PATCHES)]
    for length in lengths.tolist():
        rows = max(length // _PER_PATCH // STRIDE, 1)
        frames = np.arange(0, count, rows * STRIDE)
        frames += rng.integers(rows * STRIDE, size=len(frames))  # Or they could lock on a rhythm.
        landmarks = _patches(totals, marks, length)
        # The nearest landmark has the highest inner product, less half its squared norm.
        landmarks[:, 0] = -np.einsum("ij,ij->i", landmarks, landmarks) / 2
        weight = np.float32(1 / (settings.n_neighbours * length**0.5))
        for start in range(0, len(frames), _ROWS_AT_ONCE):
            some = frames[start : start + _ROWS_AT_ONCE]
            queries = _patches(totals, some, length)
            queries[:, 0] = 1
            found = _neighbours(queries, some, landmarks, marks, length, settings.n_neighbours)
            part = patterns[start * rows : (start + len(some)) * rows]
            part += np.repeat(np.einsum("ijk->ik", cosines[found]) * weight, rows, axis=0)[
                : len(part)
            ]
    patterns -= patterns.mean(axis=0, dtype=float).astype(np.float32)
    return patterns


def _patches(totals: Doubles, frames: Indices, length: int) -> Singles:
    """A spare column, then the steps within each frame's patch. So a drift changes no patch."""
    width = max(length // _TAPS, 1)
    starts = np.clip(frames - length // 2, 0, len(totals) - 1 - length)
    sums = totals[starts[:, None] + np.arange(0, length + 1, width)]
    patches = np.zeros((len(frames), 1 + (sums.shape[1] - 2) * sums.shape[2]), np.float32)
    patches[:, 1:] = np.diff(sums, 2, axis=1).reshape(len(frames), -1)
    return patches


def _neighbours(
    queries: Singles, frames: Indices, landmarks: Singles, marks: Indices, apart: int, count: int
) -> Indices:
    found = np.zeros((len(frames), count), np.int64)
    margin, step = -1e-5 * float(np.median(landmarks[:, 0])) + 1e-12, _SCORES_AT_ONCE // len(marks)
    columns = np.ascontiguousarray(landmarks.T)
    for start in range(0, len(frames), step):
        some = slice(start, start + step)
        nearest_landmarks(queries[some] @ columns, frames[some], marks, apart, margin, found[some])
    return found
