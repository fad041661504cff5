"""A complete order of merges, which gives every count and every threshold."""

from typing import NamedTuple

import numpy as np

from reelcut.arrays import Doubles, Indices


class MergeOrder(NamedTuple):
    """Every merge, from the clusters down to one region."""

    pairs: Indices
    """(clusters - 1, 2): the id that is kept, and the one that joins it."""
    distances: Doubles
    wanted: int = 1
    """The count that the call asked for, or that its threshold gives."""

    def owners(self, n_regions: int) -> Indices:
        """Each cluster's region after all but the last `n_regions` - 1 merges."""
        owners = np.arange(len(self.pairs) + 1)
        for kept, gone in self.pairs[: len(owners) - n_regions][::-1]:
            owners[gone] = owners[kept]
        return owners

    def count(self, threshold: float) -> int:
        """The regions left at the first distance of `threshold`, the paper's τ, or more."""
        return 1 + int((np.maximum.accumulate(self.distances) >= threshold).sum())
