"""What a result remembers of its source."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal

from reelcut.arrays import Doubles, Indices, Size

Kind = Literal["video", "photos", "frames", "features"]


@dataclass(frozen=True, eq=False)
class Timeline:
    """The frames that were read: how many, when, and under which names.

    Frame numbers in a result count from the first frame that was read, which is frame
    `first_frame` of the source. Times always count from the source's own first frame.
    """

    n_frames: int
    kind: Kind = "features"
    path: Path | None = None
    first_frame: int = 0
    times: Doubles | None = None
    """Seconds, (n_frames + 1,): the start of each frame, then the end of the last."""
    rate: Fraction | None = None
    """Nominal frames a second. `times` is the truth where the rate varies."""
    size: Size | None = None
    """Displayed height and width."""
    names: tuple[str, ...] | None = None
    """Each photo's file name, or each table row's label."""
    captured: tuple[str, ...] | None = None
    """Each photo's capture time in ISO 8601, where most have one; empty for the others."""
    entries: Indices | None = None
    """The frames at which decoding a video can start."""
    damage: str | None = None
    """What could not be read, in words."""
    damaged: tuple[tuple[float, float], ...] = ()
    """The start and end, in seconds, of each stretch of a video whose frames are lost or broken."""
    delay: float = 0.0
    """Seconds that a player has played when it shows a video's first frame."""
    timecode: str | None = None
    """A video's own timecode at its first frame, with ";" before the frames if it is drop-frame."""
    audio_channels: tuple[int, ...] = ()
    """The number of channels in each of a video's audio tracks."""
    crop: tuple[int, int, int, int] | None = None
    """Left, top, right and bottom of the part of the picture that was read. `size` is its own."""
    columns: tuple[str, ...] | None = None
    """The table's columns that were features: headings, or positions from 1 where it has none."""
    time_column: str | None = None
    """The column that gave the times."""
    n_missing: int = 0
    """How many values were missing, and were bridged."""
    skipped_lines: tuple[int, ...] = ()
    """A text table's lines, from 1, that are neither headings nor frames: titles, units, totals."""

    @property
    def partial(self) -> bool:
        """Whether part of the source could not be read."""
        return self.damage is not None
