"""Find the changes of shot, and the stretches that have no shots, in one pass."""

from typing import Literal, NamedTuple

from reelcut.shots.changes import ShotChanges
from reelcut.shots.thumbnails import Thumbnail

Kind = Literal["cut", "dissolve", "fade", "wipe"]


class Change(NamedTuple):
    """A shot change at `frame`. The frames from `start` to before `stop` are in neither shot."""

    start: int
    frame: int
    stop: int
    kind: Kind
    strength: float
    """Positive, and about 1 or more between unrelated shots."""


class Shots(NamedTuple):
    """What a `ShotDetector` found. Both lists ascend."""

    changes: list[Change]
    streams: list[tuple[int, int]]
    """The start and stop of each stretch that is a photo stream. No change lies inside one."""


class ShotDetector:
    """Push at least one frame, then call `finish`.

    With `photos`, times say when the frames were taken and not how long they are shown.
    """

    def __init__(self, *, photos: bool = False) -> None:
        self._changes, self._count = ShotChanges(), 0
        self._most_jumps = 0.1 if photos else 0.25

    def push(self, thumbnail: Thumbnail, time: float | None) -> None:
        """Add the next frame. Without times, there are 25 frames a second."""
        self._changes.push(thumbnail)
        self._count += 1

    def finish(self) -> Shots:
        """The shot changes and the photo streams."""
        changes, jumps = self._changes.finish()
        if jumps > self._most_jumps:
            return Shots([], [(0, self._count)])
        found = [
            Change(start, frame, stop, "dissolve" if gradual else "cut", strength)
            for start, frame, stop, strength, gradual in changes
        ]
        return Shots(found, [])
