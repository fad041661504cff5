"""Agglomeration in which only neighbours in time may merge."""

from typing import NamedTuple

import numpy as np

from reelcut_kernels.arrays import Doubles, Indices, Singles
from reelcut_kernels.policy import kernel

_PINNED_COST = 1e200


class _Chain(NamedTuple):
    means: Doubles | Singles
    sizes: Doubles
    extra: Doubles
    ward: bool


def merge_neighbours(
    means: Doubles | Singles, sizes: Doubles, *, ward: bool, pinned: Indices | None = None
) -> tuple[Indices, Doubles]:
    """Merge the closest two neighbouring segments until one is left, in O(K (D + log K)).

    `means` is (K, D) and `sizes` (K,); both are used up. Closeness is the squared distance
    between means, times nm / (n + m) if `ward`. Ties go to the earlier boundary, and `pinned`
    boundaries go last. Returns the K - 1 boundaries from the last removed to the first, and
    what each removal cost.
    """
    count = len(means)
    leaves = 1 << count.bit_length()
    order, paid = np.empty(count - 1, np.int64), np.empty(count - 1)
    links = np.arange(count + 1) + np.array([[-1], [1]])
    extra = np.zeros(count)
    if pinned is not None:
        extra[pinned] = _PINNED_COST
    costs, winners = np.full(2 * leaves, np.inf), np.arange(-leaves, leaves)
    _merge(_Chain(means, sizes, extra, ward), links, costs, winners, order, paid)
    return order[::-1], paid[::-1]


@kernel(fastmath=True)
def _merge(
    chain: _Chain, links: Indices, costs: Doubles, winners: Indices, order: Indices, paid: Doubles
) -> None:
    # The priority queue is a tournament over positions. A merge changes three neighbouring
    # leaves, whose paths to the root share cache lines, where a binary heap's are scattered.
    means, sizes = chain.means, chain.sizes
    count, leaves = len(means), len(winners) // 2
    for start in range(1, count):
        costs[leaves + start] = _cost(chain, start - 1, start)
    for node in range(leaves - 1, 0, -1):
        child = 2 * node + (costs[2 * node + 1] < costs[2 * node])
        costs[node], winners[node] = costs[child], winners[child]
    for step in range(count - 1):
        start = winners[1]
        order[step], paid[step] = start, costs[1]
        before, after = links[0, start], links[1, start]
        links[1, before], links[0, after] = after, before
        sizes[before] += sizes[start]
        share = sizes[start] / sizes[before]
        for column in range(means.shape[1]):
            means[before, column] += share * (means[start, column] - means[before, column])
        if before > 0:
            _update(costs, winners, leaves + before, _cost(chain, links[0, before], before))
        if after < count:
            _update(costs, winners, leaves + after, _cost(chain, before, after))
        _update(costs, winners, leaves + start, np.inf)


@kernel(inline=True)
def _cost(chain: _Chain, left: int, right: int) -> float:
    total = 0.0
    for column in range(chain.means.shape[1]):
        total += (chain.means[left, column] - chain.means[right, column]) ** 2
    if chain.ward:
        total *= chain.sizes[left] * chain.sizes[right] / (chain.sizes[left] + chain.sizes[right])
    return float(total + chain.extra[right])


@kernel()
def _update(costs: Doubles, winners: Indices, node: int, cost: float) -> None:
    costs[node] = cost
    while node > 1:
        node >>= 1
        child = 2 * node + (costs[2 * node + 1] < costs[2 * node])
        if winners[node] == winners[child] and costs[node] == costs[child]:
            return
        costs[node], winners[node] = costs[child], winners[child]
