"""The sizes that the published method would work at, and the room and time that it would need."""

import math
from dataclasses import dataclass

from reelcut.arrays import Size
from reelcut.regions.options import PaperRegions
from reelcut.regions.paper.coarse import DEGREE, is_worthwhile
from reelcut.regions.paper.eigen import FILTER_BYTES, LANES, MAX_DEGREE, block_width, filter_bytes
from reelcut.regions.paper.embedding import ROWS_AT_ONCE
from reelcut.regions.paper.histogram_merge import N_BINS
from reelcut.regions.paper.kmeans import fitted_rows
from reelcut.regions.paper.pixel_graph import disc_offsets, raster_shape
from reelcut.regions.paper.scratch import ROOM

DEFAULT_CLUSTERS = 100
OVERHEAD = 300_000_000  # Bytes for compiling, scikit-learn and the decoder.
_COARSE_SHARE = 0.3  # Of the nodes. Video gives about half as many.


@dataclass(frozen=True)
class Plan:
    """A clip's size, and the options with their open choices filled in."""

    n_frames: int
    size: Size
    n_regions: int | None
    options: PaperRegions

    @property
    def n_pixels(self) -> int:
        return self.n_frames * math.prod(self.size)

    @property
    def n_clusters(self) -> int:
        return min(
            int(self.options.n_clusters or self.n_regions or DEFAULT_CLUSTERS), self.n_pixels
        )

    @property
    def rank(self) -> int:
        return min(int(self.options.rank or self.n_clusters), self.n_pixels)

    @property
    def n_columns(self) -> int:
        """The share sampled, but never fewer columns than eigenvectors."""
        if self.options.solver == "exact":
            return self.n_pixels
        return max(round(self.options.sampled * self.n_pixels), self.rank)

    def peak_bytes(self) -> float:
        """What the run adds to the process: the clip, what scratch holds, and the largest stage."""
        pixels, columns, rank, clusters = self.n_pixels, self.n_columns, self.rank, self.n_clusters
        width, rows = block_width(columns, rank), math.ceil(columns / self.n_frames)
        filters = (
            [(DEGREE, rows), (MAX_DEGREE, rows * _COARSE_SHARE)]
            if self._starts_coarse
            else [(MAX_DEGREE, rows)]
        )
        per_column = max(filter_bytes(self.n_frames, round(n), degree) for degree, n in filters)
        window = 4 * (min(self.n_frames, 3) + 2) * rows
        stages = [
            16 * self._n_places + 100 * math.prod(self.size),  # Building the graph.
            min(per_column * width, max(FILTER_BYTES, per_column * LANES)),
            window * width + 64 * width**2,  # Rayleigh-Ritz.
            window * rank
            + fitted_rows(pixels, clusters) * (12 * rank + 4 * clusters + 150),  # k-means.
            window * rank + 4 * pixels + 12 * min(ROWS_AT_ONCE, pixels) * (rank + clusters),
            16 * pixels + clusters * (8 * N_BINS + 12 * clusters),  # Numbering and merging.
        ]
        if self.options.solver == "nystrom":
            stages.append(12 * pixels * (columns + rank) + 56 * columns**2)
        return OVERHEAD + 3 * pixels + 8 * columns + min(self._scratch_bytes, ROOM) + max(stages)

    def file_bytes(self) -> float:
        """The size of the scratch file."""
        return max(self._scratch_bytes - ROOM, 0)

    def cubic_seconds(self) -> float:
        """The time of Nyström's dense algebra on a core of 50 GFLOPS."""
        if self.options.solver != "nystrom":
            return 0
        return (30 * self.n_columns + self.n_pixels) * self.n_columns**2 / 50e9

    @property
    def _n_places(self) -> int:
        return math.prod(raster_shape(self.size, self.options.radius))

    @property
    def _starts_coarse(self) -> bool:
        n_links = len(disc_offsets(self.options.radius)) * self.n_columns / self.n_pixels
        return is_worthwhile(self.n_columns, n_links, self.rank)

    @property
    def _scratch_bytes(self) -> float:
        """The graph and the vectors, and the same for the coarse graph."""
        vectors = 4 * self.n_columns * block_width(self.n_columns, self.rank)
        coarse = self._starts_coarse * _COARSE_SHARE * (vectors + 500 * self.n_columns)
        graph = 24 * self.n_pixels + 40 * self.n_columns + 8 * self.n_frames * self._n_places
        return graph + vectors + coarse
