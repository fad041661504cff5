"""Reduce features of any width and units to a few components."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Doubles, Singles
from reelcut.events.columns import Columns
from reelcut.events.default.jumps import jump_scores
from reelcut_kernels.events.frames import step_products

MAX_BOOST = 6.0  # Enough for a step in one column of a hundred to make a leading component.

_MOST_RUNS = 16384  # They are held in memory.
_WIDEST = 512  # More columns are folded onto this many, with random signs.
_RUNS_PER_COLUMN = 128  # With fewer, the leading axes would be those in which noise looks slow.


class Components(NamedTuple):
    """The leading components, and what must be measured before the other columns are dropped."""

    points: Singles
    """(K, D), of total variance at most 1."""
    jumps: Singles
    """(K + 1,): how far each step stands out."""


def leading_components(columns: Columns, count: int, *, one_unit: bool) -> Components:
    """Reduce (K, P) features in O(K P) time. `one_unit` says that their scales are comparable."""
    scales = np.sqrt(columns.shares if one_unit else _mixed_shares(columns, count))
    axes = _principal_axes(columns, scales, count)
    points = np.empty((columns.n_frames, axes.shape[1]), np.float32)
    products = np.zeros((columns.n_frames, 4), np.float32)
    for start, frames in _folded(columns, scales, overlap=3):
        rows = slice(start, start + len(frames))
        step_products(frames, products[rows])
        points[rows] = frames @ axes
    return Components(points, jump_scores(products))


def _mixed_shares(columns: Columns, count: int) -> Doubles:
    """Each column's share of the variance, where their units may differ.

    Standardising suits mixed units and ruins principal components, so each gets half a say.
    But a column that is mere noise gains little from being large.
    """
    even = columns.varying / max(columns.varying.sum(), 1)
    lasting = np.maximum(columns.correlations - 3 / np.sqrt(columns.n_frames), 0)
    # Where most directions will be dropped, a column that lasts must stand out from the noise.
    boost = np.clip(2 * (columns.n_columns / count - 1), 0, MAX_BOOST)
    shares: Doubles = even * (1 + boost * np.minimum(2 * lasting, 1))
    shares /= shares.sum() or 1
    shares += np.minimum(columns.shares, even + lasting)
    return shares / (shares.sum() or 1)


def _folded(columns: Columns, scales: Doubles, overlap: int = 0) -> Iterator[tuple[int, Singles]]:
    """Yield scaled chunks of at most `_WIDEST` columns. Folding nearly keeps every distance."""
    folds = -(-columns.n_columns // _WIDEST)
    if folds > 1:
        scales = scales * np.random.default_rng(0).choice([-1, 1], len(scales))
    for start, chunk in columns.chunks(overlap):
        chunk *= scales
        if folds > 1:
            padded = np.pad(chunk, ((0, 0), (0, -columns.n_columns % _WIDEST)))
            chunk = padded.reshape(len(chunk), folds, _WIDEST).sum(axis=1)
        yield start, chunk.astype(np.float32)


def _principal_axes(columns: Columns, scales: Doubles, count: int) -> Singles:
    """Principal axes of the frames or, in a long sequence, of the sums of short runs."""
    width = min(columns.n_columns, _WIDEST)
    run = -(-columns.n_frames // min(max(_RUNS_PER_COLUMN * width, 2048), _MOST_RUNS))
    sums = np.zeros((-(-columns.n_frames // run), width), np.float32)
    for start, frames in _folded(columns, scales):
        first, last = start // run, (start + len(frames) - 1) // run + 1
        starts = np.maximum(np.arange(first, last) * run - start, 0)
        sums[first:last] += np.add.reduceat(frames, starts)
    # A rhythm can cancel within every run, so the last frames have a small say too.
    scatter = sums.T @ sums + 1e-3 * frames.T @ frames
    values, axes = np.linalg.eigh(scatter.astype(float))
    count = min(count, max(int((values > 1e-12 * values[-1]).sum()), 1))
    values, axes = values[::-1], axes[:, ::-1]
    # With more columns than frames, the leading axes are fitted to noise. As in probabilistic PCA,
    # each then counts for what it has over the first that is dropped.
    dropped = 0.99 * values[count] if count < len(sums) < columns.n_columns else 0
    kept = np.sqrt(1 - max(dropped, 0) / np.maximum(values[:count], 1e-30))
    leading: Singles = (axes[:, :count] * kept).astype(np.float32)
    return leading
