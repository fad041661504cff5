"""Describe each frame by its similarity to landmark frames from the whole sequence."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.events.columns import Columns
from reelcut.events.jumps import jump_scores
from reelcut_kernels.events.frames import landmark_similarities, remove_blips, step_products

Singles = NDArray[np.float32]
Floats = NDArray[np.float64]

LOOK = slice(0, 20)
"""The columns that say what a frame looks like."""
MOTION = slice(20, 32)
"""The columns that say how fast the features move around it."""

# Accuracy is level from about half these sizes upwards.
N_COMPONENTS = 16
N_LANDMARKS = 128
N_MOVING_COMPONENTS = 8

LOOK_BANDWIDTH = 2.0  # In total variances, which makes it the mean squared distance.
MOTION_BANDWIDTH = 8.0  # The same, in variances that the log energy of white noise has.
MOTION_LAGS = (1, 4)  # Two lags tell a faster rhythm from a larger one.
QUIET_SHARE = 0.05  # Motion below this share of the usual energy counts as none.
MAX_BOOST = 6.0  # Enough for a step in one column of a hundred to make a leading component.
BLIP_FRAMES = 2  # So few frames that come and go are outliers, not an event,
BLIP_RATIO = 15.0  # if their squared distance is this many upper quartiles of the squared steps.

_AXIS_BLOCKS = 2048
_CHUNK_ROWS = 2048


class Embedding(NamedTuple):
    """All that the later stages know about the frames."""

    vectors: Singles
    """(K, 32): LOOK, then MOTION. In each, inner products approximate a similarity in 0-1."""
    jumps: Singles
    """(K + 1,): how far each frame's step from the one before stands out."""
    blips: NDArray[np.bool_]
    """(K + 1,): the starts and ends of outliers, which `vectors` and `jumps` leave out."""

    def between(self, start: int, end: int) -> "Embedding":
        """A view of some frames."""
        edges = slice(start, end + 1)
        return Embedding(self.vectors[start:end], self.jumps[edges], self.blips[edges])


def by_column(views: Floats) -> Floats:
    """Spread a value for LOOK and one for MOTION over their columns."""
    return np.repeat(views, [LOOK.stop, MOTION.stop - MOTION.start])


def embed(columns: Columns, *, one_unit: bool) -> Embedding:
    """Embed (K, P) features in O(K P) time. `one_unit` says that their scales are comparable."""
    scales = np.sqrt(columns.shares if one_unit else _mixed_shares(columns))
    axes = _principal_axes(columns, scales).astype(np.float32)
    points = np.empty((columns.n_frames, axes.shape[1]), np.float32)
    products = np.zeros((columns.n_frames, 3))
    for start, chunk in columns.chunks(overlap=3):
        frames, rows = (chunk * scales).astype(np.float32), slice(start, start + len(chunk))
        step_products(frames, products[rows])
        np.matmul(frames, axes, out=points[rows])
    jumps = jump_scores(products)

    step_products(points, products)
    blips = np.zeros(len(jumps), np.bool_)
    remove_blips(points, BLIP_FRAMES, BLIP_RATIO * np.quantile(products[:, 0], 0.75) + 1e-9, blips)
    jumps[blips] = 0
    variance = np.einsum("ij,ij->", points, points, dtype=float) / len(points)
    points /= np.float32(np.sqrt(LOOK_BANDWIDTH * variance) or 1)

    vectors = np.zeros((columns.n_frames, MOTION.stop), np.float32)
    marks = _landmark_frames(points)
    _add_similarities(lambda frames: points[frames], marks, vectors[:, LOOK])
    _add_similarities(_motion_energies(points[:, :N_MOVING_COMPONENTS]), marks, vectors[:, MOTION])
    return Embedding(vectors, jumps, blips)


