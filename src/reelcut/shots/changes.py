"""Put hard cuts, dissolves and fades together, as one boundary for each change of shot."""

from array import array
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.shots.blends import Blend, Blends
from reelcut.shots.cuts import LONGEST_FLASH, LOOK_AHEAD, SHORTEST_SHOT, HardCuts
from reelcut.shots.thumbnails import Thumbnail, mismatch

# The bottom of a fade has under `FLAT` levels of texture, or under `FAINT` of what there is within
# `RAMP` frames on both sides. A frame that near to it is blank if it has under `FAINT` of the
# texture within `BLANK_REACH` frames. So the middle of a longer black stretch is a shot.
FLAT, FAINT, RAMP, BLANK_REACH = 1.0, 0.4, 8, 32
# A transition is joined to a change that is fewer frames away than this, blank ones aside.
JOIN = SHORTEST_SHOT // 2
# A step is a jump if its mismatch is over a floor, and over a share of that with the frame `LAG`
# before. In video, however fast, the difference builds up over the frames between.
JUMP_FLOOR, JUMP_SHARE, LAG = 0.5, 0.75, 6


class Change(NamedTuple):
    """A shot change at `frame`. The frames from `start` to before `stop` are in neither shot."""

    start: int
    frame: int
    stop: int
    strength: float
    gradual: bool


class ShotChanges:
    """Push at least one thumbnail, then call `finish`. It keeps 6 bytes a frame."""

    def __init__(self) -> None:
        self._textures, self._jumps, self._flashes = array("f"), array("b"), array("b")
        self._hard, self._blends = HardCuts(), Blends()
        self._recent: deque[Thumbnail] = deque(maxlen=LAG)
        self._cuts: list[Change] = []

    def push(self, thumbnail: Thumbnail) -> None:
        """Add the next frame."""
        step = self._hard.push(thumbnail)
        self._jumps.append(
            step > JUMP_FLOOR and step > JUMP_SHARE * mismatch(self._recent[0], thumbnail)
        )
        self._recent.append(thumbnail)
        self._textures.append(thumbnail.texture)
        self._blends.push(thumbnail)
        self._judge(len(self._jumps) - LOOK_AHEAD)

    def finish(self) -> tuple[list[Change], float]:
        """The shot changes in order, and the share of frames that jump without being one."""
        self._judge(len(self._jumps))
        textures, flashes = np.array(self._textures, np.float32), np.array(self._flashes, bool)
        blank = _blank(textures)
        flashes &= _most(blank & ~flashes, LONGEST_FLASH, 0) == 0  # That is the bottom of a fade.
        blends = [
            blend
            for blend in self._blends.finish()
            if not (flashes[blend.first] or flashes[blend.last])
        ]
        parts = sorted([*self._cuts, *_transitions(blends, self._cuts, textures)])
        unexplained = np.array(self._jumps, bool) & ~blank
        for part in parts:
            unexplained[part.start : part.stop + 1] = False
        return list(_joined(parts, blank)), float(unexplained.mean())

    def _judge(self, stop: int) -> None:
        for frame in range(len(self._flashes), stop):
            self._flashes.append(self._hard.in_flash(frame))
            if strength := self._hard.strength(frame):
                self._cuts.append(Change(frame, frame, frame, strength, gradual=False))


def _transitions(
    blends: list[Blend], cuts: list[Change], textures: NDArray[np.float32]
) -> Iterator[Change]:
    """The best of each set of overlapping blends. A fade's last step may be a cut, but no other."""
    is_cut, taken = np.zeros((2, len(textures)), bool)
    is_cut[[cut.frame for cut in cuts]] = True
    for blend in sorted(blends, reverse=True):
        span = taken[blend.start : blend.stop + 1]
        steps = is_cut[blend.first + 1 : blend.last + 1]
        if not (span.any() or steps[1:-1].any() or (steps[0] and steps[-1])):
            span[:] = True
            # Part of a long fade goes on at its faint end, where it must meet the next part.
            before, after = textures[[blend.first, blend.last]]
            start = blend.first + 1 if before < FAINT * after else blend.start
            stop = blend.last if after < FAINT * before else blend.stop
            yield Change(start, blend.middle, stop, blend.change, gradual=True)


def _joined(parts: list[Change], blank: NDArray[np.bool_]) -> Iterator[Change]:
    """One change for all the parts of a fade. A fade in at the start or out at the end is none."""
    pictures = np.concatenate([[0], np.cumsum(~blank)])
    changes: list[Change] = []
    for part in parts:
        while changes and _belong_together(changes[-1], part, pictures):
            part = _join(changes.pop(), part)
        changes.append(part)
    for change in changes:
        opens = blank[0] and pictures[change.start] < JOIN
        closes = blank[-1] and pictures[-1] - pictures[change.stop] < JOIN
        if not (change.gradual and (opens or closes)):
            yield change


def _belong_together(first: Change, second: Change, pictures: NDArray[np.int64]) -> bool:
    """`pictures` counts the frames before each one that are not blank."""
    between = int(pictures[second.start] - pictures[first.stop])
    if first.gradual or second.gradual:
        return between < JOIN
    return between == 0 and second.start - first.stop < SHORTEST_SHOT


def _join(first: Change, second: Change) -> Change:
    """The boundary goes to a hard cut, which is exact, or else to the middle."""
    start, stop = first.start, max(first.stop, second.stop)
    frame = next((part.frame for part in (first, second) if not part.gradual), (start + stop) // 2)
    strength = max(first.strength, second.strength)
    return Change(start, frame, stop, strength, first.gradual or second.gradual)


def _blank(textures: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Which frames have all but faded away."""
    banks = np.minimum(_most(textures, RAMP, 0), _most(textures, 0, RAMP))
    bottom = textures < np.maximum(FLAT, FAINT * banks)
    faint = textures < FAINT * _most(textures, BLANK_REACH, BLANK_REACH)
    return faint & (_most(bottom, RAMP, RAMP) > 0)


def _most(values: NDArray[np.float32 | np.bool_], before: int, after: int) -> NDArray[np.float32]:
    """The largest value in a window around each frame."""
    window = np.ones((1, before + 1 + after), np.uint8)
    widened = cv2.dilate(values[None].astype(np.float32), window, anchor=(before, 0))
    return np.asarray(widened[0], np.float32)
