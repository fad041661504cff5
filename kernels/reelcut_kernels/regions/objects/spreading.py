"""Spread values over a graph that is held as a list of edges."""

import numpy as np

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel

# Steps this much too long converge in about a third of the sweeps. From 2 on they never would.
OVER_RELAXATION = np.float32(1.8)


@kernel()
def shorten_paths(
    firsts: Unsigned, seconds: Unsigned, lengths: Singles, distances: Singles, sources: Unsigned
) -> None:
    """Bellman-Ford: lower each node's distance to the shortest, and note where that path starts.

    Edges in reading order, swept to and fro, settle in a few sweeps.
    """
    changed, backward = True, False
    while changed:
        changed = False
        for step in range(len(lengths)):
            edge = np.uint32(len(lengths) - 1 - step if backward else step)
            near, far = firsts[edge], seconds[edge]
            one, other = distances[near], distances[far]
            if min(one, other) + lengths[edge] < max(one, other):
                if other < one:
                    near, far = far, near
                distances[far], sources[far] = distances[near] + lengths[edge], sources[near]
                changed = True
        backward = not backward


@kernel(fastmath=True)
def carry(targets: Unsigned, origins: Unsigned, weights: Singles, rows: Singles) -> None:
    """For each edge in turn, add its origin's row times its weight to its target's row."""
    for edge in range(len(weights)):
        target, origin, weight = targets[edge], origins[edge], weights[edge]
        for k in range(rows.shape[1]):
            rows[target, k] += weight * rows[origin, k]


@kernel(fastmath=True)
def flatten(
    firsts: Unsigned, seconds: Unsigned, bonds: Singles, give: Singles, sweeps: int, values: Singles
) -> None:
    """Denoise by total variation: minimise sum((x - values)² / 2 give) + sum(bonds |dx|).

    Coordinate ascent on the dual, where each edge lets up to its bond flow downhill. The nodes
    that end above any level are the graph's minimum cut for that level (Chambolle 2005).
    """
    flows = np.zeros(len(bonds), np.float32)
    for _ in range(sweeps):
        for edge in range(len(bonds)):
            first, second = firsts[edge], seconds[edge]
            level = (values[first] - values[second]) / (give[first] + give[second])
            flow = min(max(flows[edge] + OVER_RELAXATION * level, -bonds[edge]), bonds[edge])
            values[first] -= (flow - flows[edge]) * give[first]
            values[second] += (flow - flows[edge]) * give[second]
            flows[edge] = flow
