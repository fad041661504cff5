"""Merge pieces into regions in a sliding window, carrying ids and history forward."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Indices, Singles, Unsigned
from reelcut.regions.default import costs
from reelcut.regions.default.blocks import Block, PieceFrame
from reelcut.regions.default.costs import CONTACT, KEPT, PATH, PATH_SUMS
from reelcut.regions.default.graph import Edges, Graph, chain_edges, connect, merge, sum_by

# A clip of up to this many frames is one window. A longer one is solved a block further ahead.
WINDOW_FRAMES = 50
# The oldest blocks of a window are settled, this many at a time.
STRIDE_BLOCKS = 2
# What is settled counts for this much less after each stride, and is dropped after these frames.
FADING, REMEMBERED_FRAMES = 0.7, 60
# With no count, merging stops at this cost.
LIMIT = -1.6
# Ending a settled region's id by merging it with another costs this much extra.
LOYALTY = 0.5
# A piece continues an earlier one for certain if this share of its seam is unchanged.
STILL = 0.9
# Past this degree of succession, a region carries on the id of the one that it follows.
SUCCESSOR = 0.7
# The share of nodes whose edges one round considers.
PACE = 0.15


class Past(NamedTuple):
    """The regions of the last settled frame."""

    graph: Graph
    ids: Indices
    regions: Unsigned
    """The node of each piece of the last settled block that reaches its end."""


class Settled(NamedTuple):
    """Consecutive frames whose labels are final."""

    frames: list[PieceFrame]
    owners: list[Unsigned]
    """For each frame, each cell's region."""
    ids: Indices
    """Each region's lasting id. Ids have gaps."""


def label_blocks(
    blocks: Iterator[Block], n_regions: int | None, detail: float
) -> Iterator[Settled]:
    """Settle all the frames in order, each shot on its own.

    A clip of one window that has a count is solved as a whole, so that its shots share the count.
    """
    window, opening = Window(n_regions, detail), []
    for block in blocks:
        opening.append(block)
        if sum(len(block.frames) for block in opening) > WINDOW_FRAMES:
            break
    else:
        if n_regions:
            window.blocks = opening
            yield window.settle(len(opening), whole_clip=True)
            return
    for block in chain((opening.pop(0) for _ in range(len(opening))), blocks):
        if block.seam is None and window.blocks:
            yield window.settle(len(window.blocks))
            window.past = None
        window.blocks.append(block)
        if sum(len(block.frames) for block in window.blocks) > WINDOW_FRAMES:
            yield window.settle(STRIDE_BLOCKS)
    yield window.settle(len(window.blocks))


class Window:
    """The blocks whose labels are still open, and what is remembered of those before."""

    def __init__(self, n_regions: int | None, detail: float) -> None:
        self.n_regions, self.detail = n_regions, detail
        self.blocks: list[Block] = []
        self.past: Past | None = None
        self._next_id = 0

    def settle(self, n_blocks: int, *, whole_clip: bool = False) -> Settled:
        """Find the window's regions, and give out its first `n_blocks` blocks."""
        graph, starts, forced = _joined(self.past, self.blocks)
        regions = self._merged(graph, forced, whole_clip=whole_clip)
        ids = self._next_id + np.arange(int(regions.max()) + 1)
        self._next_id += len(ids)
        if self.past:  # Of settled regions that merge, the largest is assigned last and so wins.
            for node in np.argsort(self.past.graph.nodes[:, 0], kind="stable"):
                ids[regions[node]] = self.past.ids[node]
        settled, self.blocks = self.blocks[:n_blocks], self.blocks[n_blocks:]
        if self.blocks:
            done = _joined(self.past, settled)[0]
            self.past = _remember(done, regions[: starts[n_blocks]], ids, starts[n_blocks - 1])
        owners = [
            regions[start:].take(frame.pieces)
            for block, start in zip(settled, starts, strict=False)
            for frame in block.frames
        ]
        return Settled([frame for block in settled for frame in block.frames], owners, ids)

    def _merged(self, graph: Graph, forced: Unsigned, *, whole_clip: bool) -> Unsigned:
        frame_pixels = self.blocks[0].frames[0].cells.labels.size
        past_frames = costs.frame_sizes(self.past.graph.nodes).shape[1] if self.past else 0

        def prices(graph: Graph) -> Singles:
            plain = costs.region_costs(graph, frame_pixels)
            if not past_frames:
                return plain
            is_settled = costs.frame_sizes(graph.nodes)[:, past_frames - 1] > 0
            plain[is_settled[graph.edges.firsts] & is_settled[graph.edges.seconds]] += LOYALTY
            return plain

        def excess(graph: Graph) -> int:
            if whole_clip or not self.n_regions:
                return len(graph.nodes) - (self.n_regions or 1)
            return costs.merges_until(graph.nodes, self.n_regions, past_frames)

        limit = math.inf if self.n_regions else LIMIT - math.log(self.detail)
        graph, regions = merge(graph.grouped(forced), prices, excess, pace=PACE, limit=limit)
        if not whole_clip:  # An object keeps its id however sharply it turns.
            _, lasting = merge(
                graph, costs.succession_costs, lambda g: len(g.nodes), pace=PACE, limit=-SUCCESSOR
            )
            regions = lasting.take(regions)
        return regions.take(forced)


