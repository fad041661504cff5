"""Precision, recall and F-measure of event boundaries."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from reelcut.errors import ReelcutError

DEFAULT_TOLERANCE = 5  # Frames, as in Dimiccoli and Wendt (2019).

Boundaries = Iterable[int | np.integer]


@dataclass(frozen=True)
class BoundaryScores:
    """Fractions from 0 to 1; higher is better."""

    precision: float
    recall: float
    f_measure: float


def boundary_scores(
    found: Boundaries, truth: Boundaries, tolerance: float = DEFAULT_TOLERANCE
) -> BoundaryScores:
    """Score the largest one-to-one matching of boundaries at most `tolerance` frames apart.

    Boundaries are frame numbers in any order, and a repeated one counts each time. With nothing
    found the precision is 1, and with nothing to find the recall is 1. O(n log n).
    """
    if not (isinstance(tolerance, Real) and tolerance >= 0):
        raise ReelcutError(f"tolerance must be a number of frames, 0 or more, not {tolerance!r}")
    ours = sorted_frames(found, "the found boundaries")
    theirs = sorted_frames(truth, "the true boundaries")
    matches = _count_matches(ours, theirs, tolerance)
    return BoundaryScores(
        precision=matches / len(ours) if ours else 1.0,
        recall=matches / len(theirs) if theirs else 1.0,
        f_measure=2 * matches / (len(ours) + len(theirs)) if ours or theirs else 1.0,
    )


def sorted_frames(boundaries: Boundaries, name: str) -> list[int]:
    """Check that `boundaries` are frame numbers, and sort them."""
    problem = f"{name} must be a flat list of whole frame numbers, 0 or more"
    try:
        frames = np.asarray(boundaries if isinstance(boundaries, np.ndarray) else list(boundaries))
    except (TypeError, ValueError) as error:
        raise ReelcutError(f"{problem}, such as [30, 76]") from error
    if frames.ndim != 1 or frames.dtype.kind not in "iuf":
        raise ReelcutError(f"{problem}, not {frames.dtype} of shape {frames.shape}")
    wrong = ~np.isfinite(frames) | (frames < 0) | (frames != np.round(frames))
    if wrong.any():
        raise ReelcutError(f"{problem}, but one is {frames[wrong][0]}")
    return [int(frame) for frame in np.sort(frames).tolist()]


def _count_matches(ours: list[int], theirs: list[int], tolerance: float) -> int:
    """Give each true boundary the earliest free one in reach, which on a line is optimal."""
    matches = free = 0
    for frame in theirs:
        while free < len(ours) and ours[free] < frame - tolerance:
            free += 1
        if free < len(ours) and ours[free] <= frame + tolerance:
            matches += 1
            free += 1
    return matches
