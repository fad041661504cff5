"""Eigenvectors of a large graph from those of a coarser one.

The leading eigenvectors hardly vary among strongly linked neighbours. So they are found among the
vectors that are constant on small groups of them, at a twentieth of the cost. A short filter then
takes out the steps between the groups, and the graph itself ranks and rotates what is left.
"""

import numpy as np

from reelcut import progress
from reelcut.arrays import Singles
from reelcut.regions.paper.eigen import (
    Ritz,
    apply_filter,
    leading_eigenvectors,
    new_vectors,
    rayleigh_ritz,
)
from reelcut.regions.paper.pixel_graph import Normalised
from reelcut.regions.paper.scratch import Scratch
from reelcut.regions.paper.vectors import Vectors, beside
from reelcut_kernels.regions.paper.aggregates import aggregate, sum_links
from reelcut_kernels.regions.paper.products import Stored, add_stored_product

# A pixel on a plain surface is linked to this many seeds, so a group is small beside the radius.
SEEDS_IN_REACH = 9
# With fewer pixels, or fewer links to each, the coarse graph would save too little.
LEAST_PIXELS, LEAST_LINKS = 20_000, 5 * SEEDS_IN_REACH
# After this filter the distances of the eigenvalues from 1 are about 1% too large.
DEGREE, CUT = 4, 0.7
_SLACK = 2.5  # The coarse vectors are only a start, so their residuals may be this much larger.
_NEGLIGIBLE = 1e-7  # A sum of links that float32 cannot add to the least degree.


def is_worthwhile(n_pixels: int, n_links: float, rank: int) -> bool:
    """Whether a graph with this many pixels, and links to each, starts from a coarser one."""
    return n_pixels >= max(LEAST_PIXELS, rank * n_links) and n_links >= LEAST_LINKS


class Coarse:
    """Pᵀ M P, where P's orthonormal columns are the roots of the degrees on each group."""

    def __init__(
        self, fine: Normalised, n_links: float, scratch: Scratch, rng: np.random.Generator
    ) -> None:
        self._scratch, self.sizes, n_frames = scratch, list[int](), len(fine.sizes)
        for frame, size in enumerate(fine.sizes):
            degrees, groups = fine.scale(frame) ** -2, np.zeros(size, np.uint32)
            needs = degrees * np.float32(SEEDS_IN_REACH / n_links)
            block = fine.block(frame, frame)
            self.sizes.append(aggregate(block, fine.pitch, rng.permutation(size), needs, groups))
            scale = np.asarray(np.bincount(groups, degrees) ** -0.5, np.float32)
            scratch["groups", frame] = groups, scale, scale[groups] * np.sqrt(degrees)
        for frame in range(n_frames):
            groups, scale, _ = scratch["groups", frame]
            members = np.argsort(groups, kind="stable")
            bounds = np.searchsorted(groups[members], np.arange(len(scale) + 1))
            for other in beside(frame, n_frames):
                columns, column_scale, _ = scratch["groups", other]
                sums = sum_links(fine.block(frame, other), members, bounds, columns, _NEGLIGIBLE)
                starts, links, weights = sums
                weights *= scale.repeat(np.diff(starts)) * column_scale[links]
                scratch["coarse", frame, other] = Stored(starts, links, weights)

    def add_product(self, frame: int, other: int, gain: float, x: Singles, out: Singles) -> None:
        add_stored_product(self._scratch["coarse", frame, other], np.float32(gain), x, out)

    def spread(self, frame: int, rows: Singles) -> Singles:
        """P times a frame's rows."""
        groups, _, shares = self._scratch["groups", frame]
        spread: Singles = rows.take(groups, axis=0)
        spread *= shares[:, None]
        return spread


def from_coarse(
    fine: Normalised, n_links: float, rank: int, scratch: Scratch, rng: np.random.Generator
) -> tuple[Vectors, Ritz]:
    """As `leading_eigenvectors`, with `DEGREE` + 1 products on the graph itself."""
    progress.begin("coarse eigenvectors")
    coarse = Coarse(fine, n_links, scratch, rng)
    rough, ritz = leading_eigenvectors(coarse, rank, scratch, rng, _SLACK)
    progress.begin("eigenvectors")
    vectors = new_vectors(scratch, fine, rough.width, DEGREE)
    for frame, rows in enumerate(rough.times(ritz.rotation)):
        vectors[frame] = coarse.spread(frame, rows)
    apply_filter(fine, vectors, CUT, DEGREE, 0.7)
    return vectors, rayleigh_ritz(fine, vectors, 0.3)
