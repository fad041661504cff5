"""Choose the count: raise the price of a cut until noise alone could not pay it."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices
from reelcut.events.default.candidates import SPARE, Candidates, union
from reelcut.events.default.embedding import LOOK, MOTION, Embedding, by_column
from reelcut.events.default.prices import (
    LEAST_VARIANCES,
    MOTION_MEMORY,
    Residue,
    fair_prices,
    measure_residue,
    scatter,
    strict_prices,
)
from reelcut_kernels.events.partition import penalised_cuts
from reelcut_kernels.events.segments import segment_means

SURE_JUMP = 2.5  # The jump score that pays for a cut on its own.
UNREST_PRICE = 3.0  # In local variances: about what a cut gains at best in wide white noise.
SLOPE = 0.75  # Cuts that are mostly more gradual than this only trace a smooth curve.

# In prices of a cut. Chosen so that simulated noise gives no false cuts.
SURE_PRICE = 1.5  # A cut that pays less could be a fluke.
CLEAR_PRICE = 4.0  # A cut that pays this stays, even where the noise is above the average.
NOISIER = 1.5  # Between clear cuts, noise this far above the average is judged on its own.
DOMINANCE = 10.0  # Where cuts pay far more, each must pay 1 / this of their mean,
DOMINATED_PRICE = 2.0  # but no more than this,
GAP = 5.0  # or, up to a clear price, 1 / this of the weakest clear cut.

_FIRST_SHARE = 0.5  # The first price errs low, since prices mostly rise.
_MAX_RISE = 2.5  # A round raises a price by no more than this, so as not to skip a level.
_MEASURABLE_FRAMES = 32  # Fewer say too little about their own noise.
_MAX_ROUNDS = 100
_STEP_SAMPLE = 2048


class Noise(NamedTuple):
    """The level at which what is left within the events is noise."""

    edges: Indices
    """0, the boundaries that pay their price, and K."""
    weights: Doubles
    """For each column, 1 over its view's price: a gain of 1 under these pays for a cut."""
    variances: Doubles
    """For LOOK and MOTION, the variance within events."""


class _Level(NamedTuple):
    edges: Indices
    paid: Doubles
    residue: Residue


def white_variances(vectors: NDArray[np.float32]) -> Doubles:
    """For LOOK and MOTION, the variance that white noise with the usual steps would have."""
    _, steps = scatter(vectors, np.array([0, len(vectors)]))
    frames = np.random.default_rng(0).integers(len(vectors), size=_STEP_SAMPLE)
    moves = vectors[frames, LOOK] - vectors[frames - 1, LOOK]
    # Boundaries inflate the mean. The median of squared noise is over a third of its mean.
    robust = 3 * float(np.median((moves**2).sum(axis=1))) / 2
    return np.minimum(steps, [robust + LEAST_VARIANCES[0], np.inf])


def measure_noise(embedding: Embedding, candidates: Candidates, white: Doubles) -> Noise:
    """Find the price of a cut, and the cuts that pay it. `white` is from `white_variances`."""
    surprise = math.log(len(embedding.vectors) + 3)
    prices = _FIRST_SHARE * surprise * white * np.array([1, MOTION_MEMORY])
    tall = union([0, len(embedding.vectors)], np.flatnonzero(candidates.heights > surprise))
    level = _settle(embedding, candidates, prices, tall, may_fall=True)
    weights, edges = by_column(1 / level.paid), level.edges[[0, -1]]
    if _has_sure_cut(embedding, level):
        edges = _settle_locally(embedding, candidates, level)
        largest = level.residue.largest_gain(0, level=1)  # Above UNREST_PRICE for few columns.
        edges = paying_edges(embedding, weights, edges, unrest_price=largest)
        edges = _without_flukes(embedding, weights, edges)
    return Noise(edges, weights, level.residue.variances)


def paying_edges(
    embedding: Embedding,
    weights: Doubles,
    edges: Indices,
    price: float | Doubles = 1,
    unrest_price: float = UNREST_PRICE,
) -> Indices:
    """The best subset of `edges` at `price` a cut, less what its jump pays."""
    # A busy stretch in a calm sequence sets its own price.
    local = np.maximum(unrest_price * weights[LOOK.start] * embedding.unrest[edges], 1)
    penalties = price * local - embedding.jumps[edges].astype(float) / SURE_JUMP
    return penalised_cuts(embedding.vectors, weights, edges, penalties)


def boundary_scores(embedding: Embedding, weights: Doubles, edges: Indices) -> Doubles:
    """What each inner edge gains between its neighbours, in prices of a cut."""
    lengths = np.diff(edges).astype(float)
    changes = np.diff(segment_means(embedding.vectors, edges), axis=0)
    gains = np.einsum("ij,ij,j->i", changes, changes, weights)
    gains /= 1 / lengths[:-1] + 1 / lengths[1:]
    scores: Doubles = gains + embedding.jumps[edges[1:-1]] / SURE_JUMP
    return scores


