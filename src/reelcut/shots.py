"""The streaming hard-cut test that events and regions share."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import cv2
import numpy as np

from reelcut.sources.frames import Image

Item = TypeVar("Item")

THUMBNAIL_SIZE = (48, 64)
LOOK_AHEAD = 6


class HardCuts:
    """Feed it thumbnails in order. It judges each one `LOOK_AHEAD` frames later."""

    def __init__(self) -> None:
        self._frames: dict[int, Image] = {}
        self._count = 0

    def push(self, thumbnail: Image) -> None:
        self._frames[self._count] = cv2.blur(thumbnail, (3, 3))
        self._frames.pop(self._count - 4 * LOOK_AHEAD, None)
        self._count += 1

    def _across(self, t: int, reach: int = 3) -> float:
        return min(
            (
                cv2.norm(self._frames[a], self._frames[b], cv2.NORM_L1) / self._frames[a].size
                for a in range(max(0, t - reach), min(t, self._count))
                for b in range(t, min(self._count, t + reach))
            ),
            default=0.0,
        )

    def strength(self, t: int) -> float:
        if self._across(t, 1) < 8 or (change := self._across(t)) < 8:
            return 0.0
        usual = max(self._across(t + step) for step in (-3, -2, -1, 1, 2, 3))
        return float(np.log1p(change)) if change > 1.8 * usual else 0.0


def mark_cuts(
    items: Iterable[Item], thumbnail: Callable[[Item], Image]
) -> Iterator[tuple[Item, bool]]:
    """Pair each item with whether it is the first frame after a hard cut."""
    cuts, waiting = HardCuts(), deque[tuple[int, Item]]()
    for index, item in enumerate(items):
        cuts.push(thumbnail(item))
        waiting.append((index, item))
        if len(waiting) > LOOK_AHEAD:
            index, item = waiting.popleft()
            yield item, cuts.strength(index) > 0
    for index, item in waiting:
        yield item, cuts.strength(index) > 0
