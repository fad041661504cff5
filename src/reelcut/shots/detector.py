"""Find the changes of shot, and the stretches that have no shots, in one pass."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from reelcut.shots.changes import Change, Changes, Kind
from reelcut.shots.cuts import is_cut
from reelcut.shots.settings import _Settings
from reelcut.shots.steps import Stepper, Steps
from reelcut.shots.streams import in_streams
from reelcut.shots.thumbnails import Thumbnail
from reelcut.shots.transitions import Transition, find_transitions

__all__ = ["Change", "Kind", "ShotDetector", "Shots"]

BATCH = 128
"""Transitions are searched for this many pictures at a time, to spread NumPy's cost per call."""


class Shots(NamedTuple):
    """What a `ShotDetector` found. Both lists ascend."""

    changes: list[Change]
    streams: list[tuple[int, int]]
    """The start and stop of each stretch that is a photo stream. No change lies inside one."""


class ShotDetector:
    """Push at least one frame, then call `finish`. It takes O(K) time and 34 bytes a picture.

    With `photos`, times say when the frames were taken and not how long they are shown.
    """

    def __init__(self, *, photos: bool = False, settings: _Settings | None = None) -> None:
        self._photos, self._settings = photos, settings or _Settings()
        self._stepper = Stepper(self._settings)
        self._steps: list[Steps] = []
        self._transitions: list[Transition] = []
        # Counts of pictures: those no longer held, those held that were searched, and all those
        # that were held after the last search.
        self._forgotten = self._searched = self._held = 0

    def push(self, thumbnail: Thumbnail | None, time: float | None) -> None:
        """Add the next frame, or None if `is_calm` let it go unseen.

        Without times, there are 25 frames a second.
        """
        stepper = self._stepper
        stepper.push(thumbnail, None if self._photos else time)
        if len(stepper.pictures) < self._held + BATCH:
            return
        times = [picture.time for picture in stepper.pictures[: stepper.n_settled]]
        reach = self._settings.longest / 2
        self._search(max(bisect_left(times, times[-1] - reach) - 1, self._searched), len(times))
        if (done := bisect_left(times, times[self._searched] - reach) - 1) > 0:
            self._steps.append(stepper.steps(done))
            stepper.forget(done)
            self._forgotten, self._searched = self._forgotten + done, self._searched - done
        self._held = len(stepper.pictures)

    def finish(self) -> Shots:
        """The shot changes and the photo streams."""
        settings, stepper = self._settings, self._stepper
        self._search(len(stepper.pictures), len(stepper.pictures))
        steps = Steps(*map(np.concatenate, zip(*self._steps, stepper.steps(), strict=True)))
        inside = in_streams(steps, settings, photos=self._photos)
        cuts = (is_cut(steps, settings) & ~inside) | np.diff(inside, prepend=inside[0])
        transitions = [
            each for each in self._transitions if not inside[each.start - 1 : each.stop + 1].any()
        ]
        frames = [*steps.frames.tolist(), stepper.sampler.n_frames]
        changes = [
            Change(frames[start], frames[frame], frames[stop], kind, strength)
            for start, frame, stop, kind, strength in Changes(steps, cuts, transitions, settings)
        ]
        streams = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
        return Shots(changes, [(frames[start], frames[stop]) for start, stop in streams])

    def _search(self, stop: int, n_settled: int) -> None:
        """Test the windows around the held pictures up to `stop`."""
        pictures, middles = self._stepper.pictures[:n_settled], range(self._searched, stop)
        self._transitions += find_transitions(pictures, middles, self._forgotten, self._settings)
        self._searched = stop
