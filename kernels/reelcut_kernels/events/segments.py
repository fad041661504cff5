"""Statistics of the segments between edges. `vectors` is (K, D); `edges` rise within 0 to K."""

import numpy as np

from reelcut_kernels.arrays import Doubles, Indices, Singles
from reelcut_kernels.policy import kernel


@kernel(fastmath=True)
def add_rows(vectors: Singles, start: int, end: int, factor: float, total: Doubles) -> None:
    """Add `factor` times the sum of the rows from `start` up to `end` to `total`."""
    for t in range(start, end):
        for j in range(len(total)):
            total[j] += factor * vectors[t, j]


def segment_means(vectors: Singles, edges: Indices) -> Doubles:
    """Each segment's mean, (len(edges) - 1, D)."""
    means = np.zeros((len(edges) - 1, vectors.shape[1]))
    _add_means(vectors, edges, means)
    return means


@kernel()
def _add_means(vectors: Singles, edges: Indices, means: Doubles) -> None:
    for i in range(len(means)):
        add_rows(vectors, edges[i], edges[i + 1], 1 / (edges[i + 1] - edges[i]), means[i])


@kernel(fastmath=True)
def distances_to_means(vectors: Singles, edges: Indices, means: Doubles, out: Doubles) -> None:
    """Each frame's squared distance to its segment's mean, over the columns that `means` has."""
    for i in range(len(means)):
        for t in range(edges[i], edges[i + 1]):
            total = 0.0
            for j in range(means.shape[1]):
                total += (vectors[t, j] - means[i, j]) ** 2
            out[t] = total


@kernel()
def typical_frames(
    distances: Doubles, depths: Indices, edges: Indices, limits: Doubles, out: Indices
) -> None:
    """Of each segment's frames within its limit, the least deep, nearest and most central one."""
    for i in range(len(out)):
        start, end = edges[i], edges[i + 1]
        best = -1
        for t in range(start, end):
            if distances[t] > limits[i]:
                continue
            if best < 0 or depths[t] < depths[best]:
                best = t
            elif depths[t] == depths[best]:
                tied = distances[t] == distances[best] and 2 * t <= start + end
                best = t if tied or distances[t] < distances[best] else best
        out[i] = best


@kernel(fastmath=True)
def group_segments(
    means: Doubles, errors: Doubles, radii: Doubles, leaders: Indices, groups: Indices
) -> None:
    """Give each segment the group of the nearest earlier leader that is alike, or a new one.

    Two are alike if their squared distance is within the sum of their `errors` or within both
    their `radii`. `leaders` is scratch space; its length is how many groups are remembered.
    """
    count = 0
    for i in range(len(means)):
        least, groups[i] = np.inf, count
        for slot in range(min(count, len(leaders))):
            other, distance = leaders[slot], 0.0
            for j in range(means.shape[1]):
                distance += (means[i, j] - means[other, j]) ** 2
            limit = max(errors[i] + errors[other], min(radii[i], radii[other]))
            if distance <= limit and distance < least:
                least, groups[i] = distance, groups[other]
        if groups[i] == count:
            leaders[count % len(leaders)] = i
            count += 1
