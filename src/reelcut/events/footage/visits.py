"""Find where something enters the empty view of a fixed camera, and where it has left."""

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
    rests = _empty_rests(view, rests, settings)
    if not len(rests):
        return []
    life = np.median(np.concatenate([view.motion[a : b - view.window + 1] for a, b in rests]))
    least = settings.least_visitor + settings.liveliness * float(life)

    # A speaker who sways changes pixels, but shows nothing new. Only what is new makes a visit,
    # while any change belongs to one.
    count, shortest = len(view.pictures), view.samples(settings.shortest_visit)
    changed, new = np.zeros((2, count))
    found = []
    for start, stop in zip([0, *rests[:, 1]], [*rests[:, 0], count], strict=True):
        gap = view.pictures[start:stop]
        around = view.pictures[[at for at in (start - 1, stop) if 0 <= at < count]]
        if not len(gap) or view.has_turned(gap, around[0], settings):
            continue
        stays = max(view.changed(around, each[None], settings.sway).max() for each in around)
        if stays > least and len(gap) < view.samples(settings.settled):
            if not view.has_turned(around[1:], around[0], settings):
                emptier = start if view.clutter(start - 1) < view.clutter(stop) else stop
                found.append((stays / least, emptier))
        else:
            changed[start:stop] = view.changed(gap, around)
            new[start:stop] = view.changed(gap, around, settings.sway)

    present = changed > settings.least_visitor
    for start, stop in _runs(~present):
        present[start:stop] = stop - start < shortest
    for start, stop in _runs(present):
        if stop - start >= shortest and (score := np.median(new[start:stop]) / least) > 1:
            found += [(score, start), (score, stop)]
    return [(score, at) for score, at in found if shortest <= at <= count - shortest]


def _runs(mask: Mask) -> Indices:
    """The start and stop of each run of true values, (R, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _empty_rests(view: View, rests: Indices, settings: _Settings) -> Indices:
    """The rests that show a background, and not a visitor who stands still.

    The picture that returns over the longest time is a background, and no rest in between is.
    Nor is a brief one that is more cluttered than a background.
    A rest is compared with the end of an earlier one, so the picture may drift meanwhile.
    """
    groups: list[list[int]] = []
    for number, start in enumerate(rests[:, 0]):
        recent = groups[-REMEMBERED:]
        ends = view.pictures[[rests[group[-1], 1] - 1 for group in recent]]
        changes = view.changed(ends, view.pictures[start, None])
        returns = recent and changes.min() < 3 * settings.least_visitor
        groups.append([*(groups.pop(changes.argmin() - len(recent)) if returns else []), number])
    emptiest = np.inf
    empty, enclosed = np.zeros((2, len(rests)), np.bool_)
    for group in sorted(groups, key=lambda each: rests[each[0], 0] - rests[each[-1], 1]):
        own = np.array(group)[~enclosed[group]]
        if len(own):
            start, stop = rests[own[0], 0], rests[own[-1], 1]
            clutter = view.clutter(start)
            if stop - start >= view.samples(settings.settled) or clutter < emptiest:
                empty[own] = enclosed[own[0] : own[-1] + 1] = True
                emptiest = min(emptiest, clutter)
    return rests[empty]
