"""Divide a long shot by what happens in it, whatever the light does."""

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles
from reelcut.events.describe import SAMPLE_RATE, Description, Vectors
from reelcut.events.footage.settings import _Settings
from reelcut.events.footage.view import View, even_view, is_lit
from reelcut.events.footage.visits import Scored, find_visits

FEWEST_LASTING = 8  # Samples. In a time-lapse, fewer would not tell a change from chance.


def divide_shot(footage: Description, start: int, stop: int, settings: _Settings) -> Scored:
    """The frames at which activity changes within a shot, in O(N) time for its N samples."""
    samples = footage.samples.between(start, stop)
    if not len(samples.frames):
        return []
    # Black before a fade in, or after a fade out, is no empty view.
    lit = samples.frames[is_lit(np.median(samples.luma[:, ::4, ::4], axis=(1, 2)))]
    samples = samples.between(lit[0], lit[-1] + 1)
    frames = samples.frames
    step = float(np.median(np.diff(footage.times[start : stop + 1])))
    view = even_view(samples.luma, 1 / max(step, 1 / SAMPLE_RATE), settings)
    found = find_visits(view, settings)
    found += _lasting_changes(view, footage.vectors[frames], [at for _, at in found], settings)
    return [(score, int(frames[at])) for score, at in found]


def _lasting_changes(view: View, colours: Vectors, taken: list[int], settings: _Settings) -> Scored:
    """What needs no empty view: a new amount of motion, a new place, or a lamp switched."""
    width, moment = max(view.samples(settings.lasting), FEWEST_LASTING), view.window
    if len(view.motion) < 2 * width:
        return []
    motion = np.log(view.motion + 3 * settings.least_visitor)
    busier = _contrasts(motion[:, None], width) / np.log(settings.busier)
    recoloured = _contrasts(colours[: len(motion)], width)
    sudden = _contrasts(colours, moment)[width - moment :][: len(busier)] > recoloured / 2
    scores = np.maximum(busier, recoloured / settings.new_colours)
    found, free = [], np.ones(len(motion), np.bool_)
    for at in taken:
        free[max(at - width + 1, 0) : at + width] = False
    for index in np.argsort(-scores)[: (scores > 1).sum()]:
        if free[at := index + width]:
            free[at - width + 1 : at + width] = False
            before, after = view.pictures[at - width // 2], view.pictures[at : at + width]
            # New colours that creep into the same view are only light.
            if busier[index] > 1 or sudden[index] or view.has_turned(after, before, settings):
                found.append((scores[index], at))
    return found


def _contrasts(rows: NDArray[np.floating], width: int) -> Doubles:
    """The distance between the means of `width` rows on each side, from row `width` on."""
    squares = np.zeros(len(rows) - 2 * width + 1)
    for column in rows.T:
        totals = np.cumsum(np.append(0, column), dtype=float)
        squares += (totals[2 * width :] - 2 * totals[width:-width] + totals[: -2 * width]) ** 2
    return np.sqrt(squares) / width
