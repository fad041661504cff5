"""Ids that count from 0 with no gaps, in order of first appearance."""

import numpy as np

from reelcut.arrays import Indices, Labels, Unsigned


def renumbered(labels: Labels | Indices) -> Labels:
    """Labels of any shape, from 0 up, renumbered in order of first appearance."""
    order = _appearances(labels)
    numbers = np.zeros(order.max() + 1, np.int32)
    numbers[order] = np.arange(len(order))
    return numbers.take(labels)


class Numbering:
    """Renumbers frames in turn. It remembers one frame, since a region has no gap in time."""

    def __init__(self) -> None:
        self._count = 0
        self.latest: dict[int, int] = {}
        """The number of each of the last frame's ids, in their order."""

    def number(self, regions: Unsigned, ids: Indices) -> Unsigned:
        """The final labels of the frame `ids[regions]`, in which each of `ids` must appear."""
        numbers = np.array([self.latest.get(old, -1) for old in ids.tolist()])
        if (numbers < 0).any():
            order = _appearances(regions)
            new = order[numbers[order] < 0]
            numbers[new] = self._count + np.arange(len(new))
            self._count += len(new)
        self.latest = dict(zip(ids.tolist(), numbers.tolist(), strict=True))
        return numbers.astype(np.uint32).take(regions)


def _appearances(labels: Labels | Indices | Unsigned) -> Indices:
    """The distinct labels in order of first appearance. Only the starts of runs are looked at."""
    flat = labels.ravel()
    starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
    runs = flat[starts]
    firsts = np.full(int(runs.max()) + 1, len(flat))
    np.minimum.at(firsts, runs, starts)
    return np.argsort(firsts)[: np.count_nonzero(firsts < len(flat))]
