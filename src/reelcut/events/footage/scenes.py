"""Group shots into scenes: runs that look alike, and that no returning shot ties together."""

from dataclasses import dataclass

import numpy as np

from reelcut.arrays import Doubles, Indices, Mask, Singles
from reelcut.events.describe import Description
from reelcut.events.footage.looks import Looks, shot_looks
from reelcut.events.footage.settings import _Settings
from reelcut.events.spacing import Spacing
from reelcut_kernels.events.merge import merge_neighbours

# A shot may return after this many others, and this many seconds: a dialogue with three cameras.
MOST_BETWEEN, LONGEST_AWAY = 3, 30.0
SEARCHED = 64  # Up to this many boundaries are searched for. Beyond, the ranking is as good.


@dataclass(frozen=True, eq=False)
class Scenes:
    """The changes of shot that keep the minimum length, grouped for any count."""

    ranking: Indices
    """Best first."""
    n_automatic: int
    """How many of them are between scenes."""
    searched: list[Indices]
    """For each of the lowest counts, boundaries that are no worse than the ranking's first."""


def group_shots(
    footage: Description, cuts: Indices, spacing: Spacing, settings: _Settings
) -> Scenes:
    """Rank the rising `cuts` by Ward merging of the shots, in O(S log S) time for S shots."""
    if not len(cuts):
        return Scenes(cuts, 0, [])
    bounds = np.concatenate([[0], cuts, [spacing.n_frames]])
    times = footage.times[bounds]
    looks = shot_looks(footage, bounds, settings)
    tied = _tied(looks, times, settings)
    weights = _weights(looks, times, tied, settings)
    vectors, steps = looks.whole, np.pad(_distances(looks.whole, 1), 1)
    del looks

    # Shots that are tied merge first, into sequences. Then the sequences merge into scenes.
    free = np.flatnonzero(~tied)
    order, _ = merge_neighbours(vectors.copy(), weights.copy(), ward=True, pinned=free[1:-1])
    within = order[len(free) - 2 :]
    vectors *= weights[:, None]
    sums, sizes = np.add.reduceat(vectors, free[:-1]), np.add.reduceat(weights, free[:-1])
    del vectors
    means = np.divide(sums, sizes[:, None], dtype=np.float32)
    order, gains = merge_neighbours(means, sizes.copy(), ward=True)
    between = bounds[free[order]]

    # Where the minimum length joins shots, it joins a whole dialogue.
    lasts = bounds[1:] >= spacing.earliest[bounds[:-1]]
    within = within[lasts[within - 1] & lasts[within]]
    ranking = spacing.thin(np.concatenate([between, bounds[within]]))
    # A merge can cost less than an earlier one, which it then still outranks.
    paying = np.maximum.accumulate(gains[::-1])[::-1] > settings.scene_penalty
    n_automatic = int(np.isin(ranking, between[paying]).sum())

    best = ranking[np.isin(ranking, between)][:SEARCHED]
    tried = np.union1d([0, *best, *between[: 2 * SEARCHED]], spacing.n_frames)
    starts = np.searchsorted(bounds[free], tried[:-1])
    sums, sizes = np.add.reduceat(sums, starts), np.add.reduceat(sizes, starts)
    rewards = settings.contrast * steps[np.searchsorted(bounds, tried)]
    most = min(len(best), len(ranking) - 1)
    searched = _best_partitions(sums, sizes, tried, rewards, spacing, most)
    return Scenes(ranking, n_automatic, searched)


def _distances(rows: Singles, lag: int) -> Doubles:
    """The squared distance from each shot to the one `lag` later."""
    norms, products = np.vecdot(rows, rows), np.vecdot(rows[lag:], rows[:-lag])
    distances: Doubles = np.maximum(norms[lag:] + norms[:-lag] - 2 * products, 1e-4, dtype=float)
    return distances


def _weights(looks: Looks, times: Doubles, tied: Mask, settings: _Settings) -> Doubles:
    """Shots share the weight of their take, so jump cuts do not make a take count for more.

    A cut to the other camera of a dialogue ends a take, even if the colours stay.
    """
    seconds = np.maximum(np.diff(times), 0.1)
    reverses = tied[1:-1] & (_distances(looks.edges, 1) > settings.other_camera)
    takes = np.cumsum(np.append(0, reverses | (_distances(looks.colours, 1) > settings.same_view)))
    weights: Doubles = seconds * np.bincount(takes, seconds)[takes] ** (settings.length_power - 1)
    weights[1:-1][reverses[:-1] & reverses[1:]] *= settings.dialogue
    return weights


def _tied(looks: Looks, times: Doubles, settings: _Settings) -> Mask:
    """For each bound of a shot, whether a shot before it returns after it."""
    count = len(times) - 1
    lags = range(1, min(MOST_BETWEEN + 2, count))
    # A product, since edges tell two cameras in one room apart, and colours survive a pan.
    distances = {
        lag: _distances(looks.colours, lag) * (_distances(looks.edges, lag) + 0.1) for lag in lags
    }
    tied = np.zeros(len(times), np.bool_)
    for lag in lags[1:]:
        first = np.arange(count - lag)
        # A shot between them may be a further part of either, so the most unlike one decides.
        unlike = np.max(
            [np.minimum(distances[k][first], distances[lag - k][first + k]) for k in range(1, lag)],
            axis=0,
        )
        returns = distances[lag] < settings.return_share * unlike
        returns &= times[first + lag] - times[first + 1] <= LONGEST_AWAY
        tied[first[returns, None] + np.arange(1, lag + 1)] = True
    return tied


def _best_partitions(
    sums: Singles, sizes: Doubles, bounds: Indices, rewards: Doubles, spacing: Spacing, most: int
) -> list[Indices]:
    """For 0 to `most` boundaries, the inner `bounds` with the least scatter less their `rewards`.

    `sums` and `sizes` are those of the weighted shots between the C bounds. O(C² (D + most)) time.
    """
    totals = np.cumsum(np.pad(sums, ((1, 0), (0, 0))), axis=0, dtype=float)
    products, reached = totals @ totals.T, np.cumsum(np.append(0, sizes))
    squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
    gains = np.full(squares.shape, -np.inf)
    fits = bounds >= spacing.earliest[bounds, None]
    np.divide(squares, reached - reached[:, None], out=gains, where=fits)
    gains += rewards
    scores, paths = gains[0], np.empty((len(bounds), 0), np.int64)
    partitions = [paths[-1]]
    for _ in range(most):
        options = scores[:, None] + gains
        scores, last = options.max(axis=0), options.argmax(axis=0)
        paths = np.column_stack([paths[last], bounds[last]])
        partitions.append(paths[-1].copy())
    return partitions
