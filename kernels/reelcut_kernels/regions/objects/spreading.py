"""Spread values over a graph that is held as a list of edges."""

import numpy as np

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel

# Steps this much too long converge in about a third of the sweeps. From 2 on they never would.
OVER_RELAXATION = np.float32(1.8)
# Knuth's multiplier for hashing.
GOLDEN = np.uint32(2654435761)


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
def share_out(
    laters: Unsigned,
    earliers: Unsigned,
    bonds: Singles,
    rest: Singles,
    total: np.float32,
    shares: Singles,
) -> None:
    """Fill `shares` (2, edges) with each edge's part of `total` at its later and its earlier end.

    A node divides it among its edges that way and its own `rest`, by their bonds.
    """
    back, onward = rest.copy(), rest.copy()
    for edge in range(len(bonds)):
        back[laters[edge]] += bonds[edge]
        onward[earliers[edge]] += bonds[edge]
    for edge in range(len(bonds)):
        shares[0, edge] = total * bonds[edge] / back[laters[edge]]
        shares[1, edge] = total * bonds[edge] / onward[earliers[edge]]


@kernel(fastmath=True)
def carry(
    laters: Unsigned, earliers: Unsigned, shares: Singles, past: Singles, future: Singles
) -> None:
    """Pass `past` forward along the edges, which are in order of time, and `future` backward.

    A node gains its neighbour's value times the edge's share at the node's end.
    """
    for edge in range(len(laters)):
        mirror = np.uint32(len(laters) - 1 - edge)
        past[laters[edge]] += shares[0, edge] * past[earliers[edge]]
        future[earliers[mirror]] += shares[1, mirror] * future[laters[mirror]]


@kernel()
def hash_cubes(rows: Singles, bits: int, grids: Unsigned) -> None:
    """Number the unit cube that holds each of `rows` (n, 4), in two `grids` half a unit apart."""
    for grid in range(2):
        offset = np.float32(0.25 + 0.5 * grid)
        for row in range(len(rows)):
            key = np.uint32(0)
            for k in range(4):
                key = np.uint32(
                    (key + np.uint32(np.int32(np.floor(rows[row, k] + offset)))) * GOLDEN
                )
            grids[grid, row] = key >> (32 - bits)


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
