"""Reduce features of any width and units to a few components."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles
from reelcut.events.columns import Columns
from reelcut.events.default.jumps import jump_scores
from reelcut_kernels.events.frames import remove_blips, step_products

N_COMPONENTS = 24  # Accuracy is level from 8 up. More keep faint steps in wide features exact.
MAX_BOOST = 6.0  # Enough for a step in one column of a hundred to make a leading component.
BLIP_FRAMES = 2  # So few frames that come and go are outliers, not an event,
BLIP_RATIO = 15.0  # if their squared distance is this many upper quartiles of the squared steps.

_AXIS_BLOCKS = 2048
_LOCAL_FRAMES = 16


class Components(NamedTuple):
    """The leading components, and what must be measured before the other columns are dropped."""

    points: NDArray[np.float32]
    """(K, width), of total variance at most 1, without the blips."""
    n_components: int
    """How many columns of `points` are components. The rest is room for the next stage."""
    jumps: NDArray[np.float32]
    blips: NDArray[np.bool_]


def leading_components(columns: Columns, width: int, *, one_unit: bool) -> Components:
    """Reduce (K, P) features in O(K P) time. `one_unit` says that their scales are comparable."""
    scales = np.sqrt(columns.shares if one_unit else _mixed_shares(columns))
    axes = _principal_axes(columns, scales).astype(np.float32)
    points = np.zeros((columns.n_frames, width), np.float32)
    products = np.zeros((columns.n_frames, 4), np.float32)
    for start, chunk in columns.chunks(overlap=3):
        frames, rows = (chunk * scales).astype(np.float32), slice(start, start + len(chunk))
        step_products(frames, products[rows])
        points[rows, : axes.shape[1]] = frames @ axes
    jumps = jump_scores(products)

    step_products(points, products)
    blips = np.zeros(len(jumps), np.bool_)
    # The second quantile serves sparse features, whose frequent blips are their noise.
    usual = max(np.quantile(products[:, 0], [0.75, 0.9]) * [1, 1 / 3])
    local = local_steps(products[:, 0])
    limits = np.maximum(local, np.float32(usual + 1e-10))
    limits *= BLIP_RATIO
    remove_blips(points, BLIP_FRAMES, limits, blips)
    jumps[blips] = 0
    variance = np.einsum("ij,ij->", points, points, dtype=float) / len(points)
    # In a sequence that is mostly still, the busy part sets the scale.
    points /= np.float32(np.sqrt(max(variance, local.max() / 4)) or 1)
    return Components(points, axes.shape[1], jumps, blips)


def local_steps(squares: NDArray[np.float32]) -> NDArray[np.float32]:
    """The usual squared step around each frame and after the last, on the busier side."""
    padded = np.pad(squares, (0, _LOCAL_FRAMES - len(squares) % _LOCAL_FRAMES), mode="reflect")
    usual = np.pad(np.sort(padded.reshape(-1, _LOCAL_FRAMES))[:, _LOCAL_FRAMES // 2], 1)
    busiest = np.maximum(usual[1:-1], np.maximum(usual[:-2], usual[2:]))
    return np.repeat(busiest, _LOCAL_FRAMES)[: len(squares) + 1]


def _mixed_shares(columns: Columns) -> Doubles:
    """Each column's share of the variance, where their units may differ.

    Standardising suits mixed units and ruins principal components, so each gets half a say.
    But a column that is mere noise gains little from being large.
    """
    even = columns.varying / max(columns.varying.sum(), 1)
    lasting = np.maximum(columns.correlations - 3 / np.sqrt(columns.n_frames), 0)
    # Where most directions will be dropped, a column that lasts must stand out from the noise.
    boost = np.clip(2 * (columns.n_columns / N_COMPONENTS - 1), 0, MAX_BOOST)
    shares: Doubles = even * (1 + boost * np.minimum(2 * lasting, 1))
    shares /= shares.sum() or 1
    shares += np.minimum(columns.shares, even + lasting)
    return shares / (shares.sum() or 1)


def _principal_axes(columns: Columns, scales: Doubles) -> Doubles:
    """Principal axes of the frames, or in a long sequence of short runs' sums."""
    run = -(-columns.n_frames // _AXIS_BLOCKS)
    sums = np.zeros((-(-columns.n_frames // run), columns.n_columns), np.float32)
    for start, chunk in columns.chunks():
        first, last = start // run, (start + len(chunk) - 1) // run + 1
        starts = np.maximum(np.arange(first, last) * run - start, 0)
        sums[first:last] += np.add.reduceat(chunk, starts) * scales
    # A few rounds of subspace iteration. Stopping early keeps a trace of every direction.
    width = min(2 * N_COMPONENTS, columns.n_columns)
    axes = np.random.default_rng(0).standard_normal((columns.n_columns, width))
    for _ in range(3):
        image = sums.T @ (sums @ axes.astype(np.float32))
        axes = np.linalg.qr(image + 1e-4 * np.abs(image).max() * axes)[0]
    scores = (sums @ axes.astype(np.float32)).astype(float)
    turns: Doubles = np.linalg.eigh(scores.T @ scores)[1]
    return axes @ turns[:, ::-1][:, :N_COMPONENTS]
