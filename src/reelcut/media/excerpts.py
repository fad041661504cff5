"""What to cut out of a video."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from reelcut.arrays import Doubles, Indices


class Excerpts(NamedTuple):
    """Runs of frames that follow one another in a file."""

    path: Path
    rate: Fraction
    times: Doubles
    """Seconds: the start of each frame, then the end of the last."""
    starts: Indices
    ends: Indices
    stems: list[Path]
    """Where each is written, less its extension."""
    comment: str
