"""The options that say which part of a source to read, and how."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import TypedDict

import numpy as np

from reelcut.arrays import Doubles
from reelcut.errors import ReelcutError, check_count
from reelcut.limits import check_length
from reelcut.media.clock import INSTANT


class ReadOptions(TypedDict, total=False):
    """Keywords that every segmenting function takes; `Selection` says what they mean."""

    start: float | None
    end: float | None
    fps: float | None
    columns: Sequence[str] | None
    encoding: str | None
    crop: tuple[int, int, int, int] | None
    partial: bool
    threads: int


@dataclass(frozen=True)
class Selection:
    """Checked `ReadOptions`."""

    start: float | None = None
    """Read the frames that begin at or after this many seconds."""
    end: float | None = None
    """Read the frames that begin before this many seconds."""
    fps: float | None = None
    """The rate of a source that is not a video with timestamps."""
    columns: Sequence[str] | None = None
    """A table's feature columns, by heading or by position from 1."""
    encoding: str | None = None
    """A text table's encoding, where the detected one is wrong."""
    crop: tuple[int, int, int, int] | None = None
    """Read only this part of the upright picture: left, top, right and bottom, in pixels."""
    partial: bool = False
    """Segment what is readable of a damaged source."""
    threads: int = 1
    """How many cores the work on this source may use. The result is the same with any number."""

    def __post_init__(self) -> None:
        for option in ("start", "end", "fps"):
            value = getattr(self, option)
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) < math.inf):
                raise ReelcutError(f"{option} must be a finite number from 0 up, not {value!r}")
        if self.fps is not None and not 1e-6 <= self.fps <= 1e9:
            raise ReelcutError(f"fps must be between 1e-6 and 1e9, not {self.fps!r}")
        if self.end is not None and self.end <= (self.start or 0):
            raise ReelcutError(f"end ({self.end} s) must come after start ({self.start or 0} s)")
        check_count("threads", self.threads)
        if self.crop is not None and not _is_box(self.crop):
            raise ReelcutError(
                "crop must be left, top, right and bottom in whole pixels, with "
                f"0 <= left < right and 0 <= top < bottom, not {self.crop!r}"
            )

    @property
    def rate(self) -> Fraction | None:
        """`fps` as a fraction."""
        return None if self.fps is None else Fraction(float(self.fps)).limit_denominator(10**6)

    @property
    def span(self) -> tuple[float, float]:
        """A frame is selected if its time is in this half-open range."""
        return (self.start or 0) - INSTANT, (math.inf if self.end is None else self.end) - INSTANT

    def require_times(self, name: str) -> None:
        """Refuse a range in a source that has no times."""
        if self.start or self.end is not None:
            raise ReelcutError(f"{name} has no times, so --start and --end need --fps")

    def check_whole(self, count: int, name: str) -> None:
        """Refuse an overlong source before it is read, unless only a part is asked for."""
        if not self.start and self.end is None:
            check_length(count, name)

    def nothing_selected(self, name: str) -> ReelcutError:
        """The error for a source with no frame in the range."""
        if not self.start and self.end is None:
            return ReelcutError(f"{name} is empty: it has no frames")
        end = "its end" if self.end is None else f"{self.end:g} s"
        return ReelcutError(f"{name} has no frames between {self.start or 0:g} s and {end}")

    def rows(self, count: int, starts: Doubles | None, name: str) -> tuple[range, Doubles | None]:
        """Select among `count` frames that begin at `starts`; give their times and their end."""
        if count == 0:
            raise ReelcutError(f"{name} is empty: it has no frames")
        self.check_whole(count, name)
        if self.fps is not None:
            times = np.arange(count + 1) / float(self.fps)
        elif starts is not None and starts[-1] > starts[0] and (np.diff(starts) >= 0).all():
            steps = np.diff(starts)
            times = np.append(starts, starts[-1] + np.median(steps[steps > 0])) - starts[0]
        else:
            self.require_times(name)
            return range(count), None
        first, stop = np.searchsorted(times[:-1], self.span).tolist()
        if first == stop:
            raise self.nothing_selected(name)
        check_length(stop - first, name)
        return range(first, stop), times[first : stop + 1].copy()


def _is_box(crop: object) -> bool:
    sides = list(crop) if isinstance(crop, Sequence | np.ndarray) else []
    whole = len(sides) == 4 and all(isinstance(side, Integral) for side in sides)
    return whole and bool(0 <= sides[0] < sides[2] and 0 <= sides[1] < sides[3])
