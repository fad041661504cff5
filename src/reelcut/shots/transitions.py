"""Gradual transitions: windows of pictures whose middle is made from their two unrelated ends."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from reelcut.arrays import Bytes, Doubles, Indices, Mask
from reelcut.shots.differences import difference, novelty_if_unrelated
from reelcut.shots.models import Window, dissolve_evidence, push_evidence, wipe_evidence
from reelcut.shots.pictures import Picture, aligned, is_blank
from reelcut.shots.settings import _Settings
from reelcut_kernels.shots.structure import UNIT
from reelcut_kernels.shots.windows import model_errors, windows_around

N_REACHES = 12
"""Lengths of window, each about half as long again as the last."""
EDGE = 0.15
"""The transition proper is where the picture holds at least this share of both ends."""

Gradual = Literal["dissolve", "fade", "wipe"]


class Transition(NamedTuple):
    """Positions count pictures. Those from `start` to before `stop` are in neither shot."""

    evidence: float
    """As a multiple of what its kind needs."""
    start: int
    middle: int
    stop: int
    kind: Gradual
    strength: float
    window: tuple[int, int]
    """The first and last picture that the evidence rests on."""


def find_transitions(
    pictures: Sequence[Picture], middles: range, offset: int, settings: _Settings
) -> Iterator[Transition]:
    """Each window that passes, with `offset` added to positions. Several pass for one transition.

    A fade is two of them: a dissolve to a blank picture, and one from it.
    """
    times = np.array([each.time for each in pictures])
    lined_up = aligned(*pictures)  # A mix of two pictures has only the bars that both have.
    cells = np.array([each.cells for each in lined_up])
    details = np.array([each.detail for each in lined_up])
    reaches = np.geomspace(settings.interval, settings.longest / 2, N_REACHES)
    windows = windows_around(times, middles.start, middles.stop, reaches)
    likely = _screen(cells, details, windows, settings)
    for index in np.flatnonzero(likely.any(axis=1)):
        first, middle, last = windows[index].tolist()
        if not (novelty := novelty_if_unrelated(pictures[first], pictures[last], settings)):
            continue
        old, between, new = aligned(pictures[first], pictures[middle], pictures[last])
        run = slice(first, last + 1)
        window = Window(old, between, new, cells[run], details[run], times[run])
        evidence, kind = _best_model(window, likely[index], settings)
        # Any change of light looks like a mix, so only ends with nothing in common are proof.
        evidence *= min(novelty, 1) ** 4
        if evidence > 1:
            start, stop = (
                offset + first + at for at in _extent(window.cells, middle - first, kind)
            )
            strength = difference(old, new, settings).mismatch
            ends = offset + first, offset + last
            yield Transition(evidence, start, offset + middle, stop, kind, strength, ends)


def _screen(cells: Bytes, details: Doubles, windows: Indices, settings: _Settings) -> Mask:
    """For each window, whether a dissolve, a wipe and a push are worth trying: (N, 3)."""
    across, to_end, *to_models = model_errors(cells, windows)
    halfway = (to_end > EDGE * across) & (across > 4 * settings.noise**2 * cells[0].size)
    # A patchwork or a push is free to fit anything about twice as well as a mix is.
    likely = np.transpose(to_models) * [1, 2, 2] < settings.screen * (to_end * halfway)[:, None]
    before, between, after = details[windows.T]
    likely[:, 0] &= 2 * between < (1 - EDGE) * (before + after) + settings.noise**2
    return np.asarray(likely, bool)


def _best_model(window: Window, likely: Mask, settings: _Settings) -> tuple[float, Gradual]:
    """The evidence, which plain and blurred ends weaken, since those differ by chance."""
    dim, rich = sorted((window.first, window.last), key=lambda each: each.texture)
    faded = dim.texture < settings.faint * rich.texture
    weight = math.sqrt((rich.energy if faded else min(dim.energy, rich.energy)) / UNIT)
    mixed, wiped, pushed = likely
    dissolve = dissolve_evidence(window) / settings.dissolve if mixed else 0.0
    wipe = max(wipe_evidence(window) if wiped else 0.0, push_evidence(window) if pushed else 0.0)
    # A whip pan is brief and blurred. Beyond a second of ordinary texture, more proves no more.
    wipe *= math.sqrt(min(dim.texture * window.seconds / 3, 1)) / settings.wipe
    if wipe > dissolve:
        return weight * wipe, "wipe"
    return weight * dissolve, "fade" if is_blank(
        dim.texture, rich.texture, settings
    ) else "dissolve"


def _extent(cells: Bytes, middle: int, kind: Gradual) -> tuple[int, int]:
    """How many pictures of a window come before the transition, and before its end."""
    moved = (cells.astype(np.float32) - cells[0]).reshape(len(cells), -1)
    progress = moved @ moved[-1] / (moved[-1] @ moved[-1])
    start, stop = (int((progress < share).sum()) for share in (EDGE, 1 - EDGE))
    # A push leaves its first picture at once and reaches its last at once, so progress leaps.
    reach = min(middle, len(cells) - 1 - middle) // 2 if kind == "wipe" else 0
    return min(start, middle - reach), max(stop, middle + 1 + reach)
