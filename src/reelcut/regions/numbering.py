"""Ids that count from 0 with no gaps, in order of first appearance."""

import numpy as np

from reelcut.arrays import Indices, Labels, Unsigned
from reelcut_kernels.regions.passes import renumber


def renumbered(labels: Labels | Indices) -> Labels:
    """Labels of any shape, from 0 up, renumbered in order of first appearance."""
    numbered = labels.astype(np.uint32, order="C")
    renumber(numbered.ravel(), np.full(labels.max() + 1, -1, np.int32), 0)
    return numbered.view(np.int32)


class Numbering:
    """Renumbers frames in turn. It remembers one frame, since a region has no gap in time."""

    def __init__(self) -> None:
        self._count = 0
        self._latest: dict[int, int] = {}

    def number(self, regions: Unsigned, ids: Indices) -> Labels:
        """Turn `regions`, which index all of `ids`, into final labels. Returns each id's."""
        numbers = np.array([self._latest.get(old, -1) for old in ids.tolist()], np.int32)
        self._count = renumber(regions.ravel(), numbers, self._count)
        self._latest = dict(zip(ids.tolist(), numbers.tolist(), strict=True))
        return numbers
