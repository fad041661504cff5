"""Find where something enters the empty view of a fixed camera, and where it has left."""

from collections.abc import Iterator

import numpy as np

from reelcut.arrays import Indices, Mask
from reelcut.events.footage.settings import _Settings
from reelcut.events.footage.view import View

REMEMBERED = 256  # Pictures at rest. This keeps the search for one that returns linear.

Scored = list[tuple[float, int]]
"""Boundaries, each with a score that is 1 where it is just found."""


def find_visits(view: View, settings: _Settings) -> Scored:
    """The samples at which the view fills or empties, or something has come to stay."""
    rests = _runs(view.unusual < settings.least_visitor / 4)
    rests[:, 1] += view.window - 1
    count, shortest = len(view.pictures), view.samples(settings.shortest_visit)
    least = np.full(count, np.inf)  # What a visitor must show beside each background.
    for background in _backgrounds(view, _same_pictures(view, rests, settings), settings):
        own = np.concatenate([np.arange(start, stop) for start, stop in background])
        motion = [view.motion[start : stop - view.window + 1] for start, stop in background]
        least[own] = settings.least_visitor + settings.liveliness * np.median(np.hstack(motion))

    # A speaker who sways changes pixels, but shows nothing new. Only what is new makes a visit,
    # while any change belongs to one.
    changed, new = np.zeros((2, count))
    found = []
    for start, stop in _runs(np.isinf(least)):
        sides = [at for at in (start - 1, stop) if 0 <= at < count]
        gap, around = view.pictures[start:stop], view.pictures[sides]
        if not sides or view.has_turned(gap, around[0], settings):
            continue
        unit = least[sides].min()
        stays = max(view.changed(around, each[None], settings.sway).max() for each in around) / unit
        if stays <= 1 or len(gap) >= view.samples(settings.settled):
            changed[start:stop] = view.changed(gap, around)
            new[start:stop] = view.changed(gap, around, settings.sway) / unit
        elif not view.has_turned(around[1:], around[0], settings):
            found.append((stays, start if view.clutter(start - 1) < view.clutter(stop) else stop))

    present = changed > settings.least_visitor
    for start, stop in _runs(~present):
        present[start:stop] = stop - start < shortest
    for start, stop in _runs(present):
        if stop - start >= shortest and (score := np.median(new[start:stop])) > 1:
            found += [(score, start), (score, stop)]
    return [(score, at) for score, at in found if shortest <= at <= count - shortest]


def _runs(mask: Mask) -> Indices:
    """The start and stop of each run of true values, (R, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _same_pictures(view: View, rests: Indices, settings: _Settings) -> list[Indices]:
    """Group the rests. Each is compared with the end of an earlier one, so a picture may drift."""
    groups: list[list[int]] = []
    for number, start in enumerate(rests[:, 0]):
        recent = groups[-REMEMBERED:]
        ends = view.pictures[[rests[group[-1], 1] - 1 for group in recent]]
        changes = view.changed(ends, view.pictures[start, None])
        returns = recent and changes.min() < 3 * settings.least_visitor
        groups.append([*(groups.pop(changes.argmin() - len(recent)) if returns else []), number])
    return [rests[group] for group in groups]


def _backgrounds(view: View, groups: list[Indices], settings: _Settings) -> Iterator[Indices]:
    """The groups of rests that show an empty view, and not a visitor who stands still.

    The picture that returns over the longest time is one. Between its returns, another is only if
    it lasts long. Elsewhere it must have settled, or be the least cluttered.
    """
    enclosed, emptiest = np.zeros(len(view.pictures), np.bool_), np.inf
    for group in sorted(groups, key=lambda rests: rests[0, 0] - rests[-1, 1]):
        lasts = np.diff(group).sum() >= view.samples(2 * settings.lasting)
        if len(rests := group if lasts else group[~enclosed[group[:, 0]]]):
            start, stop, clutter = rests[0, 0], rests[-1, 1], view.clutter(rests[0, 0])
            needs = settings.shortest_visit if clutter < emptiest else settings.settled
            if stop - start >= view.samples(needs):
                enclosed[start:stop], emptiest = True, min(emptiest, clutter)
                yield rests
