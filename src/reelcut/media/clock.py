"""Times of frames and packets. This module imports no PyAV."""

import math

INSTANT = 1e-6  # Seconds. Times this close differ only by rounding.


class Clock:
    """Turn a file's stamps into rising seconds from its first frame."""

    def __init__(self, step: float, origin: float | None = None) -> None:
        self.step, self.origin = step, origin
        self.time, self.end = -math.inf, 0.0

    def advance(self, stamp: float | None, duration: float | None, *, restarts: bool) -> None:
        """Move to the next frame. Where stamps may restart, time carries on from `end`."""
        if stamp is None:
            self.time = self.end
        else:
            if self.origin is None or (restarts and stamp - self.origin <= self.time):
                self.origin = stamp - self.end
            self.time = max(round(stamp - self.origin, 9), self.time + self.step / 10)
        self.end = round(self.time + (duration or self.step), 9)
