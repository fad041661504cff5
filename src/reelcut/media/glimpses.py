"""What a reader that needs only small pictures asks for, and gets. This module imports no PyAV."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reelcut.arrays import Image, Size


class Skim[View](NamedTuple):
    """Which frames matter. Any thread may call the functions."""

    look: Callable[[Callable[[Size], Image]], View]
    """Keeps what it needs of a frame, whose picture it can ask for at any size."""
    is_calm: Callable[[Sequence[View]], bool]
    """Whether the frames between the last two views can go unseen.

    Up to two more come before them, at about the same spacing.
    """
    longest: float
    """The seconds that may pass between two views."""


class Glimpse[View](NamedTuple):
    """A frame, with the fields of a `Frame` but for its picture."""

    index: int  # type: ignore[assignment]
    time: float | None
    view: View | None
    """None if it went unseen, which the first and the last never do."""
    duration: float
    is_entry: bool
