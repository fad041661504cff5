"""Give the specks that merging leaves in single frames to the regions around them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Indices, Mask, Singles, Unsigned
from reelcut.regions.default.blocks import PieceFrame
from reelcut.regions.default.cells import absorb
from reelcut.regions.default.graph import Edges, chain_edges, connect
from reelcut.regions.default.sums import Border, Sums, sum_by

# A speck is a part smaller than this many cells, and than this share of its region's largest part.
SPECK_CELLS, SPECK_SHARE = 3, 0.3


def without_specks(frames: Sequence[PieceFrame], owners: Sequence[Unsigned]) -> list[Unsigned]:
    """Each cell's region in consecutive frames, with specks joined to the nearest in colour.

    A part is a region's connected area in one frame. A speck stays if the region hangs on it.
    """
    counts = [len(frame.cells.sizes) for frame in frames]
    starts, regions = np.cumsum([0, *counts], dtype=np.uint32), np.concatenate(owners)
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
    homes[parts], times[parts] = regions, np.repeat(range(len(frames)), counts)

    slices = np.unique(times << 32 | homes, return_inverse=True)[1]
    largest = sizes[_greatest(slices, sizes)][slices]
    is_speck = sizes < np.minimum(SPECK_CELLS * sizes.sum() / len(regions), SPECK_SHARE * largest)
    links = [
        frame.links.shifted(start, before)
        for frame, start, before in zip(frames[1:], starts[1:], starts, strict=False)
        if frame.links
    ]
    if links:
        is_speck &= ~_bridges(_inside(chain_edges(links).between(parts, n_parts), homes), is_speck)
    groups = absorb(colours, _ways_out(borders.between(parts, n_parts), is_speck), is_speck)
    hosts = _greatest(groups, np.where(is_speck, sizes, np.inf))
    return np.split(homes[hosts][groups].take(parts), starts[1:-1])


def _bridges(links: Edges[Sums], is_speck: Mask) -> Mask:
    """The specks in chains that link parts which no other path links."""
    firsts, seconds, _ = links
    alike = is_speck[firsts] == is_speck[seconds]
    clumps = connect(len(is_speck), firsts[alike], seconds[alike])
    degrees = np.bincount(
        np.concatenate(links.between(clumps, len(clumps))[:2]), minlength=len(clumps)
    )
    return np.asarray(degrees[clumps] > 1)


def _ways_out(borders: Edges[Border], is_speck: Mask) -> Edges[Border]:
    """Drop the borders between specks that can both join something larger."""
    firsts, seconds, _ = borders
    leads_out = is_speck[firsts] != is_speck[seconds]
    shut_in = is_speck.copy()
    shut_in[firsts[leads_out]] = shut_in[seconds[leads_out]] = False
    return borders.select(np.flatnonzero(leads_out | shut_in[firsts] | shut_in[seconds]))


def _inside(edges: Edges[Sums], regions: Unsigned) -> Edges[Sums]:
    return edges.select(np.flatnonzero(regions.take(edges.firsts) == regions.take(edges.seconds)))


def _greatest(groups: NDArray[np.integer], values: Singles) -> Indices:
    """The item with the greatest value in each group, for groups from 0 with no gaps."""
    return np.lexsort((values, groups))[np.cumsum(np.bincount(groups)) - 1]
