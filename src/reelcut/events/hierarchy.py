"""Every count's events, from one run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices
from reelcut.errors import check_count
from reelcut.events.default.candidates import union
from reelcut.events.default.method import Model
from reelcut.events.default.search import boundary_gains
from reelcut.events.spacing import Spacing
from reelcut.events.summary import change_scores, summarise
from reelcut.threads import one_core


class Level(TypedDict):
    """The fields of a result that depend on its count."""

    boundaries: Indices
    strengths: Doubles
    kinds: NDArray[np.str_]
    key_frames: Indices
    groups: Indices


@dataclass(frozen=True, eq=False)
class Ranked:
    """Chooses the first boundaries of a ranking of them all, as far as the spacing allows."""

    ranking: Indices
    spacing: Spacing

    def __call__(self, n_events: int) -> Indices:
        return np.sort(self.spacing.choose(self.ranking, n_events - 1))


@dataclass(frozen=True, eq=False, kw_only=True)
class Hierarchy:
    """What a run keeps in order to give any count."""

    model: Model
    """What strengths, key frames and groups are measured on, whoever chooses the boundaries."""
    choose: Callable[[int], Indices]
    """From a count that fits the spacing to its boundaries, in rising order. It must pickle."""
    spacing: Spacing
    shots: Mapping[int, str] = field(default_factory=dict)
    """The kind of each change of shot, by its frame. These are strong whatever the model says."""
    features: Doubles | None = None
    """What `choose` cuts, if that is not the model's embedding."""

    @property
    def n_frames(self) -> int:
        return self.spacing.n_frames

    @property
    def max_events(self) -> int:
        """The largest count that the minimum length allows."""
        return self.spacing.max_events

    def embedding(self) -> NDArray[np.float32]:
        """A new (K, D) array of the features that were cut."""
        if self.features is not None:
            return self.features.astype(np.float32)
        return self.model.embedding.rows(0, self.n_frames)

    def cut(self, n_events: int, entries: Indices | None) -> Level:
        """The best `n_events` events, in O(K) time. `entries` are the timeline's."""
        check_count("n_events", n_events)
        self.spacing.check_room(n_events)
        return self.describe(self.choose(int(n_events)), entries)

    def describe(self, boundaries: Indices, entries: Indices | None) -> Level:
        """The events between any rising `boundaries`, in O(K) time."""
        model, edges = self.model, union([0, self.n_frames], boundaries)
        scores = np.maximum(boundary_gains(model.embedding.signal, edges), 0)
        bits = np.log2(1 + scores + np.isin(boundaries, list(self.shots)))
        strengths = bits / (1 + bits)
        key_frames, groups = summarise(model.embedding, edges, entries)
        kinds = np.array([self.shots.get(frame, "change") for frame in boundaries.tolist()], str)
        return Level(
            boundaries=boundaries,
            strengths=strengths,
            kinds=kinds,
            key_frames=key_frames,
            groups=groups,
        )

    def change(self) -> NDArray[np.float32]:
        """For each frame, how much the frames from it on differ from those before, in 0-1."""
        return change_scores(self.model.embedding, self.model.edges)

    def similarity(self, size: int) -> NDArray[np.float32]:
        """How alike each two of at most `size` evenly spaced frames look, in 0-1."""
        frames = np.linspace(0, self.n_frames - 1, min(size, self.n_frames)).round().astype(int)
        looks = self.model.embedding.signal.levels[frames].astype(float)
        norms = (looks**2).sum(axis=1)
        with one_core():
            distances = np.maximum(norms[:, None] + norms - 2 * looks @ looks.T, 0)
        similarity: NDArray[np.float32] = np.exp(-distances / (distances.mean() + 1e-9), dtype="f4")
        return similarity
