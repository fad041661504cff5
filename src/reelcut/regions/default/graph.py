"""Graphs whose nodes and edges carry sums, so that merging nodes only adds rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Indices, Singles, Unsigned
from reelcut.regions.default.sums import Contact, Fields, Group, Region, chain_sums, each, sum_by
from reelcut_kernels.regions.default import forest, graphs

# A node this many times as large as another is hardly changed by taking it in.
LOPSIDED = 16


class Edges[Sums: Fields](NamedTuple):
    """Pairs of nodes, with a row of sums for each."""

    firsts: Unsigned
    seconds: Unsigned
    sums: Sums

    def distinct(self) -> Edges[Sums]:
        """Add up the edges that have the same first and the same second."""
        n_firsts, n_seconds = (int(ends.max(initial=0)) + 1 for ends in self[:2])
        everyone = np.arange(n_firsts + n_seconds, dtype=np.uint32)
        firsts, seconds, sums = self.shifted(0, n_firsts).between(everyone)
        return Edges(firsts, seconds - n_firsts, sums)

    def between(self, groups: Unsigned) -> Edges[Sums]:
        """The undirected edges between groups of nodes, the lower first. O(edges)."""
        crossings = np.empty((3, len(self.firsts)), np.uint32)
        starts, latest = np.zeros((2, len(groups) + 1), np.uint32)
        found = graphs.list_crossings(groups, self.firsts, self.seconds, crossings, starts)
        order, ends = np.empty(found, np.uint32), np.empty((2, found + 1), np.uint32)
        numbers = np.zeros_like(self.firsts)  # An edge inside a group keeps 0, and is dropped.
        stop = graphs.number_pairs(crossings, starts, order, latest, numbers, ends) + 1
        sums = each(lambda field: sum_by(numbers, field, stop)[1:], self.sums)
        return Edges(ends[0, 1:stop].copy(), ends[1, 1:stop].copy(), sums)

    def renamed(
        self, firsts: Unsigned | None = None, seconds: Unsigned | None = None
    ) -> Edges[Sums]:
        """With either end looked up in a table of new numbers."""
        return Edges(
            self.firsts if firsts is None else firsts.take(self.firsts),
            self.seconds if seconds is None else seconds.take(self.seconds),
            self.sums,
        )

    def shifted(self, first: int, second: int) -> Edges[Sums]:
        """With numbers added to the two ends."""
        return Edges(self.firsts + first, self.seconds + second, self.sums)

    def select(self, which: Indices) -> Edges[Sums]:
        """The edges with these numbers."""
        sums = each(lambda field: field.take(which, 0), self.sums)
        return Edges(self.firsts.take(which), self.seconds.take(which), sums)

    def squared_distances(self, rows: Singles) -> Singles:
        """The squared distance between the rows at each edge's ends."""
        out = np.empty(len(self.firsts), np.float32)
        graphs.squared_distances(np.ascontiguousarray(rows), self.firsts, self.seconds, out)
        return out

    def ends[Word: (np.uint32, np.float32)](
        self, values: NDArray[Word]
    ) -> tuple[NDArray[Word], NDArray[Word]]:
        """The nodes' values at each edge's two ends."""
        return look_up(values, self.firsts), look_up(values, self.seconds)

    def least(self, values: Singles) -> Singles:
        """The lesser of the values at each edge's ends."""
        return np.minimum(*self.ends(values))

    def degrees(self, weights: Singles, n_nodes: int) -> Singles:
        """Each node's sum of `weights` over its edges."""
        return sum_by(self.firsts, weights, n_nodes) + sum_by(self.seconds, weights, n_nodes)


def chain_edges[Sums: Fields](parts: list[Edges[Sums]]) -> Edges[Sums]:
    """Several lists of edges as one."""
    return Edges(
        np.concatenate([part.firsts for part in parts]),
        np.concatenate([part.seconds for part in parts]),
        chain_sums([part.sums for part in parts]),
    )


