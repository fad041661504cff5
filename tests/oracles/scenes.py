"""The best grouping of shots, found by trying every one."""

from itertools import combinations, pairwise

import numpy as np


def best_partition(vectors, weights, edges, rewards, count, shortest):
    """The `count` inner edges with the least scatter less rewards, and no part too short."""

    def scatter(chosen):
        total = -rewards[list(chosen)].sum()
        for a, b in pairwise([0, *chosen, len(vectors)]):
            if edges[b] - edges[a] < shortest:
                return np.inf
            mean = np.average(vectors[a:b], axis=0, weights=weights[a:b])
            total += weights[a:b] @ ((vectors[a:b] - mean) ** 2).sum(axis=1)
        return total

    return [edges[i] for i in min(combinations(range(1, len(vectors)), count), key=scatter)]
