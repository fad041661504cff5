"""The sizes that the published method would work at, and whether they fit in memory."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from reelcut.arrays import Size
from reelcut.errors import ReelcutError
from reelcut.regions.options import PaperRegions
from reelcut.regions.paper.eigen import block_width
from reelcut.regions.paper.histogram_merge import N_BINS
from reelcut.regions.paper.kmeans import fitted_rows
from reelcut.regions.paper.pixel_graph import raster_shape

DEFAULT_CLUSTERS = 100
OVERHEAD = 300_000_000  # Bytes for compiling, scikit-learn and the decoder.
ADVISED_SHARE = 0.95  # Advice must still hold when the free memory has changed a little.
MAX_PLACES = 2**32 - 1  # The graph numbers its places in 32 bits.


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

    @property
    def merges(self) -> bool:
        return self.n_clusters != self.n_regions

    def peak_bytes(self) -> float:
        """What the run adds to the process: the clip, the graph, and the largest stage."""
        pixels, columns, rank, clusters = self.n_pixels, self.n_columns, self.rank, self.n_clusters
        places = math.prod(raster_shape(self.n_frames, *self.size, self.options.radius))
        if places > MAX_PLACES:
            return math.inf
        width = block_width(columns, rank)
        stages = [
            16 * places + 100 * math.prod(self.size),  # Building the graph.
            8 * columns * width + 64 * width**2,  # Eigenvectors.
            4 * (pixels + columns) * rank,  # Their extension.
            4 * pixels * rank + fitted_rows(pixels, clusters) * (20 * rank + 150),  # k-means.
            self.merges * clusters * (8 * N_BINS + 12 * clusters),
        ]
        if self.options.solver == "nystrom":
            stages.append(12 * pixels * (columns + rank) + 56 * columns**2)
        return OVERHEAD + 60 * pixels + 48 * columns + 16 * places + max(stages)


def check_counts(plan: Plan, name: str) -> None:
    """Refuse a count that the clip has too few pixels for."""
    counts = {
        "n_regions": plan.n_regions,
        "n_clusters": plan.options.n_clusters,
        "rank": plan.options.rank,
    }
    for option, count in counts.items():
        if count is not None and count > plan.n_pixels:
            raise ReelcutError(
                f"{option} is {count}, but {name} has only {plan.n_pixels} pixels; ask for fewer"
            )


def check_memory(plan: Plan, name: str, free: int, *, length_known: bool = True) -> None:
    """Refuse a plan that needs more than `free` bytes, and say which changes would fit."""
    needed = plan.peak_bytes()
    if needed <= free:
        return
    ways = _cheaper_options(plan, free) if length_known else []
    if count := _most(lambda n: replace(plan, n_frames=n), plan.n_frames, free):
        ways.append(f"select at most {count} frame{'s' * (count > 1)} (start and end)")
    ways.append("leave out `method`, as the default takes any length")
    height, width = plan.size
    frames = f"{plan.n_frames}{'' if length_known else ' or more'} frames of {width}x{height}"
    amount = f"about {needed / 1e9:,.1f} GB" if needed < math.inf else "hundreds of GB"
    raise ReelcutError(
        f'method "{plan.options.solver}" needs {amount} of memory for {name} ({frames}), and '
        f"{free / 1e9:,.1f} GB is free; {', or '.join(ways)}"
    )


def _cheaper_options(plan: Plan, free: int) -> list[str]:
    """The options of which any one would make the whole clip fit."""

    def changed(**options: Any) -> Plan:
        return replace(plan, options=replace(plan.options, **options))

    ways = []
    if changed(solver="paper").peak_bytes() <= free:
        ways.append('use method "paper"')
    if percent := _most(lambda n: changed(sampled=n / 100), int(100 * plan.options.sampled), free):
        ways.append(f"set sampled={percent / 100} in PaperRegions")
    if plan.options.rank or plan.options.n_clusters:
        if rank := _most(lambda n: changed(rank=n), plan.rank, free):
            ways.append(f"set rank={rank} in PaperRegions")
    elif (count := _most(lambda n: replace(plan, n_regions=n), plan.n_clusters, free)) > 1:
        ways.append(f"ask for at most {count} regions (n_regions, -n)")
    return ways


def _most(plan_for: Callable[[int], Plan], limit: int, free: int) -> int:
    """The largest number up to `limit` whose plan fits with room to spare, or 0."""
    room = free * ADVISED_SHARE
    return bisect.bisect_right(range(1, limit + 1), room, key=lambda n: plan_for(n).peak_bytes())