class Graph[Nodes: Group | Region](NamedTuple):
    """Groups of cells, and the contacts between them."""

    nodes: Nodes
    edges: Edges[Contact]

    @property
    def n_nodes(self) -> int:
        return len(self.nodes.sizes)

    def grouped(self, groups: Unsigned) -> Graph[Nodes]:
        """The graph of groups of nodes, numbered from 0 with no gaps."""
        count = int(groups.max()) + 1
        nodes = each(lambda field: sum_by(groups, field, count), self.nodes)
        return Graph(nodes, self.edges.between(groups))


def look_up[Word: (np.uint32, np.float32)](
    table: NDArray[Word], indices: Unsigned
) -> NDArray[Word]:
    """`table[indices]`, in a third of the time."""
    assert table.itemsize == 4
    out = np.empty(indices.shape, np.uint32)
    graphs.look_up(np.ascontiguousarray(table).view(np.uint32), indices.ravel(), out.ravel())
    return out.view(table.dtype)


def sort_by_group(groups: Unsigned, n_groups: int) -> tuple[Unsigned, Unsigned]:
    """(starts, order), such that group g's items are order[starts[g] : starts[g + 1]]."""
    starts, order = np.zeros(n_groups + 2, np.uint32), np.empty_like(groups)
    graphs.sort_by_group(groups, starts, order)
    return starts[:-1], order


def greatest(groups: Indices | Unsigned, values: Singles) -> Indices:
    """The item with the greatest value in each group, for groups from 0 with no gaps."""
    return np.lexsort((values, groups))[np.cumsum(np.bincount(groups)) - 1]


def connect(n_nodes: int, firsts: Unsigned, seconds: Unsigned) -> Unsigned:
    """Number the connected components that these pairs make."""
    groups = np.arange(n_nodes, dtype=np.uint32)
    forest.join_pairs(groups, firsts, seconds)
    forest.number_sets(groups)
    return groups


def merge[Nodes: Group | Region](
    graph: Graph[Nodes],
    cost: Callable[[Graph[Nodes]], Singles],
    excess: Callable[[Graph[Nodes]], int],
    *,
    pace: float,
    limit: float = np.inf,
) -> tuple[Graph[Nodes], Unsigned]:
    """Merge neighbours, cheapest first, while `excess` nodes remain and a cost is under `limit`.

    Each round finds every edge's cost, then merges disjoint pairs among the cheapest `pace` x nodes
    edges. The graph shrinks geometrically, so the whole takes O(edges / pace). Returns the merged
    graph, and each original node's number in it.
    """
    rounds = []
    while len(graph.edges.firsts) and (most := excess(graph)) > 0:
        costs, sizes = cost(graph), graph.nodes.sizes
        count = min(max(int(pace * len(sizes)), 1), len(costs))
        cheap = np.flatnonzero(
            (costs <= np.partition(costs, count - 1)[count - 1]) & (costs < limit)
        )
        if not len(cheap):
            break
        cheap = cheap[_stable_order(costs[cheap])]
        firsts, seconds = graph.edges.firsts[cheap], graph.edges.seconds[cheap]
        swap = sizes[firsts] > sizes[seconds]
        smalls, larges = np.where(swap, seconds, firsts), np.where(swap, firsts, seconds)
        groups, taken = np.arange(len(sizes), dtype=np.uint32), np.zeros(len(sizes), np.bool_)
        graphs.pair_off(
            smalls, larges, sizes[smalls] * LOPSIDED < sizes[larges], most, taken, groups
        )
        forest.number_sets(groups)
        graph = graph.grouped(groups)
        rounds.append(groups)
    owners = np.arange(graph.n_nodes, dtype=np.uint32)
    for groups in reversed(rounds):
        owners = look_up(owners, groups)
    return graph, owners


def _stable_order(values: Singles) -> Unsigned:
    """A stable argsort. NumPy's own is ten times slower than its vectorised sort of these keys."""
    rising = (values - values.min()).view(np.uint32)  # Floats from 0 up sort as their bits do.
    keys = rising.astype(np.uint64) << np.uint64(32) | np.arange(len(values), dtype=np.uint64)
    return np.sort(keys).astype(np.uint32)
