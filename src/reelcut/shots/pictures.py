"""The distinct pictures of a video, so that neither its rate nor repeated frames matter."""

import cv2
import numpy as np

from reelcut.arrays import Doubles, Mask
from reelcut.shots.settings import _Settings
from reelcut.shots.thumbnails import Thumbnail, stretched
from reelcut_kernels.shots.matching import HEIGHT, WIDTH
from reelcut_kernels.shots.structure import moments_of, split_planes, structure_of

# Seconds from frame to frame: where there are no times, and the least that counts.
USUAL_STEP, LEAST_STEP = 1 / 25, 1 / 240


class Picture:
    """A frame that shows something new, and what is measured on it once.

    `cells` are its mean colours in squares of four pixels, which a little motion hardly changes.
    `structure_of` and `moments_of` say what the rest is.
    """

    def __init__(self, thumbnail: Thumbnail, frame: int, time: float, noise: float) -> None:
        self.thumbnail, self.frame, self.time, self.noise = thumbnail, frame, time, noise
        self.planes = split_planes(thumbnail.smooth)
        self.cells = stretched(thumbnail.half, (HEIGHT // 4, WIDTH // 4))
        self.structure, self.energy, self.texture = structure_of(self.planes, noise)
        self.level, self.contrast, self.detail = moments_of(self.planes, thumbnail.picture)


def is_blank(texture: float | Doubles, beside: float, settings: _Settings) -> Mask:
    """Whether a picture has all but faded away, to judge by its texture and that of one beside it.

    A logo or noise may be left.
    """
    faint, noise = settings.faint, settings.noise
    return np.asarray(texture < min(max(faint * beside, noise / 2), (1 + faint) * noise))


def aligned(*pictures: Picture) -> list[Picture]:
    """The pictures with only the bars that they all have removed, so that they line up."""
    if len({each.thumbnail.bars for each in pictures}) == 1:
        return list(pictures)
    top, left = map(min, zip(*(each.thumbnail.bars for each in pictures), strict=True))
    return [
        each
        if each.thumbnail.bars == (top, left)
        else Picture(
            Thumbnail(each.thumbnail.image, (top, left)), each.frame, each.time, each.noise
        )
        for each in pictures
    ]


class Sampler:
    """Push frames in order. `clock` is the last one's time, on a clock that only goes forward."""

    def __init__(self, settings: _Settings) -> None:
        self.n_frames, self.clock = 0, 0.0
        self._settings, self._time, self._motion = settings, 0.0, 0.0
        self._latest: tuple[Picture, Thumbnail] | None = None
        self.stride = self._n_unseen = 0
        """How many frames the last one that was seen came after the one seen before it."""

    def push(self, thumbnail: Thumbnail | None, time: float | None) -> Picture | None:
        """The next frame as a picture, unless it is unseen, a repeat or too soon after one."""
        settings = self._settings
        if self._latest:
            self.clock += USUAL_STEP if time is None else max(time - self._time, LEAST_STEP)
        self.n_frames, self._time = self.n_frames + 1, time or 0.0
        if thumbnail is None:
            self._n_unseen += 1
            return None
        self.stride, self._n_unseen = self._n_unseen + 1, 0
        if self._latest:
            picture, previous = self._latest
            motion = cv2.norm(thumbnail.half, previous.half, cv2.NORM_L1)
            # A sudden change is taken at once, so that a cut keeps its exact frame.
            due = self.clock - picture.time >= settings.interval or motion > 2 * self._motion
            self._latest, self._motion = (picture, thumbnail), motion
            # In a dim picture, a real change is no larger than its texture.
            least = min(settings.repeat, 2 * settings.noise + picture.texture)
            if not due or cv2.norm(thumbnail.half, picture.thumbnail.half, cv2.NORM_INF) <= least:
                return None
        picture = Picture(thumbnail, self.n_frames - 1, self.clock, settings.noise)
        self._latest = picture, thumbnail
        return picture
