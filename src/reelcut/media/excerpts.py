"""What to cut out of a video."""

from collections.abc import Iterator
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

    def named(self, suffix: str) -> Iterator[tuple[Path, int, int]]:
        """Each one's file, start and end. A stem may hold dots of its own."""
        for stem, start, end in zip(self.stems, self.starts, self.ends, strict=True):
            yield stem.with_name(stem.name + suffix), int(start), int(end)
