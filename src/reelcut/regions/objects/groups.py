"""Means over sets of cells, and along their outlines."""

import numpy as np

from reelcut.arrays import Singles, Unsigned
from reelcut.regions.default.graph import Edges, look_up
from reelcut.regions.default.sums import Overlap, sum_by
from reelcut_kernels.regions.objects import spreading

# Bins are hashed into 2 ** BIN_BITS, some twenty times as many as a window fills.
BIN_BITS = 18


class Groups:
    """Sets of cells, given by each cell's number."""

    def __init__(self, numbers: Unsigned, sizes: Singles) -> None:
        self.numbers, self.count, self._sizes = numbers, int(numbers.max()) + 1, sizes
        self.areas = look_up(sum_by(numbers, sizes, self.count), numbers)
        """Of each cell's set."""

    def means(self, values: Singles) -> Singles:
        """Over the pixels of each cell's set. O(cells)."""
        sums = sum_by(self.numbers, values * self._sizes, self.count)
        return look_up(sums, self.numbers) / self.areas


class Bins:
    """Groups cells that are close in a few measures."""

    def __init__(self, rows: Singles, sizes: Singles) -> None:
        """The bins are unit cubes, in two grids half a unit apart that hide each other's walls."""
        grids = np.empty((2, len(rows)), np.uint32)
        spreading.hash_cubes(rows, BIN_BITS, grids)
        self._grids = [Groups(grid, sizes) for grid in grids]

    def means(self, values: Singles) -> Singles:
        """Over the pixels in each cell's bins. O(cells)."""
        one, other = (grid.means(values) for grid in self._grids)
        return np.asarray((one + other) / 2)


class Outlines:
    """The borders between cells of different sets. Means are given to each cell of a set."""

    def __init__(self, groups: Groups, borders: Edges[Overlap]) -> None:
        self._groups = groups
        self._which = np.flatnonzero(np.not_equal(*borders.ends(groups.numbers)))
        self._borders = borders.select(self._which)
        self._sets = self._borders.renamed(groups.numbers, groups.numbers)
        lengths = self._sets.degrees(self._sets.sums.pixels, groups.count)
        self.lengths = look_up(lengths + np.float32(1), groups.numbers)
        """Of each cell's set, with one more so that none is 0."""

    def means(self, values: Singles) -> Singles:
        """Of a value for each of all the borders."""
        own = values.take(self._which)
        return self._means(own, own)

    def lead(self, values: Singles) -> Singles:
        """From -1 to 1: how far the cells' `values` inside the outline exceed those outside."""
        steps = np.tanh(np.subtract(*self._borders.ends(values)))
        return self._means(steps, -steps)

    def _means(self, for_firsts: Singles, for_seconds: Singles) -> Singles:
        groups, (firsts, seconds, (lengths,)) = self._groups, self._sets
        sums = sum_by(firsts, lengths * for_firsts, groups.count)
        sums += sum_by(seconds, lengths * for_seconds, groups.count)
        return look_up(sums, groups.numbers) / self.lengths
