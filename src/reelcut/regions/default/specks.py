"""Give the specks that merging leaves in single frames to the regions around them."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Mask, Unsigned
from reelcut.regions.default.blocks import PieceFrame
from reelcut.regions.default.cell_graph import cell_starts
from reelcut.regions.default.cells import absorb
from reelcut.regions.default.graph import Edges, chain_edges, connect, greatest
from reelcut.regions.default.settings import Settings
from reelcut.regions.default.sums import Border, Fields, sum_by


def without_specks(
    frames: Sequence[PieceFrame], owners: Sequence[Unsigned], settings: Settings
) -> list[Unsigned]:
    """Each cell's region in consecutive frames, with specks joined to the nearest in colour.

    `owners` gives each frame's pieces their regions. A part is a region's connected area
    in one frame. A speck stays if the region hangs on it.
    """
    starts = cell_starts([frame.cells for frame in frames])
    regions = np.concatenate([own.take(f.pieces) for f, own in zip(frames, owners, strict=True)])
    borders = chain_edges(
        [f.cells.borders.shifted(s, s) for f, s in zip(frames, starts, strict=False)]
    )
    parts = connect(len(regions), *_inside(borders, regions)[:2])
    n_parts = int(parts.max()) + 1
    cell_sizes = np.concatenate([frame.cells.sizes for frame in frames])
    cell_colours = np.concatenate([frame.cells.colours for frame in frames])
    sizes = sum_by(parts, cell_sizes, n_parts)
    colours = sum_by(parts, cell_colours * cell_sizes[:, None], n_parts) / sizes[:, None]
    homes, times = np.empty(n_parts, np.uint32), np.empty(n_parts, np.intp)
    homes[parts], times[parts] = regions, np.repeat(range(len(frames)), np.diff(starts))

    slices = np.unique(times << 32 | homes, return_inverse=True)[1]
    largest = sizes[greatest(slices, sizes)][slices]
    limit = settings.speck_cells * cell_sizes.mean()
    is_speck = sizes < np.minimum(limit, settings.speck_share * largest)
    links = [
        frame.links.shifted(start, before)
        for frame, start, before in zip(frames[1:], starts[1:], starts, strict=False)
        if frame.links
    ]
    if links:
        is_speck &= ~_bridges(_inside(chain_edges(links).between(parts), homes), is_speck)
    groups = absorb(colours, _ways_out(borders.between(parts), is_speck), is_speck)
    hosts = greatest(groups, np.where(is_speck, sizes, np.inf))
    return np.split(homes[hosts][groups].take(parts), starts[1:-1])


def _bridges[Sums: Fields](links: Edges[Sums], is_speck: Mask) -> Mask:
    """The specks in chains that link parts which no other path links."""
    firsts, seconds, _ = links
    alike = is_speck[firsts] == is_speck[seconds]
    clumps = connect(len(is_speck), firsts[alike], seconds[alike])
    degrees = np.bincount(np.concatenate(links.between(clumps)[:2]), minlength=len(clumps))
    return np.asarray(degrees[clumps] > 1)


def _ways_out(borders: Edges[Border], is_speck: Mask) -> Edges[Border]:
    """Drop the borders between specks that can both join something larger."""
    firsts, seconds, _ = borders
    leads_out = is_speck[firsts] != is_speck[seconds]
    shut_in = is_speck.copy()
    shut_in[firsts[leads_out]] = shut_in[seconds[leads_out]] = False
    return borders.select(np.flatnonzero(leads_out | shut_in[firsts] | shut_in[seconds]))


def _inside[Sums: Fields](edges: Edges[Sums], regions: Unsigned) -> Edges[Sums]:
    return edges.select(np.flatnonzero(np.equal(*edges.ends(regions))))
