"""What the pictures of a source say about its boundaries, before its features are cut."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from reelcut.arrays import Indices


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """By default it says nothing, and the method for features finds every boundary."""

    fixed: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    """Boundaries that are taken before any other, best first."""
    searched: Sequence[Indices] = ()
    """The boundaries of the lowest counts, which need not be the first of `fixed`."""
    n_automatic: int | None = None
    """The number of events. With None, the method for features adds its own to `fixed`."""
    shortest: int = 1
    """The least frames on both sides of a boundary that it adds."""
    kinds: Mapping[int, str] = field(default_factory=dict)
    """The kind of each change of shot, by its frame."""

    def choose(self, others: Callable[[int], Indices], n_events: int) -> Indices:
        """The rising boundaries for a count. `others` gives those that were not searched for."""
        if n_events <= len(self.searched):
            return self.searched[n_events - 1].copy()
        return others(n_events)
