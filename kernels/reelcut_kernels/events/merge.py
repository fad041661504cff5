"""Agglomeration in which only neighbours in time may merge."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.policy import kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def merge_neighbours(means: Floats, sizes: Floats, ward: bool) -> tuple[Indices, Floats]:
    """Merge the closest two neighbouring segments until one is left, in O(K (D + log K)).

    `means` is (K, D) and `sizes` (K,); both are used up. Closeness is the squared distance
    between means, times nm / (n + m) if `ward`. Ties go to the earlier boundary.
    Returns the K - 1 boundaries in the order of their removal, and what each removal cost.
    """
    count = len(means)
    leaves = 1 << count.bit_length()
    order, paid = np.empty(count - 1, np.int64), np.empty(count - 1)
    links = np.arange(count + 1) + np.array([[-1], [1]])
    tree = np.arange(-leaves, leaves)
    _merge(means, sizes, ward, links, np.full(2 * leaves, np.inf), tree, order, paid)
    return order, paid


@kernel(fastmath=True)
def _merge(
    means: Floats,
    sizes: Floats,
    ward: bool,
    links: Indices,
    costs: Floats,
    tree: Indices,
    order: Indices,
    paid: Floats,
) -> None:
    # The priority queue is a tournament over positions. A merge changes three neighbouring
    # leaves, whose paths to the root share cache lines, where a binary heap's are scattered.
    count, leaves = len(means), len(tree) // 2
    for start in range(1, count):
        costs[leaves + start] = _cost(means, sizes, start - 1, start, ward)
    for node in range(leaves - 1, 0, -1):
        winner = 2 * node + (costs[2 * node + 1] < costs[2 * node])
        costs[node], tree[node] = costs[winner], tree[winner]
    for step in range(count - 1):
        start = tree[1]
        order[step], paid[step] = start, costs[1]
        before, after = links[0, start], links[1, start]
        links[1, before], links[0, after] = after, before
        sizes[before] += sizes[start]
        share = sizes[start] / sizes[before]
        for column in range(means.shape[1]):
            means[before, column] += share * (means[start, column] - means[before, column])
        _update(costs, tree, leaves + start, np.inf)
        if before > 0:
            cost = _cost(means, sizes, links[0, before], before, ward)
            _update(costs, tree, leaves + before, cost)
        if after < count:
            _update(costs, tree, leaves + after, _cost(means, sizes, before, after, ward))


@kernel(fastmath=True)
def _cost(means: Floats, sizes: Floats, left: int, right: int, ward: bool) -> float:
    total = 0.0
    for column in range(means.shape[1]):
        total += (means[left, column] - means[right, column]) ** 2
    if ward:
        total *= sizes[left] * sizes[right] / (sizes[left] + sizes[right])
    return total


@kernel()
def _update(costs: Floats, tree: Indices, node: int, cost: float) -> None:
    costs[node] = cost
    while node > 1:
        node >>= 1
        winner = 2 * node + (costs[2 * node + 1] < costs[2 * node])
        if tree[node] == tree[winner] and costs[node] == costs[winner]:
            return
        costs[node], tree[node] = costs[winner], tree[winner]
