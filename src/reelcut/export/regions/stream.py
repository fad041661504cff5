"""What every writer of labelled frames is given."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from reelcut.arrays import Size
from reelcut.regions.measures import Measures, measure
from reelcut.regions.result import LabelledFrame
from reelcut.sources.timeline import Timeline


class Stream(NamedTuple):
    """The frames that are to come."""

    size: Size
    rate: Fraction | None
    expected_frames: int | None
    """An estimate, if there is one."""
    corner: tuple[int, int]
    """The x and y in the source of the labels' top left pixel."""
    has_background: bool
    """Whether the ids are objects, with 0 for all the rest."""
    timeline: Callable[[], Timeline]
    """Call it once the last frame has come."""


class Numbered:
    """A frame on its way to the writers, who share its measures."""

    def __init__(self, number: int, frame: LabelledFrame) -> None:
        self.number, self.frame = number, frame

    @cached_property
    def measures(self) -> Measures:
        return measure(self.frame.labels, self.frame.looks())


Sink = Callable[[Numbered], None]