def _joined(past: Past | None, blocks: Sequence[Block]) -> tuple[Graph, list[int], Unsigned]:
    """One graph of the past's regions and the blocks' pieces, with their paths laid end to end.

    Also returns where each block's nodes start, and the groups that stillness forces.
    """
    graphs = [past.graph] if past else []
    graphs += [block.graph for block in blocks]
    starts = np.cumsum([0] + [len(graph.nodes) for graph in graphs]).tolist()
    columns = np.cumsum([PATH.start] + [graph.nodes[:, PATH].shape[1] for graph in graphs])
    nodes, edges = np.zeros((starts[-1], columns[-1]), np.float32), []
    for number, graph in enumerate(graphs):
        start, stop = starts[number : number + 2]
        nodes[start:stop, : PATH.start] = graph.nodes[:, : PATH.start]
        nodes[start:stop, columns[number] : columns[number + 1]] = graph.nodes[:, PATH]
        edges.append(graph.edges.shifted(start, start))
    starts = starts[len(graphs) - len(blocks) :]
    still = [edges[0].select(np.empty(0, np.intp))]
    for number, block in enumerate(blocks):
        if seam := block.seam:
            if past and not number:
                seam = seam._replace(seconds=past.regions.take(seam.seconds))
            seam = seam.shifted(starts[number], starts[number - 1] if number else 0).distinct(
                len(nodes)
            )
            contact = sum_by(seam.firsts, seam.sums, len(nodes))[seam.firsts, CONTACT]
            edges.append(seam)
            still.append(seam.select(np.flatnonzero(seam.sums[:, KEPT] >= STILL * contact)))
    return Graph(nodes, chain_edges(edges)), starts, connect(len(nodes), *chain_edges(still)[:2])


def _remember(settled: Graph, regions: Unsigned, ids: Indices, last_block: int) -> Past:
    """Sum what is settled by region, keep the regions still in view, and let it fade."""
    nodes, edges = settled.grouped(regions)
    alive = costs.frame_sizes(nodes)[:, -1] > 0
    numbers = (np.cumsum(alive) - 1).clip(0).astype(np.uint32)
    edges = edges.select(np.flatnonzero(alive[edges.firsts] & alive[edges.seconds]))
    recent = nodes[:, PATH][:, -REMEMBERED_FRAMES * PATH_SUMS :]
    nodes = np.hstack([nodes[:, : PATH.start], recent])[alive] * FADING
    # The floor keeps a border that is long gone from fading to nothing, whose logarithm is NaN.
    edges = edges.select(np.flatnonzero(edges.sums[:, CONTACT] > 0.1))
    edges = Edges(numbers[edges.firsts], numbers[edges.seconds], edges.sums * FADING)
    return Past(Graph(nodes, edges), ids[: len(alive)][alive], numbers[regions[last_block:]])
