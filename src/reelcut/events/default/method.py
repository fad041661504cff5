"""The default method, as the rest of the package calls it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Indices, Singles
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
from reelcut_kernels.events.default.costs import N_COMPONENTS


@dataclass(frozen=True, eq=False)
class Model:
    """All that the default method keeps of a sequence. It takes about 250 bytes a frame."""

    embedding: Embedding
    candidates: Candidates
    edges: Indices
    """0, the boundaries that pay their penalty, and K."""
    clear: Indices
    """Those of them that every higher count keeps."""

    def chooser(
        self, spacing: Spacing, fixed: Indices | None = None, shortest: int = 1
    ) -> BestBoundaries:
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
        clear = self.fixed
        if n_events > self.n_automatic:
            clear = self.model.clear
            heights = candidates.levels + candidates.jumps
            heights[ranking] = heights[[0, -1]] = -1
            rest = np.argsort(-heights)[: len(heights) - 2 - len(ranking)]
            ranking, spacing = np.concatenate([ranking, rest]), self.spacing
        chosen = self.spacing.choose(ranking, n_events - 1)
        signal = self.model.embedding.signal
        return best_boundaries(signal, candidates, chosen, self.fixed, clear, spacing)


def reduced(values: NDArray[Any], *, one_unit: bool = False) -> Components:
    """What `fit` needs of finite (K, P) values. `one_unit` says that their scales compare."""
    return leading_components(Columns(values, robust=True), N_COMPONENTS, one_unit=one_unit)


def fit(
    components: Components, settings: Settings = SETTINGS, known: Singles | None = None
) -> Model:
    """Embed the frames and find the boundaries that pay their penalty, in O(K) time.

    `components` is used up. `known` says how much of each frame was measured, from 0 to 1.
    """
    known = np.ones(len(components.points), np.float32) if known is None else known
    embedding = embed(components, known, settings)
    candidates = find_candidates(embedding)
    edges = penalised_edges(embedding.signal, candidates)
    return Model(embedding, candidates, *tested_edges(embedding, edges, settings))
