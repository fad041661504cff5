"""Merge the cells of a few frames at a time into pieces, which are all that a window looks at."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Indices, Singles, Unsigned
from reelcut.regions.default import stillness
from reelcut.regions.default.cell_graph import cell_graph, cell_starts, seam_between
from reelcut.regions.default.cells import Cells, mean_colours
from reelcut.regions.default.costs import cell_costs, region_costs
from reelcut.regions.default.describe import describe
from reelcut.regions.default.frames import CellFrame, Picture
from reelcut.regions.default.graph import Edges, Graph, merge
from reelcut.regions.default.settings import Settings
from reelcut.regions.default.sums import Contact, Overlap, Region

BLOCK_FRAMES = 10
# A count of regions a frame is met within this factor. Meeting it exactly takes many small rounds.
COUNT_SLACK = 1.03


class PieceFrame(NamedTuple):
    """A frame that waits for its window."""

    picture: Picture
    cells: Cells
    """Its labels are in the narrowest type that holds them."""
    colours: Singles
    """Each cell's mean RGB."""
    motion: Singles
    """(cells, 4): the flow, then the velocity."""
    links: Edges[Overlap] | None
    pieces: Unsigned
    """Each cell's piece."""


class Block(NamedTuple):
    """The pieces of consecutive frames of one shot."""

    graph: Graph[Region]
    seam: Edges[Contact] | None
    """From its pieces to those of the block before. None where a shot starts."""
    sources: Indices
    """For each piece, the one of the block before whose region it must stay in, or -1."""

    @property
    def n_frames(self) -> int:
        return int(self.graph.nodes.areas.shape[1])


def blocks_of(
    frames: Iterable[CellFrame], n_regions: int | None, settings: Settings
) -> Iterator[tuple[Block, list[PieceFrame]]]:
    """Gather frames into blocks, ending one early at a cut."""
    earlier = None
    for batch in _batches(frames):
        block, waiting = _block(batch, earlier, n_regions or 0, settings)
        earlier = waiting[-1]
        batch.clear()  # Or its pictures would stay in memory until the next one is full.
        yield block, waiting


def merges_until(areas: Singles, count: int) -> int:
    """About how many merges would leave `count` of these (nodes, frames) in the average frame."""
    alive = int(np.count_nonzero(areas)) / areas.shape[1]
    return math.ceil(len(areas) * (1 - count / alive)) if alive > count * COUNT_SLACK else 0


def _batches(frames: Iterable[CellFrame]) -> Iterator[list[CellFrame]]:
    batch: list[CellFrame] = []
    for frame in frames:
        if batch and frame.links is None:
            yield batch
            batch = []
        batch.append(frame)
        if len(batch) == BLOCK_FRAMES:
            yield batch
            batch = []
    if batch:
        yield batch


def _block(
    frames: Sequence[CellFrame], earlier: PieceFrame | None, count: int, settings: Settings
) -> tuple[Block, list[PieceFrame]]:
    first, seam, kept = frames[0], None, None
    if earlier and first.links:
        across = first.links, first.cells, earlier.cells, settings
        seam = seam_between(*across).renamed(seconds=earlier.pieces)
        kept = stillness.unchanged_links(*across).renamed(seconds=earlier.pieces)
    graph, pieces = pieces_of(
        frames, stillness.still_groups(frames, kept, settings), count, settings
    )
    if seam and kept:
        seam, kept = seam.renamed(firsts=pieces).distinct(), kept.renamed(firsts=pieces).distinct()
    parts = np.split(pieces, cell_starts([frame.cells for frame in frames])[1:-1])
    waiting = list(map(_piece_frame, frames, parts, strict=True))
    return Block(graph, seam, stillness.continued(kept, graph.nodes.areas[:, 0], settings)), waiting


def _piece_frame(frame: CellFrame, pieces: Unsigned) -> PieceFrame:
    picture, image, cells, motion, links = frame
    both = np.hstack([motion.flow, motion.velocity])
    narrow = cells._replace(labels=cells.labels.astype(np.min_scalar_type(len(cells.sizes))))
    return PieceFrame(picture, narrow, mean_colours(image, cells), both, links, pieces)


def pieces_of(
    frames: Sequence[CellFrame], still: Unsigned | None, count: int, settings: Settings
) -> tuple[Graph[Region], Unsigned]:
    """Merge cells to groups by the cheap cost, and on to pieces by the full one.

    Cells with one number in `still` stay together.
    """
    coarse, velocities = cell_graph(frames, settings)
    if still is not None:
        coarse = coarse.grouped(still)
    n_groups = max(settings.groups, settings.groups_per_region * count)
    n_alive = count + min(count, settings.spare_pieces)
    coarse, groups = merge(
        coarse,
        partial(cell_costs, settings=settings),
        lambda g: g.n_nodes - n_groups,
        pace=settings.cell_pace,
    )
    groups = groups if still is None else groups.take(still)
    errors = np.concatenate([frame.motion.error for frame in frames])
    nodes = describe([frame.cells for frame in frames], velocities, errors, groups)
    graph, pieces = merge(
        Graph(nodes, coarse.edges),
        partial(region_costs, settings=settings),
        lambda g: min(g.n_nodes - settings.pieces, merges_until(g.nodes.areas, n_alive)),
        pace=settings.pace,
    )
    return graph, pieces.take(groups)
