"""Every count's events, from one run."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices
from reelcut.errors import check_count
from reelcut.events.default.candidates import union
from reelcut.events.default.embedding import LOOK, Embedding
from reelcut.events.default.noise import Noise, boundary_scores
from reelcut.events.default.search import Search
from reelcut.events.spacing import Spacing
from reelcut.events.summary import summarise
from reelcut.threads import one_core
from reelcut_kernels.events.frames import window_contrasts

_CHANGE_WIDTH = 50  # Frames: at most two seconds on each side.


class Level(TypedDict):
    """The fields of a result that depend on its count."""

    boundaries: Indices
    strengths: Doubles
    key_frames: Indices
    groups: Indices


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """What a run keeps in order to give any count. It takes about 200 bytes a frame."""

    embedding: Embedding
    noise: Noise
    weights: Doubles
    """For each column, 1 over its view's variance within events."""
    ranking: Indices
    """Every boundary, best first."""
    search: Search | None
    """Improves on the ranking's first boundaries. The published method has none."""
    shots: Indices
    """The shot changes that lead the ranking."""
    n_automatic: int
    spacing: Spacing
    uncut_spacing: Spacing
    """Up to the automatic count, the least length beside a boundary that is no shot change."""

    @property
    def n_frames(self) -> int:
        return len(self.embedding.vectors)

    @property
    def max_events(self) -> int:
        """The largest count that the minimum length allows."""
        return self.spacing.max_events

    def cut(self, n_events: int, entries: Indices | None) -> Level:
        """The best `n_events` events, in O(K) time. `entries` are the timeline's."""
        check_count("n_events", n_events)
        self.spacing.check_room(n_events)
        boundaries = self._boundaries(int(n_events))
        edges = union([0, self.n_frames], boundaries)
        scores = boundary_scores(self.embedding, self.noise.weights, edges)
        bits = np.log2(1 + scores + np.isin(boundaries, self.shots))
        strengths = bits / (1 + bits)
        key_frames, groups = summarise(self.embedding.vectors, self.weights, edges, entries)
        return Level(
            boundaries=boundaries, strengths=strengths, key_frames=key_frames, groups=groups
        )

    def change(self) -> NDArray[np.float32]:
        """For each frame, how much the frames from it on differ from those before, in 0-1."""
        typical = np.median(np.diff(self.noise.edges))
        width = int(np.clip(typical / 2, 1, _CHANGE_WIDTH))
        gains = np.empty(self.n_frames, np.float32)
        window_contrasts(self.embedding.vectors, self.weights, width, gains)
        # Noise gains about 2, so that a sequence with no change does not reach the top.
        scores: NDArray[np.float32] = np.sqrt(gains / max(gains.max(), np.float32(50)))
        return scores

    def similarity(self, size: int) -> NDArray[np.float32]:
        """How alike each two of at most `size` evenly spaced frames look, in 0-1."""
        frames = np.linspace(0, self.n_frames - 1, min(size, self.n_frames)).round().astype(int)
        looks = self.embedding.vectors[frames, LOOK].astype(float)
        norms = (looks**2).sum(axis=1)
        with one_core():
            distances = np.maximum(norms[:, None] + norms - 2 * looks @ looks.T, 0)
        similarity: NDArray[np.float32] = np.exp(-distances / (distances.mean() + 1e-9), dtype="f4")
        return similarity

    def _boundaries(self, n_events: int) -> Indices:
        chosen = self.spacing.choose(self.ranking, n_events - 1)
        if self.search is None:
            return np.sort(chosen)
        spacing = self.uncut_spacing if n_events <= self.n_automatic else self.spacing
        return self.search.improve(chosen, np.intersect1d(chosen, self.shots), spacing)
