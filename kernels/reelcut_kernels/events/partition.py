"""The best cuts among candidates, by dynamic programming.

A segment of n frames whose weighted vectors sum to s gains |s|² / n. The total gain is the
scatter that the segments' means explain.
"""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Doubles, Indices, Singles
from reelcut_kernels.events.segments import add_rows
from reelcut_kernels.policy import kernel

# Pruning leaves more open segments than this only where no cut is near to paying.
_MAX_OPEN = 256


def penalised_cuts(
    vectors: Singles, weights: Doubles, edges: Indices, penalties: Doubles
) -> Indices:
    """The `edges`, both ends among them, that maximise the gain less their `penalties`.

    This is PELT (Killick, Fearnhead and Eckley 2012), in O(K D) time.
    """
    previous = np.zeros(len(edges), np.int64)
    sums = np.zeros((_MAX_OPEN + 1, vectors.shape[1]))
    kept = np.zeros(len(edges), np.bool_)
    _prune_and_link(vectors, weights, edges, penalties, sums, previous, kept)
    return edges[kept]


@kernel(fastmath=True)
def _prune_and_link(
    vectors: Singles,
    weights: Doubles,
    edges: Indices,
    penalties: Doubles,
    sums: Doubles,
    previous: Indices,
    kept: NDArray[np.bool_],
) -> None:
    # Each open segment has a start, the best score before it and the running sum up to it.
    running, bases, scores = sums[_MAX_OPEN], np.zeros(_MAX_OPEN), np.zeros(_MAX_OPEN)
    starts, n_open = np.zeros(_MAX_OPEN, np.int64), 1
    for end in range(1, len(edges)):
        add_rows(vectors, edges[end - 1], edges[end], 1.0, running)
        best = worst = 0
        for i in range(n_open):
            gain = 0.0
            for j in range(len(running)):
                gain += weights[j] * (running[j] - sums[i, j]) ** 2
            scores[i] = bases[i] + gain / (edges[end] - edges[starts[i]])
            best = i if scores[i] > scores[best] else best
            worst = i if scores[i] < scores[worst] else worst
        previous[end], base = starts[best], scores[best] - penalties[end]
        if n_open == _MAX_OPEN:
            scores[worst] = -np.inf
        for i in range(n_open - 1, -1, -1):
            if scores[i] <= base:
                n_open -= 1
                starts[i], bases[i] = starts[n_open], bases[n_open]
                for j in range(len(running)):
                    sums[i, j] = sums[n_open, j]
        starts[n_open], bases[n_open] = end, base
        for j in range(len(running)):
            sums[n_open, j] = running[j]
        n_open += 1
    end = len(edges) - 1
    while not kept[end]:
        kept[end], end = True, previous[end]


def best_cuts(
    means: Doubles, edges: Indices, rewards: Doubles, earliest: Indices, count: int
) -> Indices:
    """The `count` + 1 `edges`, both ends among them, with the most gain and rewards.

    `means` are the weighted means between the C edges. A segment that starts at frame t ends no
    sooner than `earliest[t]`. O(C² (D + count)) time.
    """
    totals = np.zeros((len(edges), means.shape[1]))
    np.cumsum(means * np.diff(edges)[:, None], axis=0, out=totals[1:])
    scores = np.full((len(edges), count + 1), -np.inf)
    previous = np.zeros(scores.shape, np.int64)
    _fill_table(totals, edges, rewards, earliest, scores, previous)
    chosen = [len(edges) - 1]
    for remaining in range(count, 0, -1):
        chosen.append(previous[chosen[-1], remaining])
    return edges[chosen[::-1]]


@kernel(fastmath=True)
def _fill_table(
    totals: Doubles,
    edges: Indices,
    rewards: Doubles,
    earliest: Indices,
    scores: Doubles,
    previous: Indices,
) -> None:
    scores[0, 0] = 0
    for end in range(1, len(edges)):
        best, links = scores[end, 1:], previous[end, 1:]
        for start in range(end):
            length = edges[end] - edges[start]
            if edges[end] < earliest[edges[start]]:
                break
            gain = 0.0
            for j in range(totals.shape[1]):
                gain += (totals[end, j] - totals[start, j]) ** 2
            gain = gain / length + rewards[end]
            before = scores[start]
            for k in range(len(best)):
                better = before[k] + gain > best[k]
                links[k] = start if better else links[k]
                best[k] = before[k] + gain if better else best[k]


@kernel(fastmath=True)
def refine_cuts(
    vectors: Singles, weights: Doubles, rewards: Singles, earliest: Indices, edges: Indices
) -> None:
    """Move each inner edge in turn to the best frame between its neighbours, in O(K D)."""
    left, whole = np.zeros(len(weights)), np.zeros(len(weights))
    for i in range(1, len(edges) - 1):
        start, end = edges[i - 1], edges[i + 1]
        for j in range(len(weights)):
            left[j] = whole[j] = 0
        add_rows(vectors, start, end, 1 / (end - start), whole)
        best = -np.inf
        for t in range(start + 1, end):
            n, m, gain = t - start, end - t, 0.0
            for j in range(len(weights)):
                left[j] += vectors[t - 1, j] - whole[j]
                gain += weights[j] * left[j] ** 2
            gain = gain * (n + m) / n / m + rewards[t]
            if t >= earliest[start] and end >= earliest[t] and gain > best:
                best, edges[i] = gain, t


@kernel()
def keep_apart(
    ranked: Indices, earliest: Indices, blocked: NDArray[np.bool_], kept: NDArray[np.bool_]
) -> None:
    """Add to `kept` each frame of `ranked` that leaves no event short of its `earliest` end."""
    for i, frame in enumerate(ranked):
        if kept[i] or not blocked[frame]:
            kept[i] = True
            for t in range(frame, min(earliest[frame], len(blocked))):
                blocked[t] = True
            t = frame - 1
            while t >= 0 and earliest[t] > frame:
                blocked[t] = True
                t -= 1
