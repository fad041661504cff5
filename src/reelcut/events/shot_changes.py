"""Put hard cuts, dissolves and fades together, as one boundary for each change of shot."""

from array import array
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.events.blends import Blend, Blends
from reelcut.shots import LOOK_AHEAD, SHORTEST_SHOT, HardCuts
from reelcut.thumbnails import Thumbnail, mismatch

# A frame is blank, as at the bottom of a fade, if it has under this share of the texture found
# within `BLANK_REACH` frames, and is at most `RAMP` frames from one with under `FLAT` levels of it.
# So the middle of a black stretch of over twice that reach is not blank: it is a shot.
BLANK_SHARE, BLANK_REACH, RAMP, FLAT = 0.4, 32, 8, 1.0
# A transition is joined to a change that is fewer frames away than this, blank ones aside.
JOIN = SHORTEST_SHOT // 2
# A step is a jump if its mismatch is over a floor, and over a share of that with the frame `LAG`
# before. In video, however fast, the difference builds up over the frames between.
JUMP_FLOOR, JUMP_SHARE, LAG = 0.5, 0.75, 6
# Frames are a photo stream when this share of them are jumps that no shot change accounts for.
STREAM_SHARE = 0.2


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

    def finish(self) -> list[Change] | None:
        """The shot changes in order, or None for a photo stream, which has no shots."""
        self._judge(len(self._jumps))
        textures, flashes = np.array(self._textures, np.float32), np.array(self._flashes, bool)
        blank = textures < BLANK_SHARE * _most_nearby(textures, BLANK_REACH)
        blank &= -_most_nearby(-textures, RAMP) < FLAT
        blends = [
            blend
            for blend in self._blends.finish()
            if not (flashes[blend.first] or flashes[blend.last])
        ]
        parts = sorted([*self._cuts, *_transitions(blends, self._cuts, len(blank))])
        unexplained = np.array(self._jumps, bool) & ~blank
        for part in parts:
            unexplained[part.start : part.stop + 1] = False
        return None if unexplained.mean() > STREAM_SHARE else list(_joined(parts, blank))

    def _judge(self, stop: int) -> None:
        for frame in range(len(self._flashes), stop):
            self._flashes.append(self._hard.in_flash(frame))
            if strength := self._hard.strength(frame):
                self._cuts.append(Change(frame, frame, frame, strength, gradual=False))


def _transitions(blends: list[Blend], cuts: list[Change], n_frames: int) -> Iterator[Change]:
    """The best of each set of overlapping blends. A fade's last step may be a cut, but no other."""
    is_cut, taken = np.zeros((2, n_frames), bool)
    is_cut[[cut.frame for cut in cuts]] = True
    for blend in sorted(blends, reverse=True):
        span = taken[blend.start : blend.stop + 1]
        if not (span.any() or is_cut[blend.first + 2 : blend.last].any()):
            span[:] = True
            yield Change(blend.start, blend.middle, blend.stop, blend.change, gradual=True)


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


def _most_nearby(values: NDArray[np.float32], reach: int) -> NDArray[np.float32]:
    widest = cv2.dilate(values[None], np.ones((1, 2 * reach + 1), np.uint8))
    return np.asarray(widest[0], np.float32)
