"""Settings of the published regions method and its two baselines."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from reelcut.errors import ReelcutError, check_count

Solver = Literal["paper", "exact", "nystrom"]
SOLVERS: tuple[Solver, ...] = get_args(Solver)

# On small BMS-26 clips this extracts the most objects. More merges them into their background.
MERGE_THRESHOLD = 0.15
MAX_RADIUS = 50  # The paper uses 11 to 15, and time grows with the square.


@dataclass(frozen=True, kw_only=True)
class PaperRegions:
    """Spectral clustering of a clip's pixels (Ghafarianzadeh, Blaschko and Sibley 2014).

    Attributes:
        solver: "paper" for the paper's column method, or a baseline: "exact" or "nystrom".
        radius: Pixels up to this far apart in one frame are linked.
        sampled: The share of columns sampled, above 0 and at most 1. "exact" uses all.
        rank: How many eigenvectors. By default, as many as there are clusters.
        n_clusters: How many k-means clusters. By default `n_regions`, or 100 without one.
        merge_threshold: Without `n_regions`, adjacent clusters merge while their colour
            histograms are closer than this. 0 merges nothing, and 1.5 everything.
    """

    solver: Solver = "paper"
    radius: int = 5
    sampled: float = 0.3
    rank: int | None = None
    n_clusters: int | None = None
    merge_threshold: float = MERGE_THRESHOLD

    def __post_init__(self) -> None:
        if self.solver not in SOLVERS:
            raise ReelcutError(f"solver must be one of {', '.join(SOLVERS)}, not {self.solver!r}")
        check_count("radius", self.radius)
        if self.radius > MAX_RADIUS:
            raise ReelcutError(f"radius must be at most {MAX_RADIUS}, not {self.radius}")
        if not (isinstance(self.sampled, Real) and 0 < self.sampled <= 1):
            raise ReelcutError(
                f"sampled must be a share above 0 and at most 1, such as 0.3, not {self.sampled!r}"
            )
        for name, count in (("rank", self.rank), ("n_clusters", self.n_clusters)):
            if count is not None:
                check_count(name, count)
        if not (isinstance(self.merge_threshold, Real) and self.merge_threshold >= 0):
            raise ReelcutError(f"merge_threshold must be 0 or more, not {self.merge_threshold!r}")
