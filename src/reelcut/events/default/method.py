"""The default method, as the rest of the package calls it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices
from reelcut.events.columns import Columns
from reelcut.events.default.candidates import Candidates, find_candidates
from reelcut.events.default.components import BLIP_FRAMES
from reelcut.events.default.embedding import Embedding, by_column, embed
from reelcut.events.default.noise import Noise, measure_noise, white_variances
from reelcut.events.default.search import Search, own_boundaries, rank_boundaries
from reelcut.events.spacing import Spacing


@dataclass(frozen=True, eq=False)
class BestBoundaries:
    """Gives the default method's boundaries, in rising order, for any count that fits."""

    search: Search
    ranking: Indices
    fixed: Indices
    n_automatic: int
    """The number of events that the data supports, those between fixed boundaries included."""
    spacing: Spacing
    own_spacing: Spacing

    def __call__(self, n_events: int) -> Indices:
        chosen = self.spacing.choose(self.ranking, n_events - 1)
        spacing = self.own_spacing if n_events <= self.n_automatic else self.spacing
        return self.search.improve(chosen, np.intersect1d(chosen, self.fixed), spacing)


@dataclass(frozen=True, eq=False)
class Model:
    """All that the default method keeps of a sequence. It takes about 200 bytes a frame."""

    embedding: Embedding
    candidates: Candidates
    noise: Noise

    @property
    def weights(self) -> Doubles:
        """For each column of the embedding, 1 over its view's variance within events."""
        return by_column(1 / self.noise.variances)

    def chooser(
        self, spacing: Spacing, fixed: Indices | None = None, shortest: int = 1
    ) -> BestBoundaries:
        """Choose boundaries that keep the `spacing`.

        `fixed` boundaries, best first, are taken before any other and never moved. Up to the
        automatic count, the others have `shortest` frames or more on both sides.
        """
        fixed = spacing.thin(np.empty(0, np.int64) if fixed is None else fixed)
        own_spacing = spacing.at_least(max(shortest, BLIP_FRAMES + 1))
        own = own_boundaries(self.embedding, self.noise, fixed, own_spacing)
        automatic = np.concatenate([fixed, own])
        ranking = rank_boundaries(self.embedding, self.candidates, self.weights, automatic)
        search = Search(self.embedding, self.candidates, self.weights)
        return BestBoundaries(search, ranking, fixed, len(automatic) + 1, spacing, own_spacing)


def fit(values: NDArray[Any], *, one_unit: bool = False) -> Model:
    """Embed finite (K, P) values in O(K P) time. `one_unit` says that their scales compare."""
    embedding = embed(Columns(values), one_unit=one_unit)
    white = white_variances(embedding.vectors)
    candidates = find_candidates(embedding, by_column(1 / white))
    return Model(embedding, candidates, measure_noise(embedding, candidates, white))
