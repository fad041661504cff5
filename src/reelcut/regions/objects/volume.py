"""The cells of a window of frames as one graph, and the ways to pool values over it."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Mask, Singles
from reelcut.regions.default.cell_graph import cell_starts
from reelcut.regions.default.graph import Edges
from reelcut.regions.default.sums import Overlap
from reelcut.regions.objects.cues import Clue, shortest_paths
from reelcut.regions.objects.groups import Bins
from reelcut.regions.objects.settings import Settings
from reelcut_kernels.regions.objects import spreading

# Sweeps of the total variation, which spread a value over about as many cells.
SWEEPS = 6
# In colour units: twice the whole range of lightness.
HIGHEST_WALL = 200


class Volume:
    """Consecutive frames of one shot. Values have a row for each cell, frame after frame."""

    def __init__(self, clues: Sequence[Clue], settings: Settings) -> None:
        self.clues, self._settings = clues, settings
        cells = [clue.frame.cells for clue in clues]
        self.sizes = np.concatenate([part.sizes for part in cells])
        self._counts = [len(part.sizes) for part in cells]
        self._starts = cell_starts(cells).tolist()

        borders = [c.bonds.shifted(s, s) for c, s in zip(clues, self._starts, strict=False)]
        links = [
            clue.links.shifted(start, earlier)
            for clue, start, earlier in zip(clues[1:], self._starts[1:], self._starts, strict=False)
            if clue.links
        ]
        self._firsts = np.concatenate([part.firsts for part in borders + links])
        self._seconds = np.concatenate([part.seconds for part in borders + links])
        self._bonds = np.concatenate([part.sums.strength for part in borders + links])
        n_borders = sum(len(part.firsts) for part in borders)
        lengths = Overlap(np.concatenate([part.borders.sums.length for part in cells]))
        self.borders = Edges(self._firsts[:n_borders], self._seconds[:n_borders], lengths)
        self._links = self._firsts[n_borders:], self._seconds[n_borders:]
        self._shares = np.empty((2, len(self._bonds) - n_borders), np.float32)
        rest, memory = settings.weakest_bond * self.sizes, np.float32(settings.memory)
        spreading.share_out(*self._links, self._bonds[n_borders:], rest, memory, self._shares)
        self._path_lengths = self._path_sums(np.ones_like(self.sizes))
        self._bonds[:n_borders] *= settings.space_bond
        self._bonds[n_borders:] *= settings.time_bond

        rows = np.empty((len(self.sizes), 4), np.float32)
        rows[:, :3] = np.concatenate([part.colours for part in cells]) / settings.look_colour
        textures = np.concatenate([clue.frame.motion.texture for clue in clues]) / self.sizes
        rows[:, 3] = np.log(textures + 0.1) / settings.look_texture
        self.looks = Bins(rows, self.sizes)
        """Cells of like colour and texture, wherever and whenever they are."""

    def by_frame(self, values: Singles) -> list[Singles]:
        """Each frame's rows."""
        return np.split(values, self._starts[1:-1])

    def for_cells(self, values: Sequence[float] | np.ndarray) -> Singles:
        """A value for each frame, given to its cells."""
        return np.repeat(np.asarray(values, np.float32), self._counts)

    def along_paths(self, values: Singles) -> Singles:
        """The mean along the flow, before and after each cell. O(links)."""
        return self._path_sums(values) / self._path_lengths

    def walls(self, seeds: Mask) -> Singles:
        """The log of the jumps in colour and velocity that part each cell from `seeds`."""
        settings = self._settings
        starts = self.by_frame(np.float32(HIGHEST_WALL) * ~seeds)
        heights = [
            shortest_paths(clue.bonds, clue.steps + settings.wall_shear * clue.shear, start)[0]
            for clue, start in zip(self.clues, starts, strict=True)
        ]
        return np.asarray(np.log(1 + np.concatenate(heights) / settings.plain_step))

    def flattened(self, values: Singles) -> Singles:
        """`values` made constant in patches, whose borders lie where colour or motion jumps."""
        values = values.astype(np.float32)
        spreading.flatten(self._firsts, self._seconds, self._bonds, 1 / self.sizes, SWEEPS, values)
        return values

    def _path_sums(self, values: Singles) -> Singles:
        past, future = values.copy(), values.copy()
        spreading.carry(*self._links, self._shares, past, future)
        return past + future - values
