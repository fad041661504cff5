"""Whether the frames between two others can go unseen without losing a change of shot."""

import functools
import math
from collections.abc import Sequence
from itertools import pairwise

from reelcut.shots.differences import difference
from reelcut.shots.pictures import Picture
from reelcut.shots.settings import _Settings
from reelcut.shots.thumbnails import Thumbnail

_SETTINGS = _Settings()
_REMEMBERED = 32  # Each picture and step is asked about again, as the one before the next.


def is_calm(thumbnails: Sequence[Thumbnail]) -> bool:
    """Whether the last step is only more of the motion in those before. One may have been a cut."""
    *earlier, (first, last) = pairwise(thumbnails)
    settings, mismatch = _SETTINGS, _mismatch(first, last)
    before, after = (_picture(each).texture + settings.noise for each in (first, last))
    if abs(math.log(after / before)) > settings.calm_texture or mismatch > settings.calm_most:
        return False
    allowed = math.inf if earlier else settings.floor / 2
    for step in earlier:  # Each counts only as far as it was allowed itself.
        allowed = settings.floor / 2 + settings.calm_margin * min(_mismatch(*step), allowed)
    return mismatch < allowed


@functools.lru_cache(_REMEMBERED)
def _mismatch(first: Thumbnail, last: Thumbnail) -> float:
    return difference(_picture(first), _picture(last), _SETTINGS).mismatch


@functools.lru_cache(_REMEMBERED)
def _picture(thumbnail: Thumbnail) -> Picture:
    return Picture(thumbnail, 0, 0.0, _SETTINGS.noise)
