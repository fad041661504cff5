"""Merge pieces into regions in a sliding window, carrying ids and history forward."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Indices, Singles, Unsigned
from reelcut.regions.default.blocks import Block, merges_until
from reelcut.regions.default.costs import region_costs, succession_costs
from reelcut.regions.default.graph import Graph, chain_edges, connect, merge
from reelcut.regions.default.settings import Settings
from reelcut.regions.default.sums import Region, chain_sums, each

# A clip of up to this many frames is one window. A longer one is solved a block further ahead.
WINDOW_FRAMES = 50
# The oldest blocks of a window are settled, this many at a time.
STRIDE_BLOCKS = 2


class Past(NamedTuple):
    """The regions of the last settled frame."""

    graph: Graph[Region]
    ids: Indices
    regions: Unsigned
    """The node of each piece of the last settled block that reaches its end."""


class Settled(NamedTuple):
    """Consecutive blocks whose labels are final."""

    owners: list[Unsigned]
    """For each block, each piece's region."""
    ids: Indices
    """Each region's lasting id. Ids have gaps."""


def label_blocks(
    blocks: Iterator[Block], n_regions: int | None, detail: float, settings: Settings
) -> Iterator[Settled]:
    """Settle all the blocks in order, each shot on its own.

    A clip of one window that has a count is solved as a whole, so that its shots share the count.
    """
    window, opening = Window(n_regions, detail, settings), []
    for block in blocks:
        opening.append(block)
        if sum(block.n_frames for block in opening) > WINDOW_FRAMES:
            break
    else:
        if n_regions:
            window.blocks = opening
            yield window.settle(len(opening), whole_clip=True)
            return
    for block in chain(opening, blocks):
        if block.seam is None and window.blocks:
            yield window.settle(len(window.blocks))
        window.blocks.append(block)
        if sum(block.n_frames for block in window.blocks) > WINDOW_FRAMES:
            yield window.settle(STRIDE_BLOCKS)
    yield window.settle(len(window.blocks))


class Window:
    """The blocks whose labels are still open, and what is remembered of those before."""

    def __init__(self, n_regions: int | None, detail: float, settings: Settings) -> None:
        self.n_regions, self.detail, self.settings = n_regions, detail, settings
        self.blocks: list[Block] = []
        self._past: Past | None = None
        self._next_id = 0

    def settle(self, n_blocks: int, *, whole_clip: bool = False) -> Settled:
        """Find the window's regions, and give out its first `n_blocks` blocks."""
        past, self._past = self._past, None
        graph, starts, forced = _joined(past, self.blocks)
        regions = self._merged(graph.grouped(forced), past, whole_clip=whole_clip).take(forced)
        ids = self._next_id + np.arange(int(regions.max()) + 1)
        self._next_id += len(ids)
        if past:  # Of settled regions that merge, the largest is assigned last and so wins.
            for node in np.argsort(past.graph.nodes.sizes, kind="stable"):
                ids[regions[node]] = past.ids[node]
        settled, self.blocks = self.blocks[:n_blocks], self.blocks[n_blocks:]
        regions = regions[: starts[n_blocks]]
        if self.blocks:
            done = _joined(past, settled)[0].grouped(regions)
            self._past = _remember(done, ids, regions[starts[n_blocks - 1] :], self.settings)
        return Settled(np.split(regions, starts[:n_blocks])[1:], ids)

    def _merged(self, graph: Graph[Region], past: Past | None, *, whole_clip: bool) -> Unsigned:
        settings, past_frames = self.settings, past.graph.nodes.areas.shape[1] if past else 0

        def excess(graph: Graph[Region]) -> int:
            if whole_clip or not self.n_regions:
                return graph.n_nodes - (self.n_regions or 1)
            return merges_until(graph.nodes.areas[:, past_frames:], self.n_regions)

        limit = math.inf if self.n_regions else settings.limit - math.log(self.detail)
        costs = partial(region_costs, settings=settings)
        graph, regions = merge(graph, costs, excess, pace=settings.pace, limit=limit)
        if whole_clip:
            return regions
        # Joining a region to its successor leaves as many in each frame, so no count asks for it,
        # and the cost of two large regions is over the limit.
        _, lasting = merge(
            graph,
            succession_costs,
            lambda g: g.n_nodes,
            pace=settings.pace,
            limit=-settings.succession,
        )
        return lasting.take(regions)


def _joined(
    past: Past | None, blocks: Sequence[Block]
) -> tuple[Graph[Region], list[int], Unsigned]:
    """One graph of the past's regions and the blocks' pieces.

    Also returns where each block's nodes start, and the groups that their sources force.
    """
    graphs = [past.graph] if past else []
    graphs += [block.graph for block in blocks]
    starts = np.cumsum([0] + [graph.n_nodes for graph in graphs]).tolist()
    edges = [graph.edges.shifted(at, at) for graph, at in zip(graphs, starts, strict=False)]
    everyone = np.arange(starts[-1], dtype=np.uint32)
    starts, hosts = starts[len(graphs) - len(blocks) :], everyone.copy()
    earlier = past.regions if past else None  # The node of each piece of the block before.
    for (graph, seam, sources), start in zip(blocks, starts, strict=False):
        nodes = everyone[start : start + graph.n_nodes]
        if seam:
            assert earlier is not None
            edges.append(seam.renamed(nodes, earlier))
            hosts[nodes[sources >= 0]] = earlier[sources[sources >= 0]]
        earlier = nodes
    joined = Graph(_end_to_end([graph.nodes for graph in graphs]), chain_edges(edges))
    return joined, starts, connect(len(everyone), everyone, hosts)


def _end_to_end(parts: Sequence[Region]) -> Region:
    """The nodes of consecutive spans of frames, over all those frames."""
    stops = np.cumsum([part.areas.shape[1] for part in parts]).tolist()

    def padded(paths: Singles, stop: int) -> Singles:
        whole = np.zeros((*paths.shape[:-1], stops[-1]), np.float32)
        whole[..., stop - paths.shape[-1] : stop] = paths
        return whole

    return chain_sums(
        [
            part._replace(areas=padded(part.areas, stop), velocities=padded(part.velocities, stop))
            for part, stop in zip(parts, stops, strict=True)
        ]
    )


def _remember(settled: Graph[Region], ids: Indices, last: Unsigned, settings: Settings) -> Past:
    """Keep the regions still in view, and let them fade. `last` has the last block's owners."""
    nodes, edges = settled
    alive = nodes.areas[:, -1] > 0
    numbers = (np.cumsum(alive) - 1).clip(0).astype(np.uint32)
    # The floor keeps a border that is long gone from fading to nothing, whose logarithm is NaN.
    edges = edges.select(
        np.flatnonzero((edges.least(nodes.areas[:, -1]) > 0) & (edges.sums.links > 0.1))
    )
    edges = edges._replace(sums=each(lambda field: field * settings.fading, edges.sums))
    recent = np.s_[..., -settings.remembered_frames :]
    nodes = nodes._replace(areas=nodes.areas[recent], velocities=nodes.velocities[recent])
    nodes = each(lambda field: field[alive] * settings.fading, nodes)
    graph = Graph(nodes, edges.renamed(numbers, numbers))
    return Past(graph, ids[: len(alive)][alive], numbers[last])
