"""The cheapest cuts among candidates, by dynamic programming.

A segment that starts at frame t ends no sooner than `earliest[t]`.
"""

import numpy as np

from reelcut_kernels.arrays import Doubles, Indices, Mask
from reelcut_kernels.events.default.costs import (
    SLOPE_PENALTY,
    SUMS,
    Signal,
    Table,
    clear,
    cost,
    extend,
    join,
)
from reelcut_kernels.policy import kernel

# Pruning leaves more open segments than this only where no cut is near to paying.
_MAX_OPEN = 48
_REACH = 8  # Frames by which refining can always move a cut, and places tried on each side.


def penalised_cuts(signal: Signal, edges: Indices, fixed: Mask) -> Indices:
    """The `edges` with the least cost plus penalties, both ends and the `fixed` among them.

    This is PELT (Killick, Fearnhead and Eckley 2012), in O(K D) time.
    """
    previous, kept = np.zeros(len(edges), np.int64), np.zeros(len(edges), np.bool_)
    sums, totals = np.zeros(_MAX_OPEN + 1, SUMS), np.full((2, _MAX_OPEN), np.inf)
    starts = np.zeros(_MAX_OPEN, np.int64)
    _prune_and_link(signal, edges, fixed, sums, totals, starts, previous, kept)
    return edges[kept]


@kernel()
def _prune_and_link(
    signal: Signal,
    edges: Indices,
    fixed: Mask,
    sums: Table,
    totals: Doubles,
    starts: Indices,
    previous: Indices,
    kept: Mask,
) -> None:
    # Each open segment has a start, the least total before it, and that plus its own cost.
    before, through, piece = totals[0], totals[1], _MAX_OPEN
    before[0] = 0
    for end in range(1, len(edges)):
        clear(sums, piece)
        extend(signal, sums[piece], edges[end - 1], edges[end], 1)
        best = worst = 0
        for i in range(_MAX_OPEN):
            through[i] = np.inf
            if before[i] < np.inf:
                join(signal, sums[i], sums[piece], edges[end - 1])
                through[i] = before[i] + cost(signal, sums[i])
            best = i if through[i] < through[best] else best
            worst = i if through[i] > through[worst] else worst
        previous[end], total = starts[best], through[best] + 1 - signal.jumps[edges[end]]
        for i in range(_MAX_OPEN):
            # A cut can also cost a second slope.
            if fixed[end] or through[i] > total + SLOPE_PENALTY:
                before[i] = np.inf
        clear(sums, worst)
        starts[worst], before[worst] = end, total
    end = len(edges) - 1
    while not kept[end]:
        kept[end], end = True, previous[end]


def best_cuts(
    signal: Signal, edges: Indices, earliest: Indices, fixed: Mask, count: int
) -> Indices:
    """The `count` + 1 `edges` with the least cost less jumps, both ends and the `fixed` among them.

    O(K D + C² (D + count)) time for C edges, and less the more are fixed.
    """
    totals = np.full((len(edges), count + 1), np.inf)
    previous = np.zeros(totals.shape, np.int64)
    _fill_table(signal, edges, earliest, fixed, np.zeros(len(edges), SUMS), totals, previous)
    chosen = [len(edges) - 1]
    for remaining in range(count, 0, -1):
        chosen.append(previous[chosen[-1], remaining])
    return edges[chosen[::-1]]


@kernel()
def _fill_table(
    signal: Signal,
    edges: Indices,
    earliest: Indices,
    fixed: Mask,
    sums: Table,
    totals: Doubles,
    previous: Indices,
) -> None:
    totals[0, 0] = first = 0
    for end in range(1, len(edges)):
        extend(signal, sums[end - 1], edges[end - 1], edges[end], 1)
        best, links = totals[end, 1:], previous[end, 1:]
        for start in range(first, end):
            if start < end - 1:
                join(signal, sums[start], sums[end - 1], edges[end - 1])
            if edges[end] < earliest[edges[start]]:
                continue
            own, before = cost(signal, sums[start]) - signal.jumps[edges[end]], totals[start]
            for k in range(len(best)):
                better = before[k] + own < best[k]
                links[k] = start if better else links[k]
                best[k] = before[k] + own if better else best[k]
        first = end if fixed[end] else first


def refined_cuts(signal: Signal, edges: Indices, earliest: Indices, fixed: Mask) -> Indices:
    """Move each inner edge but the `fixed` in turn to the best frame near it, in O(K D) time.

    Near is within about an eighth of the way to either neighbour, plus `_REACH` frames. A long
    way is searched on ever finer grids.
    """
    edges = edges.copy()
    _refine(signal, edges, earliest, fixed, np.zeros(1, SUMS), np.empty(2 * _REACH + 1))
    return edges


@kernel()
def _refine(
    signal: Signal, edges: Indices, earliest: Indices, fixed: Mask, sums: Table, costs: Doubles
) -> None:
    for i in range(1, len(edges) - 1):
        start, end = edges[i - 1], edges[i + 1]
        stride = 0 if fixed[i] else (end - start) // (16 * _REACH) + 1
        while stride:
            own = edges[i]
            first = own - stride * min(_REACH, (own - earliest[start]) // stride)
            last = own + stride * min(_REACH, (end - 1 - own) // stride)
            clear(sums, 0)
            for t in range(first, last + 1, stride):
                extend(signal, sums[0], start if t == first else t - stride, t, 1)
                costs[(t - first) // stride] = cost(signal, sums[0]) - signal.jumps[t]
            clear(sums, 0)
            least = np.inf
            for t in range(last, first - 1, -stride):
                extend(signal, sums[0], t, end if t == last else t + stride, -1)
                total = costs[(t - first) // stride] + cost(signal, sums[0])
                if end >= earliest[t] and total <= least:
                    least, edges[i] = total, t
            stride = (stride + _REACH - 1) // _REACH if stride > 1 else 0
