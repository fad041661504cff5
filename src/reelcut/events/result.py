"""What `segment_events` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from reelcut.errors import ReelcutError, check_count
from reelcut.sources.timeline import Timeline

if TYPE_CHECKING:
    from reelcut.events.hierarchy import Hierarchy

_SHOWN_BOUNDARIES = 8
_PICTURE_SIZE = 256


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Events:
    """A sequence cut into events. Frames count from 0."""

    boundaries: NDArray[np.int64]
    """The first frame of every event but the first, in rising order."""
    strengths: NDArray[np.float64]
    """For each boundary, from 0 to 1. Noise stays below about 1/2."""
    kinds: NDArray[np.str_] = field(default_factory=lambda: np.array([], str))
    """For each boundary, "cut", "dissolve", "fade", "wipe" or, if nothing says more, "change"."""
    key_frames: NDArray[np.int64]
    """For each event, a typical frame."""
    groups: NDArray[np.int64]
    """For each event, an id that it shares with events that look alike."""
    change: NDArray[np.float32]
    """For each frame, how much what follows differs from what came before, from 0 to 1."""
    timeline: Timeline
    """The frames' times and names, where the source has them."""
    hierarchy: "Hierarchy | None" = None
    """What `cut` and `similarity` work from. A result that was loaded from a file has none."""

    def __post_init__(self) -> None:
        if not len(self.kinds):
            object.__setattr__(self, "kinds", np.full(len(self.boundaries), "change"))

    @property
    def n_frames(self) -> int:
        """How many frames were segmented."""
        return self.timeline.n_frames

    @property
    def n_events(self) -> int:
        """How many events there are."""
        return len(self.boundaries) + 1

    @property
    def starts(self) -> NDArray[np.int64]:
        """Each event's first frame."""
        return np.insert(self.boundaries, 0, 0)

    @property
    def ends(self) -> NDArray[np.int64]:
        """The frame after each event's last."""
        return np.append(self.boundaries, self.n_frames)

    @property
    def labels(self) -> NDArray[np.int64]:
        """Each frame's event."""
        return np.repeat(np.arange(self.n_events), self.ends - self.starts)

    @property
    def max_events(self) -> int:
        """The largest count that `cut` can give."""
        return self.n_events if self.hierarchy is None else self.hierarchy.max_events

    def cut(self, n_events: int) -> "Events":
        """The result for another count, with no new decoding or embedding."""
        level = self._hierarchy("cut").cut(n_events, self.timeline.entries)
        return Events(**level, change=self.change, timeline=self.timeline, hierarchy=self.hierarchy)

    def similarity(self, size: int = _PICTURE_SIZE) -> NDArray[np.float32]:
        """How alike each two of at most `size` evenly spaced frames are, from 0 to 1."""
        check_count("size", size)
        return self._hierarchy("similarity").similarity(size)

    def _hierarchy(self, purpose: str) -> "Hierarchy":
        if self.hierarchy is None:
            raise ReelcutError(
                f"{purpose} needs the hierarchy, which a saved result does not hold; "
                "run segment_events on the source again"
            )
        return self.hierarchy

    def __repr__(self) -> str:
        shown = [str(frame) for frame in self.boundaries[:_SHOWN_BOUNDARIES]]
        if len(self.boundaries) > _SHOWN_BOUNDARIES:
            shown.append("...")
        return (
            f"Events(n_events={self.n_events}, n_frames={self.n_frames}, "
            f"boundaries=[{', '.join(shown)}]{', partial' if self.timeline.partial else ''})"
        )

    def _repr_png_(self) -> bytes:
        from reelcut.pictures.events import events_png

        similarity = None if self.hierarchy is None else self.similarity()
        return events_png(self.n_frames, self.boundaries, self.groups, self.change, similarity)
