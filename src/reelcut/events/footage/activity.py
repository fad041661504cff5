"""Divide a long shot by what happens in it, whatever the light does."""

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles
from reelcut.events.describe import SAMPLE_RATE, Description, Vectors
from reelcut.events.footage.settings import _Settings
from reelcut.events.footage.view import View, even_view
from reelcut.events.footage.visits import Scored, find_visits


def divide_shot(footage: Description, start: int, stop: int, settings: _Settings) -> Scored:
    """The frames at which activity changes within a shot, in O(N) time for its N samples."""
    frames, pictures = footage.samples.between(start, stop)
    if len(frames) < 4:
        return []
    step = float(np.median(np.diff(footage.times[start : stop + 1])))
    view = even_view(pictures, 1 / max(step, 1 / SAMPLE_RATE), settings)
    found = find_visits(view, settings)
    found += _lasting_changes(view, footage.vectors[frames], [at for _, at in found], settings)
    return [(score, int(frames[at])) for score, at in found]


def _lasting_changes(view: View, colours: Vectors, taken: list[int], settings: _Settings) -> Scored:
    """Where the view is never empty or the camera moves: a new amount of motion, or a new place."""
    width = view.samples(settings.lasting)
    if len(view.motion) < 2 * width:
        return []
    motion = np.log(view.motion + 3 * settings.least_visitor)
    busier = _contrasts(motion[:, None], width) / np.log(settings.busier)
    recoloured = _contrasts(colours[: len(motion)], width) / settings.new_colours
    scores = np.maximum(busier, recoloured)
    found, free = [], np.ones(len(motion), np.bool_)
    for at in taken:
        free[max(at - width + 1, 0) : at + width] = False
    for index in np.argsort(-scores)[: (scores > 1).sum()]:
        at = index + width
        before, after = view.pictures[at - width // 2], view.pictures[at : at + width]
        # New colours in the same view are new light.
        if free[at] and (busier[index] > 1 or view.has_turned(after, before, settings)):
            free[at - width + 1 : at + width] = False
            found.append((scores[index], at))
    return found


def _contrasts(rows: NDArray[np.floating], width: int) -> Doubles:
    """The distance between the means of `width` rows on each side, from row `width` on."""
    squares = np.zeros(len(rows) - 2 * width + 1)
    for column in rows.T:
        totals = np.cumsum(np.append(0, column), dtype=float)
        squares += (totals[2 * width :] - 2 * totals[width:-width] + totals[: -2 * width]) ** 2
    return np.sqrt(squares) / width
