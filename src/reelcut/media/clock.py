"""Times of frames and packets. This module imports no PyAV."""

import math
from bisect import bisect_right

INSTANT = 1e-6  # Seconds. Times this close differ only by rounding.

_JITTER = 0.1  # Seconds by which stamps may step back without a restart, as in FFmpeg.
SHORTEST_JOIN = 1.0  # Seconds. A shorter leap is a few lost frames.
LONGEST_PAUSE = 60.0  # Seconds. Neither a lost signal nor a still screen is taken to last longer.


class Clock:
    """Turn a file's stamps into rising seconds from its first frame."""

    def __init__(self, step: float, origin: float | None = None) -> None:
        self.step, self.origin = step, origin
        self.time, self.end = -math.inf, 0.0
        self.lag = 0.0
        """How far the last stamp fell behind the time that it was given."""

    def advance(self, stamp: float | None, duration: float | None) -> None:
        """Move to the next frame. One with no stamp follows the last."""
        if stamp is None:
            self.time = self.end
        else:
            if self.origin is None:
                self.origin = stamp - self.end
            self.time = max(round(stamp - self.origin, 9), self.time + self.step / 10)
            self.lag = self.time - (stamp - self.origin)
        self.end = round(self.time + (duration or self.step), 9)


class Joins:
    """Where a file's clock restarts, and what to add to the stamps of each recording in it.

    The video decides and the audio follows, so that they stay in step. All is in seconds.
    """

    def __init__(self) -> None:
        self._positions, self._shifts = [0], [0.0]
        self._due: float | None = None
        self.end = -math.inf
        """When the last of the frames so far stops being shown."""

    @property
    def shift(self) -> float:
        """What to add to the stamps of the latest recording."""
        return self._shifts[-1]

    def follow(
        self, position: int, due: float, shown: float, duration: float, *, fresh: bool
    ) -> float:
        """Take the next video packet, and return the seconds that are missing before it.

        `fresh` says that it could begin a recording: a key frame after a break in the data.
        """
        leap = 0.0 if self._due is None else due + self.shift - self._due
        if not -_JITTER < leap < (SHORTEST_JOIN if fresh else LONGEST_PAUSE):
            self._shifts.append(self.end - shown if fresh else self.shift - leap)
            self._positions.append(position)
            leap = 0.0
        self._due = due + self.shift + duration
        self.end = max(self.end, shown + self.shift + duration)
        return leap

    def place(self, position: int, stamp: float, expected: float) -> float:
        """An audio stamp on the joined clock. A recording's audio may come before its video."""
        current = bisect_right(self._positions, position) - 1
        times = [stamp + shift for shift in self._shifts[current : current + 2]]
        return min(times, key=lambda time: abs(time - expected))
