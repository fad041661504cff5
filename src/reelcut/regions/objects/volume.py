"""The cells of a window of frames as one graph, and the ways to pool values over it."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Singles, Unsigned
from reelcut.regions.default.sums import sum_by
from reelcut.regions.objects.cues import Clue
from reelcut.regions.objects.settings import Settings
from reelcut_kernels.regions.objects import spreading

# Bins are hashed, by Knuth's multiplier, into some twenty times as many as a window fills.
N_BINS, GOLDEN = 1 << 18, 2654435761
# Sweeps of the total variation, which spread a value over about as many cells.
SWEEPS = 10


class Volume:
    """Consecutive frames of one shot. Values have a row for each cell, frame after frame."""

    def __init__(self, clues: Sequence[Clue], settings: Settings) -> None:
        cells = [clue.frame.cells for clue in clues]
        counts = [len(part.sizes) for part in cells]
        self._starts = np.cumsum([0, *counts], dtype=np.uint32)
        self.sizes = np.concatenate([part.sizes for part in cells])
        self._settings = settings

        borders = [c.bonds.shifted(s, s) for c, s in zip(clues, self._starts, strict=False)]
        links = [
            clue.links.shifted(start, earlier)
            for clue, start, earlier in zip(clues[1:], self._starts[1:], self._starts, strict=False)
            if clue.links
        ]
        self._firsts = np.concatenate([part.firsts for part in borders + links])
        self._seconds = np.concatenate([part.seconds for part in borders + links])
        in_space = [settings.space_bond * part.sums.strength for part in borders]
        in_time = [settings.time_bond * part.sums.strength for part in links]
        self._bonds = np.concatenate(in_space + in_time)

        linked = slice(sum(map(len, in_space)), None)
        later, earlier, bonds = self._firsts[linked], self._seconds[linked], self._bonds[linked]
        self._passes = [
            self._pass(later, earlier, bonds),
            self._pass(earlier[::-1].copy(), later[::-1].copy(), bonds[::-1]),
        ]

    def along_paths(self, rows: Singles) -> Singles:
        """The mean of `rows` (cells, k) along the flow, before and after each cell. O(links)."""
        rows = np.column_stack([rows, np.ones(len(rows), np.float32)])
        sums = -rows
        for edges in self._passes:
            carried = rows.copy()
            spreading.carry(*edges, carried)
            sums += carried
        return np.asarray(sums[:, :-1] / sums[:, -1:])

    def by_frame(self, values: Singles) -> list[Singles]:
        """Each frame's rows."""
        return np.split(values, self._starts[1:-1])

    def flattened(self, values: Singles) -> Singles:
        """`values` made constant in patches, whose borders lie where colour or motion jumps."""
        values = values.astype(np.float32)
        spreading.flatten(self._firsts, self._seconds, self._bonds, 1 / self.sizes, SWEEPS, values)
        return values

    def _pass(
        self, targets: Unsigned, origins: Unsigned, bonds: Singles
    ) -> tuple[Unsigned, Unsigned, Singles]:
        """Each cell takes in its origins by their bonds, and little if none is like it."""
        settings = self._settings
        totals = sum_by(targets, bonds, len(self.sizes))
        totals += settings.time_bond * settings.weakest_bond * self.sizes
        return targets, origins, settings.memory * bonds / totals.take(targets)


class Bins:
    """Groups cells that are close in a few measures, wherever and whenever they are."""

    def __init__(self, rows: Singles, sizes: Singles) -> None:
        """The bins are unit cubes, in two grids half a unit apart that hide each other's walls."""
        self._sizes, self._grids = sizes, []
        for offset in 0.25, 0.75:
            keys = np.zeros(len(rows), np.int32)
            for column in rows.T:
                keys = keys * np.int32(8191) + np.floor(column + offset).astype(np.int32)
            grid = keys.view(np.uint32) * np.uint32(GOLDEN) // np.uint32(2**32 // N_BINS)
            self._grids.append((grid, sum_by(grid, sizes, N_BINS).take(grid)))

    def means(self, values: Singles) -> Singles:
        """Over the pixels in each cell's bins. O(cells)."""
        sums = values * self._sizes
        one, other = (sum_by(grid, sums, N_BINS).take(grid) / sizes for grid, sizes in self._grids)
        return np.asarray((one + other) / 2, np.float32)
