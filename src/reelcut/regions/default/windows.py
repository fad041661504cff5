"""Merge pieces into regions in a sliding window, carrying ids and history forward."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Indices, Singles, Unsigned
from reelcut.regions.default import costs
from reelcut.regions.default.blocks import Block, PieceFrame
from reelcut.regions.default.graph import Edges, Graph, chain_edges, connect, merge
from reelcut.regions.default.sums import Region, chain_sums, each, sum_by

# A clip of up to this many frames is one window. A longer one is solved a block further ahead.
WINDOW_FRAMES = 50
# The oldest blocks of a window are settled, this many at a time.
STRIDE_BLOCKS = 2
# What is settled counts for this much less after each stride, and is dropped after these frames.
FADING, REMEMBERED_FRAMES = 0.7, 60
# With no count, merging stops at this cost.
LIMIT = -1.6
# Ending a settled region's id by merging it with another costs this much extra.
SWITCH_PENALTY = 0.5
# A piece continues an earlier one for certain if this share of its seam is unchanged.
STILL = 0.9
# Past this degree of succession, a region carries on the id of the one that it follows.
SUCCESSOR = 0.7
# The share of nodes whose edges one round considers.
PACE = 0.15


class Past(NamedTuple):
    """The regions of the last settled frame."""

    graph: Graph[Region]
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
            for node in np.argsort(self.past.graph.nodes.sizes, kind="stable"):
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

    def _merged(self, graph: Graph[Region], forced: Unsigned, *, whole_clip: bool) -> Unsigned:
        frame_pixels = self.blocks[0].frames[0].cells.labels.size
        past_frames = self.past.graph.nodes.areas.shape[1] if self.past else 0

        def merge_costs(graph: Graph[Region]) -> Singles:
            plain = costs.region_costs(graph, frame_pixels)
            if not past_frames:
                return plain
            is_settled = graph.nodes.areas[:, past_frames - 1] > 0
            plain[is_settled[graph.edges.firsts] & is_settled[graph.edges.seconds]] += (
                SWITCH_PENALTY
            )
            return plain

        def excess(graph: Graph[Region]) -> int:
            if whole_clip or not self.n_regions:
                return graph.n_nodes - (self.n_regions or 1)
            return costs.merges_until(graph.nodes, self.n_regions, past_frames)

        limit = math.inf if self.n_regions else LIMIT - math.log(self.detail)
        graph, regions = merge(graph.grouped(forced), merge_costs, excess, pace=PACE, limit=limit)
        if not whole_clip:  # An object keeps its id however sharply it turns.
            _, lasting = merge(
                graph, costs.succession_costs, lambda g: g.n_nodes, pace=PACE, limit=-SUCCESSOR
            )
            regions = lasting.take(regions)
        return regions.take(forced)


def _joined(
    past: Past | None, blocks: Sequence[Block]
) -> tuple[Graph[Region], list[int], Unsigned]:
    """One graph of the past's regions and the blocks' pieces, with their paths laid end to end.

    Also returns where each block's nodes start, and the groups that stillness forces.
    """
    graphs = [past.graph] if past else []
    graphs += [block.graph for block in blocks]
    starts = np.cumsum([0] + [graph.n_nodes for graph in graphs]).tolist()
    nodes, n_nodes = _end_to_end([graph.nodes for graph in graphs]), starts[-1]
    edges = [graph.edges.shifted(at, at) for graph, at in zip(graphs, starts, strict=False)]
    starts = starts[len(graphs) - len(blocks) :]
    still = [edges[0].select(np.empty(0, np.intp))]
    for number, block in enumerate(blocks):
        if seam := block.seam:
            if past and not number:
                seam = seam._replace(seconds=past.regions.take(seam.seconds))
            seam = seam.shifted(starts[number], starts[number - 1] if number else 0).distinct(
                n_nodes
            )
            contact = sum_by(seam.firsts, seam.sums.links, n_nodes)[seam.firsts]
            edges.append(seam)
            still.append(seam.select(np.flatnonzero(seam.sums.unchanged >= STILL * contact)))
    return Graph(nodes, chain_edges(edges)), starts, connect(n_nodes, *chain_edges(still)[:2])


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


def _remember(settled: Graph[Region], regions: Unsigned, ids: Indices, last_block: int) -> Past:
    """Sum what is settled by region, keep the regions still in view, and let it fade."""
    nodes, edges = settled.grouped(regions)
    alive = nodes.areas[:, -1] > 0
    numbers = (np.cumsum(alive) - 1).clip(0).astype(np.uint32)
    edges = edges.select(np.flatnonzero(alive[edges.firsts] & alive[edges.seconds]))
    recent = np.s_[..., -REMEMBERED_FRAMES:]
    nodes = nodes._replace(areas=nodes.areas[recent], velocities=nodes.velocities[recent])
    nodes = each(lambda field: field[alive] * FADING, nodes)
    # The floor keeps a border that is long gone from fading to nothing, whose logarithm is NaN.
    edges = edges.select(np.flatnonzero(edges.sums.links > 0.1))
    edges = Edges(
        numbers[edges.firsts],
        numbers[edges.seconds],
        each(lambda field: field * FADING, edges.sums),
    )
    return Past(Graph(nodes, edges), ids[: len(alive)][alive], numbers[regions[last_block:]])
