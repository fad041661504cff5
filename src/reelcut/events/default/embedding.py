"""Describe each frame by its similarity to landmark frames from the whole sequence."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Singles
from reelcut.events.columns import Columns
from reelcut.events.default.components import N_COMPONENTS, leading_components, local_steps
from reelcut_kernels.events.frames import landmark_similarities

LOOK = slice(0, N_COMPONENTS + 4)
"""The columns that say what a frame looks like."""
MOTION = slice(LOOK.stop, LOOK.stop + 12)
"""The columns that say how fast the features move around it."""

# Accuracy is level from about half these sizes upwards.
N_LANDMARKS = 128
N_MOVING_COMPONENTS = 8

LOOK_BANDWIDTH = 4.0  # In total variances. Narrower lets noise hide short events.
MOTION_BANDWIDTH = 8.0  # The same, in variances that the log energy of white noise has.
MOTION_LAGS = (1, 4)  # Two lags tell a faster rhythm from a larger one.
QUIET_SHARE = 0.05  # Motion below this share of the usual energy counts as none.

_CHUNK_ROWS = 2048


class Embedding(NamedTuple):
    """All that the later stages know about the frames."""

    vectors: Singles
    """(K, 40): LOOK, then MOTION. In each, inner products approximate a similarity in 0-1."""
    jumps: Singles
    """(K + 1,): how far each frame's step from the one before stands out."""
    blips: NDArray[np.bool_]
    """(K + 1,): the starts and ends of outliers, which `vectors` and `jumps` leave out."""
    unrest: Singles
    """(K + 1,): the variance of LOOK around each frame, if it were white noise."""

    def between(self, start: int, end: int) -> "Embedding":
        """A view of some frames."""
        edges = slice(start, end + 1)
        return Embedding(
            self.vectors[start:end], self.jumps[edges], self.blips[edges], self.unrest[edges]
        )


def by_column(views: Doubles) -> Doubles:
    """Spread a value for LOOK and one for MOTION over their columns."""
    return np.repeat(views, [LOOK.stop, MOTION.stop - MOTION.start])


def embed(columns: Columns, *, one_unit: bool) -> Embedding:
    """Compare each frame's look and motion with those of the landmarks, in O(K P) time."""
    components = leading_components(columns, MOTION.stop, one_unit=one_unit)
    # The vectors overwrite the components. Motion goes first, as it reads the frames around.
    vectors, points = components.points, components.points[:, : components.n_components]
    marks, scale = _landmark_frames(points), np.float32(LOOK_BANDWIDTH**-0.5)
    _write_similarities(
        _motion_energies(points[:, :N_MOVING_COMPONENTS]), marks, vectors[:, MOTION]
    )
    _write_similarities(lambda frames: points[frames] * scale, marks, vectors[:, LOOK])
    squares = np.zeros(len(vectors), np.float32)
    for start in range(1, len(vectors), _CHUNK_ROWS):
        moves = np.diff(vectors[start - 1 : start + _CHUNK_ROWS, LOOK], axis=0)
        np.einsum("ij,ij->i", moves, moves, out=squares[start : start + _CHUNK_ROWS])
    squares /= 2
    return Embedding(vectors, components.jumps, components.blips, local_steps(squares))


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
        # Nor are steps on both sides of a short event: over a long lag, a still frame gets nowhere.
        reach = 2 * MOTION_LAGS[1] ** 2 * (energy[:, 0] + typical[0])
        np.minimum(energy[:, 1], reach, out=energy[:, 1])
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


def _write_similarities(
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
    projection = np.zeros((len(marks), out.shape[1]), np.float32)
    projection[:, :count] = axes[:, -count:] / np.sqrt(values[-count:])
    centre = gram.mean(axis=0)
    for start in range(0, len(out), _CHUNK_ROWS):
        rows = similarities(np.arange(start, min(start + _CHUNK_ROWS, len(out))))
        rows -= centre
        out[start : start + _CHUNK_ROWS] = rows @ projection
