"""Photo streams: stretches in which most pictures are unrelated to the one before."""

import numpy as np

from reelcut.arrays import Mask
from reelcut.shots.cuts import is_held
from reelcut.shots.settings import _Settings
from reelcut.shots.steps import Steps


def in_streams(steps: Steps, settings: _Settings, *, photos: bool) -> Mask:
    """Which pictures are in a stream. Slides, which stay on screen, are not."""
    passing, inside = ~is_held(steps, settings), np.zeros(len(steps.jumps), bool)
    penalty = settings.burst if photos else 1
    for start, stop in best_stretches(steps.jumps & passing, penalty, settings.stream):
        # The first steps of a stream are no jumps yet, as they are compared with the video before.
        while start and passing[start - 1] and steps.mismatches[start - 1] > settings.clear:
            start -= 1
        inside[start:stop] = True
    return inside


def best_stretches(jumps: Mask, penalty: float, least: float) -> list[tuple[int, int]]:
    """The (start, stop) of the stretches that score most together, by Viterbi's method in O(K).

    A picture that `jumps` scores 1 and any other costs `penalty`. Each end of a stretch costs half
    of `least`, unless it is an end of the source. A stretch's last jump is the one out of it.
    """
    streams: list[tuple[int, int]] = []
    # How far "in a stream" leads "in video". When that reaches a bound, the past is decided.
    lead, inside, start, stop, previous = least / 2, False, 0, 0, 0
    for index in np.flatnonzero(jumps).tolist():
        lead, previous = lead - penalty * (index - previous - 1), index
        if lead <= 0:
            streams += [(start, stop)] if inside else []
            lead, inside, start = 0, False, index
        lead = min(lead + 1, least)
        if lead == least:
            inside, stop = True, index
    if lead - penalty * (len(jumps) - previous - 1) > least / 2:
        return [*streams, (start, len(jumps))]
    return [*streams, (start, stop)] if inside else streams
