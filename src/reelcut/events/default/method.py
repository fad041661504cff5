"""The default method, as the rest of the package calls it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Indices
from reelcut.events.columns import Columns
from reelcut.events.default.candidates import Candidates, find_candidates
from reelcut.events.default.components import Components, leading_components
from reelcut.events.default.embedding import BLIP_FRAMES, Embedding, embed
from reelcut.events.default.search import (
    best_boundaries,
    penalised_edges,
    spaced_boundaries,
    tested_edges,
)
from reelcut.events.default.settings import SETTINGS, Settings
from reelcut.events.spacing import Spacing


@dataclass(frozen=True, eq=False)
class Model:
    """All that the default method keeps of a sequence. It takes about 200 bytes a frame."""

    embedding: Embedding
    candidates: Candidates
    edges: Indices
    """0, the boundaries that pay their penalty, and K."""

    def chooser(
        self, spacing: Spacing, fixed: Indices | None = None, shortest: int = 1
    ) -> "BestBoundaries":
        """Choose boundaries that keep the `spacing`.

        `fixed` boundaries, best first, are taken before any other and never moved. Up to the
        automatic count, the others have `shortest` frames or more on both sides.
        """
        fixed = spacing.thin(np.empty(0, np.int64) if fixed is None else fixed)
        own_spacing = spacing.at_least(max(shortest, BLIP_FRAMES + 1))
        own = spaced_boundaries(self.embedding.signal, self.edges, fixed, own_spacing)
        return BestBoundaries(self, fixed, np.concatenate([fixed, own]), spacing, own_spacing)


@dataclass(frozen=True, eq=False)
class BestBoundaries:
    """Gives the default method's boundaries, in rising order, for any count that fits."""

    model: Model
    fixed: Indices
    automatic: Indices
    """`fixed`, then the other boundaries that the data supports, best first."""
    spacing: Spacing
    own_spacing: Spacing

    @property
    def n_automatic(self) -> int:
        """The number of events that the data supports."""
        return len(self.automatic) + 1

    def __call__(self, n_events: int) -> Indices:
        if n_events == self.n_automatic or n_events <= len(self.fixed) + 1:
            return np.sort(self.automatic[: n_events - 1])
        candidates, ranking, spacing = self.model.candidates, self.automatic, self.own_spacing
        if n_events > self.n_automatic:
            heights = candidates.levels + candidates.jumps
            heights[ranking] = heights[[0, -1]] = -1
            rest = np.argsort(-heights)[: len(heights) - 2 - len(ranking)]
            ranking, spacing = np.concatenate([ranking, rest]), self.spacing
        chosen = self.spacing.choose(ranking, n_events - 1)
        return best_boundaries(self.model.embedding.signal, candidates, chosen, self.fixed, spacing)


def reduced(values: NDArray[Any], *, one_unit: bool = False) -> Components:
    """What `fit` needs of finite (K, P) values. `one_unit` says that their scales compare."""
    return leading_components(
        Columns(values, robust=True), SETTINGS.n_components, one_unit=one_unit
    )


def fit(components: Components, settings: Settings = SETTINGS) -> Model:
    """Embed the frames and find the boundaries that pay their penalty, in O(K) time."""
    embedding = embed(components, settings)
    candidates = find_candidates(embedding)
    edges = tested_edges(embedding, penalised_edges(embedding.signal, candidates), settings)
    return Model(embedding, candidates, edges)
