"""The default method: rank the boundaries once, then find the best ones for any count."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reelcut.arrays import Doubles, Indices
from reelcut.events.default.candidates import SPARE, Candidates, highest, union
from reelcut.events.default.embedding import Embedding
from reelcut.events.default.noise import SURE_JUMP, Noise, boundary_scores, paying_edges
from reelcut.events.spacing import Spacing
from reelcut_kernels.events.merge import merge_neighbours
from reelcut_kernels.events.partition import best_cuts, refine_cuts
from reelcut_kernels.events.segments import segment_means

JUMP_REWARD = 1.0  # For a unit of jump score, in gains of a further cut: clear changes win.

_STRETCH_EVENTS = 80  # The search is cubic in this, so more events are searched in stretches.
_KEPT_SHARE = 16  # One boundary in this many goes on from the blocks to the global merging.


def own_boundaries(embedding: Embedding, noise: Noise, shots: Indices, spacing: Spacing) -> Indices:
    """The boundaries besides `shots` that pay their price and keep the spacing, best first."""

    def ranked(edges: Indices) -> Indices:
        scores = boundary_scores(embedding, noise.weights, edges)
        return edges[1:-1][np.argsort(-scores, kind="stable")]

    edges = union(noise.edges[[0, -1]], shots, spacing.thin(ranked(noise.edges), shots))
    # One end of an event that was too short stays only if the events around that one differ.
    short = np.flatnonzero(noise.edges[1:] < spacing.earliest[noise.edges[:-1]])
    leftover = np.isin(edges, noise.edges[np.concatenate([short, short + 1])])
    prices = np.where(np.isin(edges, shots), -1, 1 + leftover * embedding.jumps[edges] / SURE_JUMP)
    boundaries = ranked(paying_edges(embedding, noise.weights, edges, prices))
    return boundaries[~np.isin(boundaries, shots)]


def rank_boundaries(
    embedding: Embedding, candidates: Candidates, weights: Doubles, first: Indices
) -> Indices:
    """Every boundary: `first`, then the others as neighbour-only Ward merging keeps them."""
    count = len(embedding.vectors)
    heights = candidates.heights[1:count]
    tall = 1 + highest(heights, max(count // _KEPT_SHARE, 2 * len(first) + 8 * SPARE))
    edges = union([0, count], tall, first)
    means = segment_means(embedding.vectors, edges)
    means *= np.sqrt(weights)
    pinned = np.searchsorted(edges, first)
    order, _ = merge_neighbours(means, np.diff(edges).astype(float), ward=True, pinned=pinned)
    rest = np.delete(np.arange(count + 1), edges)
    rest = rest[np.argsort(-candidates.heights[rest])]
    return np.concatenate([first, edges[order[len(first) :]], rest])


@dataclass(frozen=True, eq=False)
class Search:
    """Improves a set of boundaries, and keeps their number."""

    embedding: Embedding
    candidates: Candidates
    weights: Doubles

    def improve(self, boundaries: Indices, fixed: Indices, spacing: Spacing) -> Indices:
        """The best boundaries that keep `fixed`, and as many as before between each two of those.

        `boundaries` are ranked, hold `fixed`, and keep the `spacing` unless both are fixed.
        """
        edges = union([0, len(self.embedding.vectors)], boundaries)
        stops = np.searchsorted(edges, union(edges[[0, -1]], fixed)).tolist()
        rank = np.zeros(len(edges), np.int64)
        rank[1:-1] = np.argsort(boundaries)
        for first, last in pairwise(stops):
            while last - first > 1:
                stop = last
                if last - first > _STRETCH_EVENTS:  # End the stretch at a sure boundary.
                    halfway = first + _STRETCH_EVENTS // 2
                    stop = halfway + int(rank[halfway : first + _STRETCH_EVENTS].argmin())
                edges[first : stop + 1] = self._best_edges(edges[first : stop + 1], spacing)
                first = stop
        return edges[1:-1]

    def _best_edges(self, given: Indices, spacing: Spacing) -> Indices:
        start, end, n_events = int(given[0]), int(given[-1]), len(given) - 1
        if end - start == n_events:
            return given
        vectors = self.embedding.vectors[start:end]
        edges = union(self.candidates.edges(start, end, n_events), given) - start
        means = segment_means(vectors, edges) * np.sqrt(self.weights)
        _, paid = merge_neighbours(means.copy(), np.diff(edges).astype(float), ward=True)
        further = np.sort(paid)[::-1][n_events - 1 : 2 * n_events - 1]
        unit = further.mean() + 1e-3  # Without any noise, jumps still break ties.
        earliest = spacing.earliest[start : end + 1] - start
        rewards = np.float32(JUMP_REWARD * unit) * self.candidates.jumps[start : end + 1]
        best = best_cuts(means, edges, rewards[edges].astype(float), earliest, n_events)
        refine_cuts(vectors, self.weights, rewards, earliest, best)
        return best + start
