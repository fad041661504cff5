"""Merge the cells of a few frames at a time into pieces, which are all that a window looks at."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Singles, Unsigned
from reelcut.regions.default import costs
from reelcut.regions.default.cell_graph import cell_graph
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.frames import CellFrame, Picture
from reelcut.regions.default.graph import Edges, Graph, connect, merge
from reelcut.regions.default.sums import Contact, Group, Overlap, Region, sum_by
from reelcut_kernels.regions.default.histograms import add_to_bins

BLOCK_FRAMES = 10
# Cells merge to this many groups by the cheap cost, and on to this many pieces by the full one.
GROUPS, PIECES = 1500, 150
# With a count, at least this many groups a region stay, since small ones last only a few frames.
GROUPS_PER_REGION = 6
# And the pieces in a frame number twice the count, or this many more, to leave the window a choice.
SPARE_MOST = 300
# The share of nodes whose edges one round considers. Cells can afford haste.
CELL_PACE, REGION_PACE = 0.6, 0.2
# The centres of the histogram's bins in L, a and b. Most of what is filmed is near grey.
BIN_CENTRES = ((6, 19, 31, 44, 56, 69, 81, 94), (-14, -2, 6, 20), (-14, -1, 9, 26))


class PieceFrame(NamedTuple):
    """A frame that waits for its window."""

    picture: Picture
    cells: Cells
    motion: Singles
    """(cells, 4): the flow, then the velocity."""
    links: Edges[Overlap] | None
    pieces: Unsigned
    """Each cell's piece."""


class Block(NamedTuple):
    """Consecutive frames of one shot."""

    frames: list[PieceFrame]
    graph: Graph[Region]
    seam: Edges[Contact] | None
    """From its pieces to those of the block before. None where a shot starts."""


def blocks_of(frames: Iterable[CellFrame], n_regions: int | None) -> Iterator[Block]:
    """Gather frames into blocks, ending one early at a cut."""
    earlier, pieces = None, np.empty(0, np.uint32)
    for batch in _batches(frames):
        block = _block(batch, earlier, pieces, n_regions or 0)
        earlier, pieces = batch[-1], block.frames[-1].pieces
        yield block


def _batches(frames: Iterable[CellFrame]) -> Iterator[list[CellFrame]]:
    batch: list[CellFrame] = []
    for frame in frames:
        if batch and (frame.links is None or len(batch) == BLOCK_FRAMES):
            yield batch
            batch = []
        batch.append(frame)
    yield batch


def _block(
    frames: Sequence[CellFrame], earlier: CellFrame | None, earlier_pieces: Unsigned, count: int
) -> Block:
    cells, seam = cell_graph(frames, earlier)
    if seam:
        seam = seam._replace(seconds=earlier_pieces.take(seam.seconds))
    tracks = _unchanged(cells, seam)
    n_groups = max(GROUPS, GROUPS_PER_REGION * count)
    coarse, groups = merge(
        cells.grouped(tracks), costs.cell_costs, lambda g: g.n_nodes - n_groups, pace=CELL_PACE
    )
    groups, n_alive = groups.take(tracks), count + min(count, SPARE_MOST)
    graph, pieces = merge(
        Graph(_describe(frames, cells.nodes, groups, coarse.n_nodes), coarse.edges),
        partial(costs.region_costs, frame_pixels=frames[0].cells.labels.size),
        lambda g: min(g.n_nodes - PIECES, costs.merges_until(g.nodes, n_alive)),
        pace=REGION_PACE,
    )
    pieces = pieces.take(groups)
    if seam:
        bound = max(graph.n_nodes, int(earlier_pieces.max()) + 1)
        seam = seam._replace(firsts=pieces.take(seam.firsts)).distinct(bound)
    parts = np.split(
        pieces, np.cumsum([len(frame.cells.sizes) for frame in frames[:-1]]).astype(int)
    )
    waiting = [
        PieceFrame(picture, cells, np.hstack([motion.flow, motion.velocity]), links, part)
        for (picture, cells, motion, links), part in zip(frames, parts, strict=True)
    ]
    return Block(waiting, graph, seam)


def _unchanged(cells: Graph[Group], seam: Edges[Contact] | None) -> Unsigned:
    """Group the cells that must stay together for a still scene to keep its labels.

    Those are a cell and its unchanged successor, and unchanged neighbours from one earlier piece.
    """
    edges = cells.edges
    together = edges.sums.unchanged > 0
    if seam:
        kept = seam.select(np.flatnonzero(seam.sums.unchanged))
        origins = -1 - np.arange(cells.n_nodes)
        origins[kept.firsts] = kept.seconds
        together |= origins.take(edges.firsts) == origins.take(edges.seconds)
    return connect(cells.n_nodes, edges.firsts[together], edges.seconds[together])


def _describe(frames: Sequence[CellFrame], cells: Group, groups: Unsigned, count: int) -> Region:
    """The sums that `region_costs` needs, for groups of cells."""
    counts = [len(frame.cells.sizes) for frame in frames]
    slices = groups * len(frames) + np.repeat(np.arange(len(frames), dtype=np.uint32), counts)
    areas = sum_by(slices, cells.sizes, count * len(frames)).reshape(count, -1)
    velocities = sum_by(slices, cells.velocities, count * len(frames)).reshape(count, -1, 2)
    squares = np.einsum("nk,nk->n", cells.colours, cells.colours) / cells.sizes
    errors = np.concatenate([frame.motion.error for frame in frames]) * cells.sizes
    return Region(
        sizes=sum_by(groups, cells.sizes, count),
        colours=sum_by(groups, cells.colours, count),
        squares=sum_by(groups, squares, count),
        errors=sum_by(groups, errors, count),
        rims=sum_by(groups, np.concatenate([_rims(frame.cells) for frame in frames]), count),
        histograms=_histograms(cells, groups, count),
        areas=areas,
        velocities=velocities.transpose(0, 2, 1).copy(),
    )


def _rims(cells: Cells) -> Singles:
    """How many of each cell's pixels lie on the frame's edge."""
    labels = cells.labels
    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    return np.bincount(rim, minlength=len(cells.sizes)).astype(np.float32)


def _histograms(cells: Group, groups: Unsigned, count: int) -> Singles:
    """Each cell's size is shared among the eight bins around its colour."""
    places = [
        np.interp(channel, centres, np.linspace(0, len(centres) - 1 - 1e-3, len(centres)))
        for channel, centres in zip(cells.colours.T / cells.sizes, BIN_CENTRES, strict=True)
    ]
    histograms = np.zeros((count, *map(len, BIN_CENTRES)), np.float32)
    add_to_bins(groups, np.array(places, np.float32), cells.sizes, histograms)
    return histograms.reshape(count, -1)
