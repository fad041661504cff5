"""Give the specks that merging leaves in single frames to the regions around them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Singles, Unsigned
from reelcut.regions.default.blocks import PieceFrame
from reelcut.regions.default.cells import absorb
from reelcut.regions.default.graph import Edges, chain_edges, connect, sum_by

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
    cells = [
        np.column_stack([f.cells.sizes, f.cells.colours * f.cells.sizes[:, None]]) for f in frames
    ]
    sums = sum_by(parts, np.concatenate(cells), n_parts)
    sizes, homes, times = sums[:, 0], np.empty(n_parts, np.uint32), np.empty(n_parts, np.intp)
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
    groups = absorb(sums, _ways_out(borders.between(parts, n_parts), is_speck), is_speck)
    hosts = _greatest(groups, np.where(is_speck, sizes, np.inf))
    return np.split(homes[hosts][groups].take(parts), starts[1:-1])


def _bridges(links: Edges, is_speck: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The specks in chains that link parts which no other path links."""
    firsts, seconds, _ = links
    alike = is_speck[firsts] == is_speck[seconds]
    clumps = connect(len(is_speck), firsts[alike], seconds[alike])
    degrees = np.bincount(
        np.concatenate(links.between(clumps, len(clumps))[:2]), minlength=len(clumps)
    )
    return np.asarray(degrees[clumps] > 1)


def _ways_out(borders: Edges, is_speck: NDArray[np.bool_]) -> Edges:
    """Drop the borders between specks that can both join something larger."""
    firsts, seconds, _ = borders
    leads_out = is_speck[firsts] != is_speck[seconds]
    shut_in = is_speck.copy()
    shut_in[firsts[leads_out]] = shut_in[seconds[leads_out]] = False
    return borders.select(np.flatnonzero(leads_out | shut_in[firsts] | shut_in[seconds]))


def _inside(edges: Edges, regions: Unsigned) -> Edges:
    return edges.select(np.flatnonzero(regions.take(edges.firsts) == regions.take(edges.seconds)))


def _greatest(groups: NDArray[np.integer], values: Singles) -> NDArray[np.intp]:
    """The item with the greatest value in each group, for groups from 0 with no gaps."""
    return np.lexsort((values, groups))[np.cumsum(np.bincount(groups)) - 1]
