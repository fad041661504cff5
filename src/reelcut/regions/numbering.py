"""Ids that count from 0 with no gaps, in order of first appearance."""

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Unsigned


class Numbering:
    """Renumbers frames in turn. It remembers one frame, since a region has no gap in time."""

    def __init__(self) -> None:
        self._count = 0
        self._known: dict[int, int] = {}

    def number(self, regions: Unsigned, ids: NDArray[np.int64]) -> Unsigned:
        """The final labels of the frame `ids[regions]`, in which each of `ids` must appear."""
        numbers = np.array([self._known.get(old, -1) for old in ids.tolist()])
        new = np.flatnonzero(numbers < 0)
        if len(new):
            flat = regions.ravel()
            run_starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
            firsts = np.full(len(ids), len(flat))
            np.minimum.at(firsts, flat[run_starts], run_starts)
            numbers[new[np.argsort(firsts[new])]] = self._count + np.arange(len(new))
            self._count += len(new)
        self._known = dict(zip(ids.tolist(), numbers.tolist(), strict=True))
        return numbers.astype(np.uint32).take(regions)
