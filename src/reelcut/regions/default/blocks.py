"""Merge the cells of a few frames at a time into pieces, which are all that a window looks at."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Singles, Unsigned
from reelcut.regions.default import costs
from reelcut.regions.default.cell_graph import cell_graph
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.frames import CellFrame, Picture
from reelcut.regions.default.graph import Edges, Graph, connect, merge, sum_by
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
    flow: Singles
    """(cells, 2)"""
    links: Edges | None
    pieces: Unsigned
    """Each cell's piece."""


class Block(NamedTuple):
    """Consecutive frames of one shot."""

    frames: list[PieceFrame]
    graph: Graph
    seam: Edges | None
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
    graph, groups = merge(
        cells.grouped(tracks), costs.cell_costs, lambda g: len(g.nodes) - n_groups, pace=CELL_PACE
    )
    groups, n_alive = groups.take(tracks), count + min(count, SPARE_MOST)
    graph, pieces = merge(
        Graph(_describe(frames, cells.nodes, groups, len(graph.nodes)), graph.edges),
        partial(costs.region_costs, frame_pixels=frames[0].cells.labels.size),
        lambda g: min(len(g.nodes) - PIECES, costs.merges_until(g.nodes, n_alive)),
        pace=REGION_PACE,
    )
    pieces = pieces.take(groups)
    if seam:
        bound = max(len(graph.nodes), int(earlier_pieces.max()) + 1)
        seam = seam._replace(firsts=pieces.take(seam.firsts)).distinct(bound)
    parts = np.split(
        pieces, np.cumsum([len(frame.cells.sizes) for frame in frames[:-1]]).astype(int)
    )
    waiting = [
        PieceFrame(frame.picture, frame.cells, frame.motion.flow, frame.links, part)
        for frame, part in zip(frames, parts, strict=True)
    ]
    return Block(waiting, graph, seam)


def _unchanged(cells: Graph, seam: Edges | None) -> Unsigned:
    """Group the cells that must stay together for a still scene to keep its labels.

    Those are a cell and its unchanged successor, and unchanged neighbours from one earlier piece.
    """
    edges = cells.edges
    together = edges.sums[:, costs.KEPT] > 0
    if seam:
        kept = seam.select(np.flatnonzero(seam.sums[:, costs.KEPT]))
        origins = -1 - np.arange(len(cells.nodes))
        origins[kept.firsts] = kept.seconds
        together |= origins.take(edges.firsts) == origins.take(edges.seconds)
    return connect(len(cells.nodes), edges.firsts[together], edges.seconds[together])


def _describe(frames: Sequence[CellFrame], cells: Singles, groups: Unsigned, count: int) -> Singles:
    """The sums that `region_costs` needs, for groups of cells."""
    paths, rims = np.zeros((count, len(frames), costs.PATH_SUMS), np.float32), np.zeros(count)
    moving, start = np.hstack([cells[:, :1], cells[:, costs.VELOCITY]]), 0
    for number, frame in enumerate(frames):
        labels, stop = frame.cells.labels, start + len(frame.cells.sizes)
        paths[:, number] = sum_by(groups[start:stop], moving[start:stop], count)
        rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        rims += np.bincount(groups[start:stop].take(rim), minlength=count)
        start = stop
    colours, errors = (
        cells[:, costs.COLOUR],
        np.concatenate([frame.motion.error for frame in frames]),
    )
    squares = np.einsum("nk,nk->n", colours, colours) / cells[:, 0]
    plain = sum_by(groups, np.column_stack([cells[:, :4], squares, errors * cells[:, 0]]), count)
    columns: list[NDArray[np.floating]] = [plain, rims, _histograms(cells, groups, count), paths]
    return np.hstack([np.reshape(column, (count, -1)) for column in columns], dtype=np.float32)


def _histograms(cells: Singles, groups: Unsigned, count: int) -> Singles:
    """Each cell's size is shared among the eight bins around its colour."""
    places = [
        np.interp(channel, centres, np.linspace(0, len(centres) - 1 - 1e-3, len(centres)))
        for channel, centres in zip(
            (cells[:, costs.COLOUR] / cells[:, :1]).T, BIN_CENTRES, strict=True
        )
    ]
    histograms = np.zeros((count, *costs.LEVELS), np.float32)
    add_to_bins(groups, np.array(places, np.float32), cells[:, 0].copy(), histograms)
    return histograms
