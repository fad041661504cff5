"""The streaming hard-cut test that events and regions share."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from reelcut.arrays import Image
from reelcut.shots.thumbnails import THUMBNAIL_SIZE, Thumbnail, mismatch

__all__ = [
    "LONGEST_FLASH",
    "LOOK_AHEAD",
    "SHORTEST_SHOT",
    "THUMBNAIL_SIZE",
    "HardCuts",
    "mark_cuts",
]

Item = TypeVar("Item")

SHORTEST_SHOT = 8
"""Cuts this many frames apart are judged independently."""
LONGEST_FLASH = 5
"""A fifth of a second. A picture that returns after more frames was cut away from."""
LOOK_AHEAD = SHORTEST_SHOT - 1 + LONGEST_FLASH

# A cut's mismatch exceeds a floor plus a multiple of the largest one nearby.
FLOOR, MARGIN = 0.2, 1.25
# One that is clear by this floor and multiple, within this reach, may have another cut beside it.
CLEAR_FLOOR, CLEAR_MARGIN, CLEAR_REACH = 1.0, 2.0, 4
# The steps compared on each side. Repeated frames, whose mismatch is under `REPEAT`, do not count.
NEIGHBOURS, REPEAT = 3, 0.06
# A jump was a flash if a frame soon after it has under this share of its mismatch, and is nearer
# than unrelated pictures are.
RETURN, UNRELATED = 0.5, 2.0


class HardCuts:
    """Push thumbnails in order. Ask about a frame `LOOK_AHEAD` frames later, or at the end.

    A step is a frame's mismatch with the one before, and a cut is a step that stands out.
    """

    def __init__(self) -> None:
        self._count = 0
        self._frames: deque[Thumbnail] = deque(maxlen=LONGEST_FLASH + 1)
        self._steps: dict[int, float] = {}
        # For each recent sudden step, the mismatch under which a later frame would undo it.
        self._jumps: dict[int, float] = {}
        self._flashes: deque[int] = deque(maxlen=LOOK_AHEAD * LONGEST_FLASH)

    def push(self, thumbnail: Thumbnail) -> float:
        """Add the next frame, and return its mismatch with the one before."""
        frame = self._count
        step = mismatch(self._frames[-1], thumbnail) if frame else 0.0
        self._steps[frame] = step
        self._skip_flashes(frame, thumbnail)
        if self._steps[frame] > FLOOR + self._steps.get(frame - 1, 0.0):
            self._jumps[frame] = min(RETURN * step, UNRELATED)
        self._jumps.pop(frame - LONGEST_FLASH, None)
        self._steps.pop(frame - LOOK_AHEAD - SHORTEST_SHOT, None)
        self._frames.append(thumbnail)
        self._count += 1
        return step

    def strength(self, frame: int) -> float:
        """The mismatch across the cut just before `frame`, or 0 if there is none."""
        step = self._steps[frame]
        if step < FLOOR:
            return 0.0
        before, after = (
            [self._steps.get(frame + side * away, 0.0) for away in range(1, SHORTEST_SHOT)]
            for side in (-1, 1)
        )
        usual = [0.0]
        for side in before, after:
            usual += [other for other in side if other > REPEAT][:NEIGHBOURS]
        second_largest = sorted(before[:CLEAR_REACH] + after[:CLEAR_REACH])[-2]
        clear = step > CLEAR_FLOOR + CLEAR_MARGIN * second_largest and before[0] < step >= after[0]
        return step if clear or step > FLOOR + MARGIN * max(usual) else 0.0

    def in_flash(self, frame: int) -> bool:
        """Whether `frame` is part of a brief interruption."""
        return frame in self._flashes

    def _skip_flashes(self, frame: int, thumbnail: Thumbnail) -> None:
        """If this frame is back near the one before a recent jump, make one step of the two."""
        for jump, nearest in self._jumps.items():
            gap = frame - jump + 1
            across = mismatch(self._frames[-gap], thumbnail)
            if across < nearest:
                self._jumps = {other: to for other, to in self._jumps.items() if other < jump}
                self._jumps[jump] = across
                self._flashes.extend(range(jump, frame))
                self._steps.update(dict.fromkeys(range(jump, frame + 1), 0.0))
                self._steps[jump] = across / math.sqrt(gap)  # Motion adds up over the gap.
                return


def mark_cuts(
    items: Iterable[Item], thumbnail: Callable[[Item], Image]
) -> Iterator[tuple[Item, bool]]:
    """Pair each item with whether it is the first frame after a hard cut.

    `thumbnail` gives an item's picture at `THUMBNAIL_SIZE`. Up to `LOOK_AHEAD` items are held back.
    """
    cuts, waiting = HardCuts(), deque[tuple[int, Item]]()
    for frame, item in enumerate(items):
        cuts.push(Thumbnail(thumbnail(item)))
        waiting.append((frame, item))
        if len(waiting) > LOOK_AHEAD:
            frame, item = waiting.popleft()
            yield item, cuts.strength(frame) > 0
    for frame, item in waiting:
        yield item, cuts.strength(frame) > 0
