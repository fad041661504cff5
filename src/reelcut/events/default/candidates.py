"""Narrow all frames down to the few where a boundary could be."""

from typing import NamedTuple

import numpy as np

from reelcut.arrays import Doubles, Indices, Singles
from reelcut.events.default.embedding import Embedding
from reelcut_kernels.events.default.costs import STRIDE
from reelcut_kernels.events.merge import merge_neighbours

PER_EVENT = 2  # Of each kind. More add time, and little to any score.
SPARE = 80
BLIP_REWARD = 0.7  # Given a count, an outlier's edges rank above noise and below any change.

_BLOCK_FRAMES = 4096  # A block's merging stays in the cache.


class Candidates(NamedTuple):
    """Measures, each (K + 1,), of how likely a boundary is before each frame."""

    levels: Singles
    """The Ward cost, in penalties, at which merging neighbours by level removes it."""
    shapes: Singles
    """The same by motion and pattern, in variances, at every `STRIDE`th frame."""
    jumps: Singles
    """The signal's jumps, with the outliers put back."""

    def edges(self, start: int, end: int, n_events: int) -> Indices:
        """`start`, `end` and the frames between them worth trying for about `n_events`."""
        count = PER_EVENT * n_events + SPARE
        inner = (scores[start + 1 : end] for scores in self)
        found = map(_highest, inner, (count, count, count // 3), strict=True)
        return union([start, end], *(start + 1 + frames for frames in found))


def find_candidates(embedding: Embedding) -> Candidates:
    """Merge neighbouring frames block by block, in O(K D) time."""
    signal = embedding.signal
    count, width = signal.levels.shape
    levels, shapes = np.zeros((2, count + 1), np.float32)
    for start in range(0, count, _BLOCK_FRAMES):
        end = min(start + _BLOCK_FRAMES, count)
        weights = signal.precisions[start:end].astype(float)
        levels[start:end] = _heights(signal.levels[start:end].astype(float), weights)
        rows = embedding.rows(start, end)[:, width:]
        rows = np.pad(rows, ((0, -len(rows) % STRIDE), (0, 0)), mode="edge")
        means = np.einsum("ijk->ik", rows.reshape(-1, STRIDE, rows.shape[1])).astype(float) / STRIDE
        shapes[start:end:STRIDE] = _heights(means, np.full(len(means), float(STRIDE)))
    shapes[_BLOCK_FRAMES:count:_BLOCK_FRAMES] = np.inf  # These were never put to the test.
    return Candidates(
        levels, shapes, np.maximum(signal.jumps, embedding.blips * np.float32(BLIP_REWARD))
    )


def union(*frames: Indices | list[int]) -> Indices:
    """The frames in any of the lists, in rising order. `np.unique` hashes, and is far slower."""
    joined = np.sort(np.concatenate(frames).astype(np.int64))
    return joined[np.diff(joined, prepend=-1) > 0]


def _heights(means: Doubles, sizes: Doubles) -> Doubles:
    order, paid = merge_neighbours(means, sizes, ward=True)
    heights = np.zeros(len(means))
    # A merge can cost less than an earlier one. It still ranks above it.
    heights[order[::-1]] = np.maximum.accumulate(paid[::-1]) * np.linspace(1, 1.01, len(paid))
    return heights


def _highest(values: Singles, count: int) -> Indices:
    """Where the `count` highest positive values are, in no order."""
    frames = np.flatnonzero(values)
    return (
        frames if count >= len(frames) else frames[np.argpartition(values[frames], -count)[-count:]]
    )
