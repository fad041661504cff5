"""The steps from each picture to the next, with flashes left out."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from reelcut.arrays import Doubles, Indices, Mask
from reelcut.shots.differences import Difference, could_be_cut, difference
from reelcut.shots.pictures import Picture, Sampler
from reelcut.shots.settings import _Settings
from reelcut.shots.thumbnails import BLACK, Thumbnail

LAG = 5
"""Over this many pictures, the difference builds up in any video."""


class Steps(NamedTuple):
    """Pictures in a row, each with the step to it from the one before."""

    frames: Indices
    times: Doubles
    textures: Doubles
    mismatches: Doubles
    candidates: Mask
    """Whether the step is a cut if it stands out."""
    jumps: Mask
    """Whether it is a step of a photo stream: no nearer the last picture than an earlier one."""
    strides: Indices
    """1, and 1 more for each frame just before it that went unseen. Those hold no cut."""


class _Onset(NamedTuple):
    """A sudden step, which was a flash if a picture by `deadline` is within `mismatch` again."""

    time: float
    deadline: float
    mismatch: float


class Stepper:
    """Push frames in order. `pictures` holds all that were neither a flash nor forgotten."""

    def __init__(self, settings: _Settings) -> None:
        self.sampler, self._settings = Sampler(settings), settings
        self.pictures: list[Picture] = []
        self._steps: list[tuple[int, float, float, float, bool, bool, int]] = []
        self._onsets: dict[int, _Onset] = {}
        self._mismatch = 0.0

    @property
    def n_settled(self) -> int:
        """How many of `pictures` can no longer prove to be a flash."""
        return min(self._onsets, default=len(self.pictures))

    def push(self, thumbnail: Thumbnail | None, time: float | None) -> None:
        """Add the next frame, or None for one that goes unseen."""
        picture, settings = self.sampler.push(thumbnail, time), self._settings
        if picture is None:
            return
        if self.pictures and picture.time - self.pictures[-1].time > settings.brief:
            self._mismatch = 0.0  # After a pause, the last step says nothing of the motion.
        novelty, mismatch = self._across_flash(picture) or self._step_to(picture)
        # A step that is not the larger of two cannot stand out, unless it is clear by itself.
        rises = mismatch > min(settings.floor + self._mismatch, settings.clear)
        stride = self.sampler.stride
        candidate = (
            rises and stride == 1 and could_be_cut(self.pictures[-1], picture, novelty, settings)
        )
        jump = novelty > settings.unrelated and self._is_scattered(picture)
        self.pictures.append(picture)
        self._steps.append(
            (picture.frame, picture.time, picture.texture, mismatch, candidate, jump, stride)
        )
        self._mismatch = mismatch / math.sqrt(stride)

    def steps(self, count: int | None = None) -> Steps:
        """The steps of `pictures`, or of the first `count`, which is at least 1."""
        return Steps(*map(np.array, zip(*self._steps[:count], strict=True)))

    def forget(self, count: int) -> None:
        """Drop the first pictures. At least one settled picture must be left."""
        del self.pictures[:count], self._steps[:count]
        self._onsets = {index - count: onset for index, onset in self._onsets.items()}

    def _step_to(self, picture: Picture) -> Difference:
        if not self.pictures:
            return Difference(0.0, 0.0)
        settings, last = self._settings, self.pictures[-1]
        step = difference(last, picture, settings)
        if (
            self.sampler.stride == 1
            and step.mismatch > settings.floor + settings.margin * self._mismatch
        ):
            # Lightning and explosions burn the picture out, and may last as long as a short shot.
            glare = np.mean(picture.cells > 255 - BLACK) - np.mean(last.cells > 255 - BLACK)
            seconds = settings.brief * (2 if glare > settings.glare else 1)
            nearest = min(step.mismatch / 2, settings.clear)
            self._onsets[len(self.pictures)] = _Onset(picture.time, picture.time + seconds, nearest)
        return step

    def _across_flash(self, picture: Picture) -> Difference | None:
        """If the picture is back near the one before an onset, drop those between."""
        for index, onset in list(self._onsets.items()):
            if picture.time > onset.deadline:
                del self._onsets[index]
                continue
            before = self.pictures[index - 1]
            across = difference(before, picture, self._settings)
            if across.mismatch < onset.mismatch:
                del self.pictures[index:], self._steps[index:]
                self._onsets = {
                    other: each for other, each in self._onsets.items() if other < index
                }
                self._onsets[index] = onset._replace(mismatch=across.mismatch)
                # Motion adds up over the gap.
                share = math.sqrt((onset.time - before.time) / (picture.time - before.time))
                return Difference(share * across.novelty, share * across.mismatch)
        return None

    def _is_scattered(self, picture: Picture) -> bool:
        near, far = (
            cv2.norm(picture.thumbnail.half, other.thumbnail.half, cv2.NORM_L1)
            for other in (self.pictures[-1], self.pictures[-LAG:][0])
        )
        noise = self._settings.repeat * picture.thumbnail.half.size
        return near > max(self._settings.scatter * far, noise)