def _mixed_shares(columns: Columns) -> Floats:
    """Each column's share of the variance, where their units may differ.

    Standardising suits mixed units and ruins principal components, so each gets half a say.
    But a column that is mere noise gains little from being large.
    """
    even = columns.varying / max(columns.varying.sum(), 1)
    lasting = np.maximum(columns.correlations - 3 / np.sqrt(columns.n_frames), 0)
    # Where most directions will be dropped, a column that lasts must stand out from the noise.
    boost = np.clip(2 * (columns.n_columns / N_COMPONENTS - 1), 0, MAX_BOOST)
    shares: Floats = even * (1 + boost * np.minimum(2 * lasting, 1))
    shares /= shares.sum() or 1
    shares += np.minimum(columns.shares, even + lasting)
    return shares / (shares.sum() or 1)


def _principal_axes(columns: Columns, scales: Floats) -> Floats:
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
    turns: Floats = np.linalg.eigh(scores.T @ scores)[1]
    return axes @ turns[:, ::-1][:, :N_COMPONENTS]


def _landmark_frames(points: Singles) -> NDArray[np.int64]:
    """Frames from all over the sequence, and the extreme ones, so that a rare state has one."""
    count = min(N_LANDMARKS, len(points))
    jitter = np.random.default_rng(0).random(count)  # Even spacing could lock on to a rhythm.
    spread = ((np.arange(count) + jitter) * len(points) / count).astype(np.int64)
    starts = range(0, len(points), _CHUNK_ROWS)
    extremes = np.array([s + np.abs(points[s : s + _CHUNK_ROWS]).argmax(axis=0) for s in starts])
    axes = np.arange(points.shape[1])
    return np.union1d(spread, extremes[np.abs(points[extremes, axes]).argmax(axis=0), axes])


def _motion_energies(points: Singles) -> Callable[[NDArray[np.int64]], Singles]:
    """A function from frame numbers to the log energy of each component's change around them."""
    last = len(points) - 1

    def one_sided(frames: NDArray[np.int64]) -> tuple[Singles, Singles]:
        lags, own = np.array(MOTION_LAGS), points[frames, None]
        before = points[np.minimum(np.abs(frames[:, None] - lags), last)]
        after = points[np.maximum(last - np.abs(last - frames[:, None] - lags), 0)]
        return (before - own) ** 2, (after - own) ** 2

    def both_sides(before: Singles, after: Singles) -> Singles:
        # A step shows on one side only, and is no motion.
        energy: Singles = np.minimum(before + after, 4 * (np.minimum(before, after) + typical))
        return energy

    count = min(len(points), 2 * _CHUNK_ROWS)
    sample = one_sided(np.random.default_rng(0).choice(len(points), count, replace=False))
    typical = np.median(sample[0], axis=0)
    usual = both_sides(*sample).mean(axis=0)
    # Components that hold only rounding errors stay below the floor.
    floor = QUIET_SHARE * usual + np.float32(1e-6) * usual.max() + np.float32(1e-12)
    scale = np.float32((MOTION_BANDWIDTH * floor.size) ** -0.5)

    def energies(frames: NDArray[np.int64]) -> Singles:
        logs: Singles = np.log(both_sides(*one_sided(frames)) / floor + 1) * scale
        return logs.reshape(len(frames), -1)

    return energies


def _add_similarities(
    describe: Callable[[NDArray[np.int64]], Singles], marks: NDArray[np.int64], out: Singles
) -> None:
    """Fill `out` with the leading components of each frame's similarities to the landmarks.

    Whitened as in Nyström's method, so that distances between means compare distributions.
    """
    landmarks = np.ascontiguousarray(describe(marks).T)

    def similarities(frames: NDArray[np.int64]) -> Singles:
        rows = np.empty((len(frames), len(marks)), np.float32)
        landmark_similarities(describe(frames), landmarks, rows)
        return rows

    gram = similarities(marks)
    values, axes = np.linalg.eigh(gram.astype(float))
    count = min(out.shape[1], int((values > 1e-5 * values[-1]).sum()))
    projection = (axes[:, -count:] / np.sqrt(values[-count:])).astype(np.float32)
    centre = gram.mean(axis=0)
    for start in range(0, len(out), _CHUNK_ROWS):
        rows = similarities(np.arange(start, min(start + _CHUNK_ROWS, len(out))))
        rows -= centre
        out[start : start + _CHUNK_ROWS, :count] = rows @ projection
