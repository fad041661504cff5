"""What events look like: a key frame for each, and groups of those that look alike."""

import numpy as np

from reelcut.arrays import Indices, Singles
from reelcut.events.default.embedding import Embedding
from reelcut_kernels.events.frames import window_contrasts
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
_CHANGE_WIDTH = 50  # Frames: at most two seconds on each side.
_CHUNK_ROWS = 4096


def summarise(
    embedding: Embedding, edges: Indices, entries: Indices | None
) -> tuple[Indices, Indices]:
    """Each event's key frame and group.

    The key frame is the one nearest to the event's mean. In a video, which decodes only from
    `entries`, it is the typical frame that comes soonest after one.
    """
    vectors, lengths = embedding.signal.levels, np.diff(edges)
    distances = np.empty(len(vectors))
    distances_to_means(vectors, edges, segment_means(vectors, edges), distances)
    np.round(distances, 8, out=distances)  # Equal frames tie, whatever their rounding errors.
    spreads = np.add.reduceat(distances, edges[:-1]) / lengths
    least = np.minimum.reduceat(distances, edges[:-1])
    limits = least + TYPICAL_SHARE * np.maximum(spreads - least, 0)
    key_frames = np.empty(len(lengths), np.int64)
    typical_frames(distances, _decoding_depths(len(vectors), entries), edges, limits, key_frames)

    means = np.zeros((len(lengths), embedding.width))
    for start in range(0, len(vectors), _CHUNK_ROWS):
        rows = embedding.rows(start, start + _CHUNK_ROWS)
        first, stop = np.searchsorted(edges, [start + 1, start + len(rows)])
        inner = np.clip(edges[first - 1 : stop + 1] - start, 0, len(rows))
        means[first - 1 : stop] += segment_means(rows, inner) * np.diff(inner)[:, None]
    means /= lengths[:, None]
    contrasts = np.pad((np.diff(means, axis=0) ** 2).sum(axis=1), 1, constant_values=np.inf)
    radii = ALIKE_SHARE * np.minimum(contrasts[:-1], contrasts[1:])
    errors = ALIKE_ERRORS * (spreads * embedding.scales[0] ** 2 + 2) / lengths
    groups = np.empty(len(means), np.int64)
    group_segments(means, errors, radii, np.empty(_GROUPS_REMEMBERED, np.int64), groups)
    return key_frames, groups


def change_scores(embedding: Embedding, edges: Indices) -> Singles:
    """For each frame, the contrast from 0 to 1 between the half events before and after it."""
    width = int(np.clip(np.median(np.diff(edges)) / 2, 1, _CHANGE_WIDTH))
    gains = np.empty(edges[-1], np.float32)
    for start in range(0, len(gains), _CHUNK_ROWS):
        first = max(start - width, 0)
        rows = embedding.rows(first, start + _CHUNK_ROWS + width)
        contrasts = np.empty(len(rows), np.float32)
        window_contrasts(rows, width, contrasts)
        gains[start : start + _CHUNK_ROWS] = contrasts[start - first :][:_CHUNK_ROWS]
    # Noise gains about 3, so that a sequence with no change does not reach the top.
    scores: Singles = np.sqrt(gains / max(gains.max(), np.float32(50)))
    return scores


def _decoding_depths(n_frames: int, entries: Indices | None) -> Indices:
    latest = np.zeros(n_frames, np.int64)
    if entries is None:
        return latest
    inside = entries[(entries >= 0) & (entries < n_frames)]
    latest[inside] = inside
    return np.arange(n_frames) - np.maximum.accumulate(latest)
