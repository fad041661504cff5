"""Dense, obvious versions of the events stages."""

from itertools import combinations, pairwise

import numpy as np


def standardised_components(rows, count):
    deviation = rows.std(axis=0)
    rows = (rows - rows.mean(axis=0)) / np.where(deviation > 1e-12, deviation, 1)
    left, values, _ = np.linalg.svd(rows, full_matrices=False)
    return (left * values)[:, :count]


def patch_distances(frames, half):
    padded = np.pad(frames, ((half, half), (0, 0)), mode="reflect")
    offsets = [offset for offset in range(2 * half + 1) if offset != half]
    patches = np.hstack([padded[offset : offset + len(frames)] for offset in offsets])
    return ((patches[:, None] - patches) ** 2).sum(axis=2)


def within_window(count, window):
    apart = np.abs(np.subtract.outer(np.arange(count), np.arange(count)))
    return apart <= (count if window is None else window / 2)


def nonlocal_features(frames, half, count, window):
    distances, inside = patch_distances(frames, half), within_window(len(frames), window)
    rows = np.exp(-distances * np.log(2) / np.median(distances[inside])) * inside
    return standardised_components(rows / rows.sum(axis=1, keepdims=True), count)


def merge_order(rows, *, ward=False, pinned=()):
    """Boundaries from the last removed to the first, and their costs."""
    edges, removed = list(range(len(rows) + 1)), []
    while len(edges) > 2:
        means = np.array([rows[start:end].mean(axis=0) for start, end in pairwise(edges)])
        costs, sizes = (np.diff(means, axis=0) ** 2).sum(axis=1), np.diff(edges)
        if ward:
            costs = costs / (1 / sizes[:-1] + 1 / sizes[1:])
        best = np.argmin(np.where(np.isin(edges[1:-1], pinned), 1e300, costs))
        removed.append((edges.pop(best + 1), costs[best]))
    return [edge for edge, _ in removed[::-1]], [cost for _, cost in removed[::-1]]


def published(features, half_patch=2, n_components=6, n_nonlocal_components=6, window=None):
    frames = standardised_components(features, n_components)
    return merge_order(nonlocal_features(frames, half_patch, n_nonlocal_components, window))[0]


def segment_cost(signal, start, end):
    levels, weights = signal.levels[start:end].astype(float), signal.precisions[start:end, None]
    steps = signal.reach * (weights[1:] * np.diff(levels, axis=0) ** 2).sum(axis=0) / 2
    count = end - start

    def scatters(degree, weights):
        design = np.vander(np.arange(count), degree + 1) * np.sqrt(weights, dtype=float)
        target = levels * np.sqrt(weights, dtype=float)
        return ((target - design @ np.linalg.lstsq(design, target)[0]) ** 2).sum(axis=0)

    def fitted(degree):
        pairs = zip(steps, scatters(degree, weights), strict=True)
        variance = scatters(degree, 1).sum() / count
        spread = signal.spread_weight * count * variance / (variance + signal.variance)
        return sum(q * (2 - q / s) if s > q else s for q, s in pairs) + spread

    def matrix(lower):
        full = np.zeros((3, 3))
        full[np.tril_indices(3)] = lower
        return full + np.tril(full, -1).T

    moves = signal.moves[start + 1 : end].astype(float)
    own, n_moves = matrix(moves @ signal.products[start + 1 : end]), moves.sum() + 1
    usual = matrix(signal.usual_products)
    prior = max(np.trace(own) / n_moves / np.trace(usual), 1)
    motion = n_moves * np.log(np.linalg.det(np.eye(3) + (own + prior * usual) / n_moves))
    theirs, ours = np.repeat(signal.patterns, 4, axis=0)[start:end].sum(axis=0).reshape(2, -1)
    pattern = theirs @ (theirs + ours) / count
    return min(fitted(0), fitted(1) + 1.5) + signal.motion_weight * motion - pattern


def total_cost(signal, edges):
    costs = sum(segment_cost(signal, start, end) for start, end in pairwise(edges))
    return costs + sum(1 - signal.jumps[edge] for edge in edges[1:-1])


def subsets(edges, count=None):
    """Every choice of `edges` that keeps both ends, or those with `count` segments."""
    for size in range(len(edges) - 1) if count is None else [count - 1]:
        for inner in combinations(edges[1:-1], size):
            yield [edges[0], *inner, edges[-1]]


def window_contrasts(rows, width):
    contrasts = np.zeros(len(rows))
    for t in range(1, len(rows)):
        before, after = rows[max(t - width, 0) : t], rows[t : t + width]
        distance = ((before.mean(axis=0) - after.mean(axis=0)) ** 2).sum()
        contrasts[t] = distance / (1 / len(before) + 1 / len(after))
    return contrasts
