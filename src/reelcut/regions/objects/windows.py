"""Run the foreground and the tracker over each shot, a window of frames at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from reelcut.arrays import Mask, Singles
from reelcut.regions.default.frames import CellFrame
from reelcut.regions.objects.backdrop import SAMPLE_STEP, Backdrop, Sample, Shift, View
from reelcut.regions.objects.backdrop_terms import BackdropEvidence
from reelcut.regions.objects.cues import Clue, clue_of
from reelcut.regions.objects.foreground import Evidence, foreground
from reelcut.regions.objects.motion_terms import MotionEvidence
from reelcut.regions.objects.moving import Cues, motion_cues
from reelcut.regions.objects.settings import Settings
from reelcut.regions.objects.tracker import Parting, Tracker

# A window decides this many frames, and sees this many more on each side: whole blocks both.
STRIDE, MARGIN = 40, 10
# A shorter shot shows too little of what lies behind its objects to have a backdrop.
FEWEST_FRAMES = 30

Judge = Callable[[Evidence], list[Singles]]
"""From a window's terms to each frame's scores. `bench.objects_search` records the terms."""


class Found(NamedTuple):
    """A frame with its foreground parted among tracks."""

    frame: CellFrame
    parting: Parting


def parted_frames(
    frames: Iterable[CellFrame], settings: Settings, judge: Judge = foreground
) -> Iterator[tuple[Found, int]]:
    """Each frame, once its tracks have been followed far enough beyond it to be judged.

    With it comes the length of its shot so far. No track or backdrop crosses a cut.
    """
    for shot in _shots(frames, settings):
        tracker, waiting = Tracker(settings), deque[Found]()
        for found in _tracked(shot, tracker, settings, judge):
            waiting.append(found)
            if len(waiting) > settings.delay:
                yield waiting.popleft(), tracker.n_frames
        tracker.settle(at_end=True)
        while waiting:
            yield waiting.popleft(), tracker.n_frames


def _shots(frames: Iterable[CellFrame], settings: Settings) -> Iterator[Iterator[Clue]]:
    def numbered() -> Iterator[tuple[int, Clue]]:
        shot, clue = 0, None
        for frame in frames:
            shot += frame.links is None
            clue = clue_of(frame, clue, settings)
            yield shot, clue

    for _, shot in groupby(numbered(), lambda pair: pair[0]):
        yield (clue for _, clue in shot)


def _tracked(
    shot: Iterator[Clue], tracker: Tracker, settings: Settings, judge: Judge
) -> Iterator[Found]:
    window, start = list(islice(shot, STRIDE + MARGIN)), 0
    backdrop: Backdrop | None = None
    known: list[Cues] = []
    while start < len(window):
        stop = start + STRIDE if len(window) == start + STRIDE + MARGIN else len(window)
        shifts = _shifts(backdrop.view, window) if backdrop else []
        if not shifts:
            backdrop, shifts = _first_backdrop(window, settings)
        if backdrop:
            changes = list(map(backdrop.change, window, shifts, strict=True))
            scores, known = judge(BackdropEvidence(window, changes, settings)), []
        else:
            known += motion_cues(window, len(known), settings)
            scores, known = judge(MotionEvidence(window, known, settings)), known[stop - MARGIN :]
        partings = []
        for number in range(start, stop):
            partings.append(tracker.add(window[number], scores[number]))
            yield Found(window[number].frame, partings[-1])
        if backdrop:
            covered = [tracker.objects_in(parting) for parting in partings]
            samples = _samples(window[start:stop], covered, shifts[start:stop], SAMPLE_STEP)
            backdrop = Backdrop(samples, backdrop, settings)
        window, start = window[max(stop - MARGIN, 0) :], min(MARGIN, stop)
        window += islice(shot, start + STRIDE + MARGIN - len(window))


def _shifts(view: View, window: Sequence[Clue]) -> list[Shift]:
    """Each frame's shift from the view. Empty if the camera is away in a quarter of them."""
    shifts, spare = list[Shift](), len(window) // 4
    for clue in reversed(window):
        shift = view.shift(clue.frame.image)
        spare -= shift is None
        if spare < 0:
            return []
        shifts.append(shift or (0, 0))
    return shifts[::-1]


def _first_backdrop(
    window: Sequence[Clue], settings: Settings
) -> tuple[Backdrop | None, list[Shift]]:
    """A backdrop from all but the objects that motion alone finds, if the camera stays in place."""
    if len(window) < FEWEST_FRAMES:
        return None, []
    shifts = _shifts(View(window[0].frame.image, settings), window)
    if not shifts:
        return None, []
    tracker, cues = Tracker(settings), list(motion_cues(window, 0, settings))
    scores = foreground(MotionEvidence(window, cues, settings))
    partings = list(map(tracker.add, window, scores, strict=True))
    covered = list(map(tracker.objects_in, partings))
    return Backdrop(_samples(window, covered, shifts, SAMPLE_STEP // 2), None, settings), shifts


def _samples(
    clues: Sequence[Clue], covered: Sequence[Mask], shifts: Sequence[Shift], step: int
) -> list[Sample]:
    return [
        Sample(clue.frame.image, cells.take(clue.frame.cells.labels), shift)
        for clue, cells, shift in list(zip(clues, covered, shifts, strict=True))[::step]
    ]
