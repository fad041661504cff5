"""What has not changed stays together, so that a still scene keeps its labels."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Indices, Singles, Unsigned
from reelcut.regions.default.cell_graph import cell_starts, colour_changes
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.frames import CellFrame
from reelcut.regions.default.graph import Edges, chain_edges, connect, look_up
from reelcut.regions.default.settings import Settings
from reelcut.regions.default.sums import Overlap


def unchanged_links(
    links: Edges[Overlap], cells: Cells, earlier: Cells, settings: Settings
) -> Edges[Overlap]:
    """The links between cells that cover the same pixels in the same colour."""
    largest = np.maximum(look_up(cells.sizes, links.firsts), look_up(earlier.sizes, links.seconds))
    whole = links.select(np.flatnonzero(links.sums.pixels == largest))
    return whole.select(np.flatnonzero(colour_changes(whole, cells, earlier) < settings.unchanged))


def still_groups(
    frames: Sequence[CellFrame], kept: Edges[Overlap] | None, settings: Settings
) -> Unsigned:
    """Group each cell with its unchanged successor, and with its neighbours from one old piece.

    `kept` links the first frame's unchanged cells to the pieces of the block before.
    """
    starts, borders = cell_starts([frame.cells for frame in frames]), frames[0].cells.borders
    origins = -1 - np.arange(starts[1])
    if kept:
        origins[kept.firsts] = kept.seconds
    sides = Edges(borders.firsts, borders.seconds, Overlap(borders.sums.length))
    pairs = [sides.select(np.flatnonzero(origins[sides.firsts] == origins[sides.seconds]))]
    for number, (_, _, cells, _, links) in enumerate(frames[1:]):
        if links:
            still = unchanged_links(links, cells, frames[number].cells, settings)
            pairs.append(still.shifted(starts[number + 1], starts[number]))
    return connect(int(starts[-1]), *chain_edges(pairs)[:2])


def continued(kept: Edges[Overlap] | None, areas: Singles, settings: Settings) -> Indices:
    """For each piece, the earlier one that nearly all of it is an unchanged part of, or -1.

    `kept` links pieces to earlier ones, and `areas` are their sizes in the block's first frame.
    """
    sources = np.full(len(areas), -1)
    if kept:
        certain = kept.sums.pixels >= settings.still_share * areas[kept.firsts]
        sources[kept.firsts[certain]] = kept.seconds[certain]
    return sources
