"""Coarser counts from a result, by merging its regions as if they were pieces."""

import numpy as np

from reelcut.arrays import Indices, Labels
from reelcut.regions.default.blocks import Block
from reelcut.regions.default.graph import greatest
from reelcut.regions.default.settings import Settings
from reelcut.regions.default.sums import sum_by
from reelcut.regions.default.windows import label_blocks


class BlockHierarchy:
    """The blocks of a clip, with one piece for each id in them. A piece takes about 1 kB."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._blocks: list[Block] = []
        self._ids: list[Indices] = []
        self._groups = np.empty(0, np.uint32)  # Where the last block's pieces went.

    def add(self, block: Block, ids: Indices | Labels) -> None:
        """Take the next block, with each piece's id in the result."""
        present, places = np.unique(ids.astype(np.int64), return_inverse=True)
        groups, seam, sources = places.astype(np.uint32), block.seam, np.full(len(present), -1)
        if seam:
            seam = seam.renamed(groups, self._groups).distinct()
            _, now, before = np.intersect1d(present, self._ids[-1], return_indices=True)
            sources[now] = before
        self._blocks.append(Block(block.graph.grouped(groups), seam, sources))
        self._ids.append(present)
        self._groups = groups

    def owners(self, n_regions: int) -> Indices:
        """Each id's region at this count, in O(pieces) time."""
        settled = label_blocks(iter(self._blocks), n_regions, 1.0, self._settings)
        found = np.concatenate([ids[block] for owners, ids in settled for block in owners])
        # Where two settled regions merge, an id changes hands. It goes where most of it went.
        bound = int(found.max()) + 1
        pairs, places = np.unique(np.concatenate(self._ids) * bound + found, return_inverse=True)
        sizes = np.concatenate([block.graph.nodes.sizes for block in self._blocks])
        fine, coarse = np.divmod(pairs, bound)
        return np.asarray(
            coarse[greatest(fine, sum_by(places.astype(np.uint32), sizes, len(pairs)))]
        )

    def merged(self, owners: Labels) -> BlockHierarchy:
        """With id `i` renamed `owners[i]`."""
        merged = BlockHierarchy(self._settings)
        for block, ids in zip(self._blocks, self._ids, strict=True):
            merged.add(block, owners[ids])
        return merged