def _settle(
    embedding: Embedding, candidates: Candidates, prices: Doubles, edges: Indices, *, may_fall: bool
) -> _Level:
    """Cut at some prices, measure the noise within the events, and set the prices, in turn.

    Correlated noise makes them rise until the events are long enough to show that the
    correlation has ended, or until one event is left. Once a price has risen, it never falls.
    `edges` are a first guess.
    """
    count, free = len(embedding.vectors), np.full(2, may_fall)
    for _ in range(_MAX_ROUNDS):
        paid, expected = prices, len(edges) - 1
        tried = union(edges, candidates.edges(0, count, expected))
        edges = paying_edges(embedding, by_column(1 / paid), tried)
        n_events, residue = len(edges) - 1, measure_residue(embedding.vectors, edges)
        fair = fair_prices(residue)
        fair = np.maximum(fair, _MAX_RISE * paid * (_slopes(embedding.vectors, edges) > SLOPE))
        if n_events > 2 * expected + SPARE // 4:
            continue  # There were too few candidates.
        falls, rises = free & (fair < 0.7 * paid), fair > 1.03 * paid
        if not (falls.any() or (rises.any() and n_events > 1)):
            break
        prices = np.where(falls | rises, np.minimum(fair, _MAX_RISE * paid), paid)
        free &= ~rises
    return _Level(edges, paid, residue)


def _slopes(vectors: NDArray[np.float32], edges: Indices) -> Doubles:
    """For LOOK and MOTION, how gradual the median change is: 0 for a step, 1 for a slope.

    On a slope, the halves next to a cut differ half as much as the whole segments do.
    """
    if len(edges) < 5:
        return np.zeros(2)
    halves = union(edges, (edges[:-1] + edges[1:]) // 2)
    at_cuts = np.searchsorted(halves, edges[1:-1]) - 1
    inner = np.diff(segment_means(vectors, halves), axis=0)[at_cuts]
    outer = np.diff(segment_means(vectors, edges), axis=0)
    shared, whole = (
        np.add.reduceat(outer * a, [LOOK.start, MOTION.start], axis=1) for a in (inner, outer)
    )
    slopes: Doubles = 2 * (1 - np.median((shared + 1e-30) / (whole + 1e-30), axis=0))
    return slopes


def _settle_locally(embedding: Embedding, candidates: Candidates, level: _Level) -> Indices:
    """Let the prices rise between clear cuts, since some events are noisier than others."""
    clear = paying_edges(embedding, by_column(1 / level.paid), level.edges, CLEAR_PRICE)
    kept = [clear]
    for first, last in pairwise(np.searchsorted(level.edges, clear).tolist()):
        start, end = level.edges[first], level.edges[last]
        if last - first == 1 or end - start < _MEASURABLE_FRAMES:
            kept.append(level.edges[first:last])
            continue
        part = embedding.between(start, end)
        own = Candidates(*(scores[start : end + 1] for scores in candidates))
        local = _settle(
            part, own, level.paid, level.edges[first : last + 1] - start, may_fall=False
        )
        if (local.paid < NOISIER * level.paid).all() or _has_sure_cut(part, local):
            kept.append(start + local.edges)
    return union(*kept)


def _has_sure_cut(embedding: Embedding, level: _Level) -> bool:
    """Whether any cut stands when every doubt counts against it. If none does, all is noise."""
    if len(level.edges) == 2:
        return False
    strict = strict_prices(embedding.vectors, level.residue, level.paid)
    return len(paying_edges(embedding, by_column(1 / strict), level.edges, SURE_PRICE)) > 2


def _without_flukes(embedding: Embedding, weights: Doubles, edges: Indices) -> Indices:
    """Noise now and then pays for a cut, just. Several such cuts are no accident."""

    def profit(chosen: Indices) -> float:
        gain = np.diff(chosen) @ segment_means(embedding.vectors, chosen) ** 2 @ weights
        return float(gain + embedding.jumps[chosen].sum(dtype=float) / SURE_JUMP - len(chosen))

    scores = boundary_scores(embedding, weights, edges)
    if len(clear := scores[scores > CLEAR_PRICE]):
        # Beside cuts that pay far more, the weak are noise: surely so if nothing lies between.
        usual = min(scores.mean() / DOMINANCE, DOMINATED_PRICE)
        gap = min(clear.min() / GAP, CLEAR_PRICE)
        edges = paying_edges(embedding, weights, edges, max(1, usual, gap))
    sure = paying_edges(embedding, weights, edges, SURE_PRICE)
    return edges if profit(edges) - profit(sure) > SURE_PRICE - 1 else sure
