"""What `segment_events` returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices, Singles
from reelcut.errors import ReelcutError, check_count, import_extra
from reelcut.sources.timeline import Timeline
lazy from reelcut.events.corrections import corrected, listed_boundaries
lazy from reelcut.events.table import event_columns
lazy from reelcut.pictures.events import events_png, plot_events

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from reelcut.events.hierarchy import Hierarchy

KINDS = ("cut", "dissolve", "fade", "wipe", "change")

_SHOWN_BOUNDARIES = 8
_PICTURE_SIZE = 256


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Events:
    """A sequence cut into events. Frames count from 0."""

    boundaries: Indices
    """The first frame of every event but the first, in rising order."""
    strengths: Doubles
    """For each boundary, from 0 to 1. Noise stays below about 1/2."""
    kinds: NDArray[np.str_]
    """For each boundary, "cut", "dissolve", "fade", "wipe" or, if nothing says more, "change"."""
    key_frames: Indices
    """For each event, a typical frame."""
    groups: Indices
    """For each event, an id that it shares with events that look alike."""
    titles: tuple[str, ...] | None = None
    """For each event, what the user calls it, or "". None if no event has a title."""
    change: Singles
    """For each frame, how much what follows differs from what came before, from 0 to 1."""
    timeline: Timeline
    """The frames' times and names, where the source has them."""
    hierarchy: "Hierarchy | None" = None
    """What `cut` and `similarity` work from. A result that was loaded from a file has none."""

    def __post_init__(self) -> None:
        counts = {len(self.strengths) + 1, len(self.kinds) + 1, len(self.key_frames)}
        counts |= {len(self.groups), len(self.titles or self.groups)}
        if counts != {self.n_events} or not (
            isinstance(self.boundaries, np.ndarray)
            and ((self.starts <= self.key_frames) & (self.key_frames < self.ends)).all()
        ):
            raise ReelcutError(
                "the other fields of a result must fit its boundaries; "
                "change them with events.with_boundaries(boundaries, titles=...)"
            )

    @property
    def n_frames(self) -> int:
        """How many frames were segmented."""
        return self.timeline.n_frames

    @property
    def n_events(self) -> int:
        """How many events there are."""
        return len(self.boundaries) + 1

    @property
    def starts(self) -> Indices:
        """Each event's first frame."""
        return np.insert(self.boundaries, 0, 0)

    @property
    def ends(self) -> Indices:
        """The frame after each event's last."""
        return np.append(self.boundaries, self.n_frames)

    @property
    def labels(self) -> Indices:
        """Each frame's event."""
        return np.repeat(np.arange(self.n_events), self.ends - self.starts)

    @property
    def max_events(self) -> int:
        """The largest count that `cut` can give."""
        return self.n_events if self.hierarchy is None else self.hierarchy.max_events

    @property
    def embedding(self) -> Singles:
        """The features that were cut, (n_frames, D). A saved result has none."""
        return self._hierarchy("embedding").embedding()

    def cut(self, n_events: int) -> "Events":
        """The method's result for another count, with no new decoding or embedding."""
        level = self._hierarchy("cut").cut(n_events, self.timeline.entries)
        return Events(**level, change=self.change, timeline=self.timeline, hierarchy=self.hierarchy)

    def with_boundaries(
        self, boundaries: Iterable[int], titles: Iterable[str | None] | None = None
    ) -> "Events":
        """A corrected result, which every writer takes.

        Args:
            boundaries: The first frame of every event but the first, in rising order.
            titles: One for each event. By default, events keep the titles that they have.
        """
        result = corrected(self, listed_boundaries(boundaries, titles))
        if self.hierarchy is None:
            return result
        measured = self.hierarchy.describe(result.boundaries, self.timeline.entries)
        return replace(result, **measured, hierarchy=self.hierarchy)

    def similarity(self, size: int = _PICTURE_SIZE) -> Singles:
        """How alike each two of at most `size` evenly spaced frames are, from 0 to 1."""
        check_count("size", size)
        return self._hierarchy("similarity").similarity(size)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each event, with the columns of the CSV file."""
        pandas = import_extra("pandas", extra="pandas", purpose="to_pandas")
        table: Any = pandas.DataFrame(event_columns(self)).astype({"strength": float})
        return table

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the events and the change curve on `ax`, or on a new figure, and return the axes."""
        if ax is None:
            pyplot = import_extra("matplotlib.pyplot", extra="plot", purpose="plot")
            ax = pyplot.subplots(figsize=(10, 2.5), layout="constrained")[1]
        plot_events(ax, self.boundaries, self.groups, self.change, self.timeline.times, self.titles)
        return ax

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
        similarity = None if self.hierarchy is None else self.similarity()
        return events_png(self.n_frames, self.boundaries, self.groups, self.change, similarity)
