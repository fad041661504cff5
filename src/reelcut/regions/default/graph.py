"""Graphs whose nodes and edges carry sums, so that merging nodes only adds rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Bytes, Singles, Unsigned
from reelcut_kernels.regions.default import forest, graphs

# A node this many times as large as another is hardly changed by taking it in.
LOPSIDED = 16


class Edges(NamedTuple):
    """Pairs of nodes, with a row of sums for each."""

    firsts: Unsigned
    seconds: Unsigned
    sums: Singles

    def distinct(self, n_nodes: int) -> "Edges":
        """Add up the edges that have the same first and the same second. O(edges + nodes)."""
        numbers, ends = np.empty_like(self.firsts), np.empty((2, len(self.firsts)), np.uint32)
        starts, order = sort_by_group(self.firsts, n_nodes)
        latest = np.zeros(n_nodes, np.uint32)
        count = graphs.number_pairs(starts, order, self.seconds, latest, numbers, ends)
        return Edges(
            ends[0, :count].copy(), ends[1, :count].copy(), sum_by(numbers, self.sums, count)
        )

    def between(self, groups: Unsigned, n_groups: int) -> "Edges":
        """The undirected edges between groups of nodes."""
        firsts, seconds = groups.take(self.firsts), groups.take(self.seconds)
        edges = Edges(np.minimum(firsts, seconds), np.maximum(firsts, seconds), self.sums)
        return edges.select(np.flatnonzero(firsts != seconds)).distinct(n_groups)

    def shifted(self, first: int, second: int) -> "Edges":
        """With numbers added to the two ends."""
        return Edges(self.firsts + first, self.seconds + second, self.sums)

    def select(self, which: np.typing.NDArray[np.intp]) -> "Edges":
        """The edges with these numbers."""
        return Edges(self.firsts.take(which), self.seconds.take(which), self.sums.take(which, 0))

    def squared_distances(self, rows: Singles) -> Singles:
        """The squared distance between the rows at each edge's ends."""
        out = np.empty(len(self.firsts), np.float32)
        graphs.squared_distances(np.ascontiguousarray(rows), self.firsts, self.seconds, out)
        return out

    def least(self, values: Singles) -> Singles:
        """The lesser of the values at each edge's ends."""
        return np.minimum(values.take(self.firsts), values.take(self.seconds))

    def degrees(self, weights: Singles, n_nodes: int) -> Singles:
        """Each node's sum of `weights` over its edges."""
        column = weights[:, None]
        return (sum_by(self.firsts, column, n_nodes) + sum_by(self.seconds, column, n_nodes))[:, 0]


def chain_edges(parts: list[Edges]) -> Edges:
    """Several lists of edges as one."""
    return Edges(*map(np.concatenate, zip(*parts, strict=True)))


class Graph(NamedTuple):
    """A row of sums for each node, whose first column is its size, and the edges."""

    nodes: Singles
    edges: Edges

    def grouped(self, groups: Unsigned) -> "Graph":
        """The graph of groups of nodes, numbered from 0 with no gaps."""
        count = int(groups.max()) + 1
        return Graph(sum_by(groups, self.nodes, count), self.edges.between(groups, count))


def sum_by(groups: Unsigned, rows: Singles | Bytes, n_groups: int) -> Singles:
    """The sum of each group's rows."""
    sums = np.zeros((n_groups, rows.shape[1]), np.float32)
    graphs.add_rows(groups, np.ascontiguousarray(rows, np.float32), sums)
    return sums


def sort_by_group(groups: Unsigned, n_groups: int) -> tuple[Unsigned, Unsigned]:
    """(starts, order), such that group g's items are order[starts[g] : starts[g + 1]]."""
    starts, order = np.zeros(n_groups + 2, np.uint32), np.empty_like(groups)
    graphs.sort_by_group(groups, starts, order)
    return starts[:-1], order


def connect(n_nodes: int, firsts: Unsigned, seconds: Unsigned) -> Unsigned:
    """Number the connected components that these pairs make."""
    groups = np.arange(n_nodes, dtype=np.uint32)
    forest.join_pairs(groups, firsts, seconds)
    forest.number_sets(groups)
    return groups


def merge(
    graph: Graph,
    costs: Callable[[Graph], Singles],
    excess: Callable[[Graph], int],
    *,
    pace: float,
    limit: float = np.inf,
) -> tuple[Graph, Unsigned]:
    """Merge neighbours, cheapest first, while `excess` nodes remain and a cost is under `limit`.

    Each round prices every edge, then merges disjoint pairs among the cheapest `pace` x nodes
    edges. The graph shrinks geometrically, so the whole takes O(edges / pace). Returns the merged
    graph, and each original node's number in it.
    """
    rounds = []
    while len(graph.edges.firsts) and (most := excess(graph)) > 0:
        prices, sizes = costs(graph), graph.nodes[:, 0]
        count = min(max(int(pace * len(sizes)), 1), len(prices))
        cheap = np.flatnonzero(
            (prices <= np.partition(prices, count - 1)[count - 1]) & (prices < limit)
        )
        if not len(cheap):
            break
        cheap = cheap[_stable_order(prices[cheap])]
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
    owners = np.arange(len(graph.nodes), dtype=np.uint32)
    for groups in reversed(rounds):
        owners = owners.take(groups)
    return graph, owners


def _stable_order(values: Singles) -> Unsigned:
    """A stable argsort. NumPy's own is ten times slower than its vectorised sort of these keys."""
    rising = (values - values.min()).view(np.uint32)  # Floats from 0 up sort as their bits do.
    keys = rising.astype(np.uint64) << np.uint64(32) | np.arange(len(values), dtype=np.uint64)
    return np.sort(keys).astype(np.uint32)
