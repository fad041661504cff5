"""Narrow all frames down to the few where a boundary could be."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Indices
from reelcut.events.default.embedding import Embedding
from reelcut_kernels.events.merge import merge_neighbours

PER_EVENT = 4  # More candidates than these two allow changed no score.
SPARE = 150
BLIP_SCORE = 1.5  # Given a count, an outlier's edges rank above noise and below any change.

_BLOCK_FRAMES = 4096  # A block's merging stays in the cache.


class Candidates(NamedTuple):
    """Two measures, each (K + 1,), of how likely a boundary is before each frame."""

    heights: NDArray[np.float32]
    """The Ward cost at which neighbour-only merging removes it."""
    jumps: NDArray[np.float32]
    """The embedding's jump scores, with outliers put back."""

    def edges(self, start: int, end: int, n_events: int) -> Indices:
        """`start`, `end` and the frames between them worth trying for about `n_events`."""
        inner = slice(start + 1, end)
        tall = highest(self.heights[inner], PER_EVENT * n_events + SPARE)
        sudden = np.flatnonzero(self.jumps[inner])
        sudden = sudden[highest(self.jumps[inner][sudden], n_events + SPARE // 8)]
        return union([start, end], start + 1 + tall, start + 1 + sudden)


def find_candidates(embedding: Embedding, weights: NDArray[np.float64]) -> Candidates:
    """Merge neighbouring frames block by block, in O(K D) time."""
    count = len(embedding.vectors)
    heights = np.zeros(count + 1, np.float32)
    for start in range(0, count, _BLOCK_FRAMES):
        block = embedding.vectors[start : start + _BLOCK_FRAMES].astype(np.float64)
        block *= np.sqrt(weights)
        order, paid = merge_neighbours(block, np.ones(len(block)), ward=True)
        # A merge can cost less than an earlier one. It still ranks above it.
        ranked = np.maximum.accumulate(paid[::-1]) * np.linspace(1, 1.01, len(paid))
        heights[start + order[::-1]] = ranked
    heights[_BLOCK_FRAMES:count:_BLOCK_FRAMES] = np.inf  # These were never put to the test.
    return Candidates(heights, np.where(embedding.blips, np.float32(BLIP_SCORE), embedding.jumps))


def highest(values: NDArray[np.float32], count: int) -> Indices:
    """Where the `count` highest values are, in no order."""
    if count >= len(values):
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]


def union(*frames: Indices | list[int]) -> Indices:
    """The frames in any of the lists, in rising order. `np.unique` hashes, and is far slower."""
    joined = np.sort(np.concatenate(frames).astype(np.int64))
    return joined[np.diff(joined, prepend=-1) > 0]
