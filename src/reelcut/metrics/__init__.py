"""Score events and regions against ground truth."""

from reelcut.metrics.boundaries import BoundaryScores, boundary_scores
from reelcut.metrics.regions import RegionScores, region_scores

__all__ = ["BoundaryScores", "RegionScores", "boundary_scores", "region_scores"]
