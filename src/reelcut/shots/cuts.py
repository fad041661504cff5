"""Hard cuts: the steps that stand out from those around them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from reelcut.arrays import Doubles, Image, Indices, Mask
from reelcut.shots.settings import _Settings
from reelcut.shots.steps import Stepper, Steps
from reelcut.shots.thumbnails import THUMBNAIL_SIZE, Thumbnail

__all__ = ["LOOK_AHEAD", "THUMBNAIL_SIZE", "is_cut", "is_held", "mark_cuts"]


NEIGHBOURS = 3
"""A step is compared with this many on each side."""
LOOK_AHEAD = 14
"""The frames that `mark_cuts` holds back: a flash at 60 frames a second."""


def is_held(steps: Steps, settings: _Settings) -> Mask:
    """Which steps lead to or from a picture that stays on screen, as a slide does."""
    seconds, frames = np.diff(steps.times), np.diff(steps.frames)
    held = seconds > np.where(frames > 1, settings.brief, settings.slide - settings.interval)
    either: Mask = np.r_[False, held] | np.r_[held, False]
    return either


def is_cut(steps: Steps, settings: _Settings) -> Mask:
    """Which pictures are the first of a new shot, in O(K)."""
    (index,) = np.nonzero(steps.candidates)
    around = index[:, None] + np.r_[-NEIGHBOURS:0, 1 : NEIGHBOURS + 1]
    inside = around.clip(0, len(steps.times) - 1)
    away = np.where(around == inside, abs(steps.times[inside] - steps.times[index, None]), np.inf)
    mismatches = _single(steps.mismatches[inside], steps.strides[inside])
    others = np.sort(mismatches * (away < settings.reach))
    # Motion goes on, so a lone step with a pause before or after it is another cut.
    unbroken = abs(steps.frames[inside] - steps.frames[index, None]) == 1
    close = away < np.where(unbroken, settings.reach, settings.brief)
    most = np.maximum(others[:, -2], (mismatches * close).max(axis=1))
    median = others[:, NEIGHBOURS - 1 : NEIGHBOURS + 1].mean(axis=1)
    least = np.minimum(
        settings.floor + settings.margin * most,
        settings.clear + settings.clear_margin * median * ~is_held(steps, settings)[index],
    )
    cuts = np.zeros(len(steps.times), bool)
    cuts[index] = steps.mismatches[index] > least
    return cuts


def _single(mismatches: Doubles, strides: Indices) -> Doubles:
    """The largest step between two frames that each could hide. A row's steps lie close together.

    Even motion adds up as a random walk does. What the plain steps nearby leave of it was a lurch.
    """
    plain = (mismatches * (strides == 1)).max(axis=1, keepdims=True)
    return np.asarray(np.maximum(mismatches / np.sqrt(strides), mismatches - (strides - 1) * plain))


def mark_cuts[Item](
    items: Iterable[Item],
    thumbnail: Callable[[Item], Image],
    time: Callable[[Item], float | None] = lambda item: None,
) -> Iterator[tuple[Item, bool]]:
    """Pair each item with whether it is the first frame after a hard cut.

    `thumbnail` gives an item's picture at `THUMBNAIL_SIZE`, and `time` the seconds at which it is
    shown. Up to `LOOK_AHEAD` items are held back.
    """
    settings, waiting = _Settings(), deque[tuple[int, Item]]()
    stepper = Stepper(settings)

    def release() -> tuple[Item, bool]:
        frame, item = waiting.popleft()
        steps = stepper.steps()
        stepper.forget(max(min(len(steps.frames) - 2 * LOOK_AHEAD, stepper.n_settled - 1), 0))
        here = steps.candidates & (steps.frames == frame)
        return item, bool(here.any() and is_cut(steps, settings)[here].any())

    for frame, item in enumerate(items):
        stepper.push(Thumbnail(thumbnail(item)), time(item))
        waiting.append((frame, item))
        if len(waiting) > LOOK_AHEAD:
            yield release()
    while waiting:
        yield release()
