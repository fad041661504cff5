"""The cheapest cuts among candidates, by dynamic programming.

A segment that starts at frame t ends no sooner than `earliest[t]`.
"""

import numpy as np

from reelcut_kernels.arrays import Doubles, Indices, Mask
from reelcut_kernels.events.default.costs import (
    SLOPE_PENALTY,
    Signal,
    Sums,
    clear,
    cost,
    extend,
    join,
    new_sums,
)
from reelcut_kernels.policy import kernel

# Pruning leaves more open segments than this only where no cut is near to paying.
_MAX_OPEN = 48
_REACH = 8  # Frames by which refining can always move a cut.


def penalised_cuts(signal: Signal, edges: Indices, fixed: Mask) -> Indices:
    """The `edges` with the least cost plus penalties, both ends and the `fixed` among them.

    This is PELT (Killick, Fearnhead and Eckley 2012), in O(K D) time.
    """
    previous, kept = np.zeros(len(edges), np.int64), np.zeros(len(edges), np.bool_)
    sums, totals = new_sums(signal, _MAX_OPEN + 1), np.full((2, _MAX_OPEN), np.inf)
    starts = np.zeros(_MAX_OPEN, np.int64)
    _prune_and_link(signal, edges, fixed, sums, totals, starts, previous, kept)
    return edges[kept]


@kernel()
def _prune_and_link(
    signal: Signal,
    edges: Indices,
    fixed: Mask,
    sums: Sums,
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
        extend(signal, sums, piece, edges[end - 1], edges[end], 1)
        best = worst = 0
        for i in range(_MAX_OPEN):
            through[i] = np.inf
            if before[i] < np.inf:
                join(signal, sums, i, piece, edges[end - 1])
                through[i] = before[i] + cost(signal, sums, i)
            best = i if through[i] < through[best] else best
            worst = i if through[i] > through[worst] else worst
        previous[end], total = starts[best], through[best] + 1 - signal.jumps[edges[end]]
        for i in range(_MAX_OPEN):
            if (
                fixed[end] or through[i] > total + SLOPE_PENALTY
            ):  # A cut can also cost a second slope.
                before[i] = np.inf
        clear(sums, worst)
        starts[worst], before[worst] = end, total
    end = len(edges) - 1
    while not kept[end]:
        kept[end], end = True, previous[end]


def best_cuts(signal: Signal, edges: Indices, earliest: Indices, count: int) -> Indices:
    """The `count` + 1 `edges`, both ends among them, with the least cost less jumps.

    O(K D + C² (D + count)) time for C edges.
    """
    totals = np.full((len(edges), count + 1), np.inf)
    previous = np.zeros(totals.shape, np.int64)
    _fill_table(signal, edges, earliest, new_sums(signal, len(edges)), totals, previous)
    chosen = [len(edges) - 1]
    for remaining in range(count, 0, -1):
        chosen.append(previous[chosen[-1], remaining])
    return edges[chosen[::-1]]


@kernel()
def _fill_table(
    signal: Signal,
    edges: Indices,
    earliest: Indices,
    sums: Sums,
    totals: Doubles,
    previous: Indices,
) -> None:
    totals[0, 0] = 0
    for end in range(1, len(edges)):
        extend(signal, sums, end - 1, edges[end - 1], edges[end], 1)
        best, links = totals[end, 1:], previous[end, 1:]
        for start in range(end):
            if start < end - 1:
                join(signal, sums, start, end - 1, edges[end - 1])
            if edges[end] < earliest[edges[start]]:
                continue
            own, before = cost(signal, sums, start) - signal.jumps[edges[end]], totals[start]
            for k in range(len(best)):
                better = before[k] + own < best[k]
                links[k] = start if better else links[k]
                best[k] = before[k] + own if better else best[k]


def refined_cuts(signal: Signal, edges: Indices, earliest: Indices, fixed: Mask) -> Indices:
    """Move each inner edge but the `fixed` in turn to the best frame near it, in O(K D) time.

    Near is within an eighth of the way to either neighbour, plus `_REACH` frames.
    """
    edges = edges.copy()
    costs = np.empty(np.diff(edges).max() // 2 + 4 * _REACH)
    _refine(signal, edges, earliest, fixed, new_sums(signal, 1), costs)
    return edges


@kernel()
def _refine(
    signal: Signal, edges: Indices, earliest: Indices, fixed: Mask, sums: Sums, costs: Doubles
) -> None:
    for i in range(1, len(edges) - 1):
        start, own, end = edges[i - 1], edges[i], edges[i + 1]
        first = max(own - (own - start) // 8 - _REACH, earliest[start])
        last = min(own + (end - own) // 8 + _REACH, end - 1, first + len(costs) - 1)
        if fixed[i] or first > last:
            continue
        clear(sums, 0)
        for t in range(first, last + 1):
            extend(signal, sums, 0, start if t == first else t - 1, t, 1)
            costs[t - first] = cost(signal, sums, 0) - signal.jumps[t]
        clear(sums, 0)
        least = np.inf
        for t in range(last, first - 1, -1):
            extend(signal, sums, 0, t, end if t == last else t + 1, -1)
            total = costs[t - first] + cost(signal, sums, 0)
            if end >= earliest[t] and total <= least:
                least, edges[i] = total, t
