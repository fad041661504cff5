"""What events look like: a key frame for each, and groups of those that look alike."""

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices
from reelcut.events.default.embedding import LOOK
from reelcut_kernels.events.segments import (
    distances_to_means,
    group_segments,
    segment_means,
    typical_frames,
)

TYPICAL_SHARE = 0.6  # From the nearest frame to the average one. About a third of the frames.
ALIKE_SHARE = 0.2  # Events are alike within this share of their squared distance to a neighbour,
ALIKE_ERRORS = 3.0  # or within this many squared standard errors of their means.

_GROUPS_REMEMBERED = 2048  # Keeps grouping linear in the number of events.


def summarise(
    vectors: NDArray[np.float32], weights: Doubles, edges: Indices, entries: Indices | None
) -> tuple[Indices, Indices]:
    """Each event's key frame and group. `weights` give each view unit variance within events.

    The key frame is the one nearest to the event's mean. In a video, which decodes only from
    `entries`, it is the typical frame that comes soonest after one.
    """
    means, lengths = segment_means(vectors, edges), np.diff(edges)
    distances = np.empty(len(vectors))
    distances_to_means(vectors, edges, means[:, LOOK].copy(), distances)
    np.round(distances, 8, out=distances)  # Equal frames tie, whatever their rounding errors.
    spreads = np.add.reduceat(distances, edges[:-1]) / lengths
    least = np.minimum.reduceat(distances, edges[:-1])
    limits = least + TYPICAL_SHARE * np.maximum(spreads - least, 0)
    key_frames = np.empty(len(means), np.int64)
    typical_frames(distances, _decoding_depths(len(vectors), entries), edges, limits, key_frames)

    means *= np.sqrt(weights)
    contrasts = np.pad((np.diff(means, axis=0) ** 2).sum(axis=1), 1, constant_values=np.inf)
    radii = ALIKE_SHARE * np.minimum(contrasts[:-1], contrasts[1:])
    errors = ALIKE_ERRORS * (spreads * weights[LOOK.start] + 1) / lengths
    groups = np.empty(len(means), np.int64)
    group_segments(means, errors, radii, np.empty(_GROUPS_REMEMBERED, np.int64), groups)
    return key_frames, groups


def _decoding_depths(n_frames: int, entries: Indices | None) -> Indices:
    latest = np.zeros(n_frames, np.int64)
    if entries is None:
        return latest
    inside = entries[(entries >= 0) & (entries < n_frames)]
    latest[inside] = inside
    return np.arange(n_frames) - np.maximum.accumulate(latest)
