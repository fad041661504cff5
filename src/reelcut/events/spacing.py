"""The minimum length of an event."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reelcut.arrays import Indices
from reelcut.errors import ReelcutError
from reelcut.media.clock import INSTANT
from reelcut.sources.timeline import Timeline
from reelcut_kernels.events.spacing import keep_apart


@dataclass(frozen=True, eq=False)
class Spacing:
    """How soon an event may end. In seconds, that depends on where it starts."""

    earliest: Indices
    """(K + 1,), never falling: the least end of an event that starts at each frame."""

    @classmethod
    def of(cls, timeline: Timeline, min_frames: int | None, min_seconds: float | None) -> Spacing:
        """Events of at least this many frames and seconds."""
        earliest = np.arange(timeline.n_frames + 1) + min(min_frames or 1, timeline.n_frames)
        if min_seconds is not None:
            if timeline.times is None:
                raise no_times()
            ends = np.searchsorted(timeline.times, timeline.times + (float(min_seconds) - INSTANT))
            earliest = np.maximum(earliest, ends)
        return cls(earliest)

    def at_least(self, n_frames: int) -> Spacing:
        """The same, and no event shorter than `n_frames`."""
        return Spacing(np.maximum(self.earliest, np.arange(len(self.earliest)) + n_frames))

    @property
    def n_frames(self) -> int:
        return len(self.earliest) - 1

    @property
    def max_events(self) -> int:
        """The largest count that fits. One event always does."""
        return max(len(self._latest_starts), 1)

    def check_room(self, n_events: int) -> None:
        """Refuse a count that does not fit."""
        if n_events > self.n_frames:
            raise ReelcutError(
                f"cannot cut {self.n_frames} frames into {n_events} events; ask for fewer"
            )
        if n_events > self.max_events:
            raise ReelcutError(
                f"{self.n_frames} frames hold at most {self.max_events} events of the minimum "
                f"length, not {n_events}; ask for fewer events or a shorter minimum"
            )

    def thin(self, ranked: Indices, fixed: Indices | None = None) -> Indices:
        """Those of `ranked` that are far enough from the ends, `fixed` and better ones."""
        taken = np.concatenate([[0, self.n_frames], ranked[:0] if fixed is None else fixed])
        frames = np.concatenate([taken, ranked])
        kept = np.zeros(len(frames), np.bool_)
        kept[: len(taken)] = True
        keep_apart(frames, self.earliest, np.zeros(len(self.earliest), np.bool_), kept)
        return ranked[kept[len(taken) :]]

    def choose(self, ranking: Indices, count: int) -> Indices:
        """The best `count` of all boundaries, ranked, that keep the minimum length.

        Where taking them one by one leaves too little room, the best are pushed apart instead.
        """
        for depth in (2 * count, len(ranking)):
            if len(chosen := self.thin(ranking[:depth])) >= count:
                return chosen[:count]
        chosen, start = np.minimum(np.sort(ranking[:count]), self._latest_starts[:count][::-1]), 0
        for i in range(count):
            start = chosen[i] = max(chosen[i], self.earliest[start])
        return chosen

    @cached_property
    def _latest_starts(self) -> Indices:
        """The events' starts, last first, when as many as fit are packed against the end."""
        frames = np.arange(self.n_frames, -1, -1)
        kept = np.zeros(len(frames), np.bool_)
        keep_apart(frames, self.earliest, np.zeros(len(frames), np.bool_), kept)
        return frames[kept][1:]


def no_times() -> ReelcutError:
    """The error for a length in seconds on a source without times."""
    return ReelcutError("min_seconds needs times, and the source has none; give fps or min_frames")
