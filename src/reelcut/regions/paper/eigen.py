"""The leading eigenvectors of a normalised affinity matrix that is known only by its products.

Chebyshev-filtered subspace iteration (Zhou and Saad 2007) shares each product among a block of
vectors, finds repeated eigenvalues, and needs only a few frames of the block in memory. SciPy's
solvers hold several whole blocks, which at the paper's size take 1.4 GB each.
"""

import math
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut import progress
from reelcut.arrays import Doubles, Singles
from reelcut.regions.paper.scratch import Scratch
from reelcut.regions.paper.vectors import Banded, Vectors, beside, windows
from reelcut_kernels.regions.paper.products import blend

# Every residual |M v - λ v| must fall to a twentieth of the range of eigenvalues in the block,
# within these bounds. Tighter ones cost time and leave the clusters as good as they were.
RELATIVE_TOLERANCE = 0.05
MIN_TOLERANCE, MAX_TOLERANCE = 5e-5, 1e-3
MAX_GROWTH = 300.0  # A round may favour one vector this much before float32 loses the others.
MAX_DEGREE = 100  # A filter holds two tiles for each degree.
MAX_PRODUCTS = 3000  # Reached only where eigenvalues tie.
USUAL_PRODUCTS = 250  # For the progress bar.
FILTER_BYTES = 900_000_000
LANES = 32  # Tiles are a multiple of this wide, which the products' loops take at once.


class Ritz(NamedTuple):
    """The best eigenpairs in the span of some vectors, by falling value."""

    values: Doubles
    rotation: Doubles
    """From the vectors to the eigenvectors."""
    residuals: Doubles


def block_width(size: int, rank: int) -> int:
    """How many vectors are iterated. The spare ones open a gap below the last one wanted."""
    width = LANES * math.ceil((1.2 * rank + 4) / LANES)
    return size if size <= 4 * width else width


def filter_bytes(n_frames: int, rows: int, degree: int) -> int:
    """What a filter holds for each column of a tile, with `rows` a frame."""
    return 8 * min(n_frames, degree + 2) * max(rows, 1)


def new_vectors(scratch: Scratch, matrix: Banded, width: int, degree: int) -> Vectors:
    """Room for vectors, in equal tiles that are as wide as a filter of this degree can hold."""
    most = FILTER_BYTES // filter_bytes(len(matrix.sizes), max(matrix.sizes), degree)
    n_tiles = math.ceil(width / max(most // LANES * LANES, LANES))
    return Vectors(scratch, len(matrix.sizes), width, LANES * math.ceil(width / n_tiles / LANES))


def leading_eigenvectors(
    matrix: Banded, rank: int, scratch: Scratch, rng: np.random.Generator, slack: float = 1
) -> tuple[Vectors, Ritz]:
    """Iterate from a random start until the first `rank` Ritz vectors have converged.

    A small matrix is solved in one round, with the identity as the block.
    """
    size, n_products = sum(matrix.sizes), 0
    vectors = new_vectors(scratch, matrix, block_width(size, rank), MAX_DEGREE)
    for frame, count in enumerate(matrix.sizes):
        if vectors.width == size:
            vectors[frame] = np.eye(count, size, sum(matrix.sizes[:frame]), np.float32)
        else:
            vectors[frame] = rng.random((count, vectors.width), np.float32) - np.float32(0.5)
    if vectors.width < size:  # Random vectors have nothing to say about where to cut.
        _filter_and_whiten(matrix, vectors, 0, _degree(0, at=1, growth=MAX_GROWTH))
    while True:
        values, _, residuals = ritz = rayleigh_ritz(matrix, vectors, 1 / USUAL_PRODUCTS)
        worst = float(residuals[:rank].max())
        tolerance = slack * np.clip(
            RELATIVE_TOLERANCE * (1 - values[-1]), MIN_TOLERANCE, MAX_TOLERANCE
        )
        if worst <= tolerance or vectors.width == size or n_products >= MAX_PRODUCTS:
            return vectors, ritz
        # Where many eigenvalues are equal, the block's last is no lower than the last one wanted.
        cut = max(min(values[-1], values[rank - 1] - worst / 2), -0.9)
        degree = min(
            _degree(cut, at=1, growth=MAX_GROWTH),
            _degree(cut, at=values[rank - 1], growth=2 * worst / tolerance),
            MAX_DEGREE,
        )
        _filter_and_whiten(matrix, vectors, cut, degree)
        n_products += degree


def _filter_and_whiten(matrix: Banded, vectors: Vectors, cut: float, degree: int) -> None:
    apply_filter(matrix, vectors, cut, degree, degree / USUAL_PRODUCTS)
    basis = whitening(reduce(np.add, (_gram(rows, rows) for rows in vectors)))
    for frame, rows in enumerate(vectors.times(basis)):
        vectors[frame] = rows


def apply_filter(matrix: Banded, vectors: Vectors, cut: float, degree: int, part: float) -> None:
    """Apply the Chebyshev polynomial that stays within ±1 from -1 to `cut` and soars above.

    A step at one frame needs the step before at the next frame and no later one. So all steps
    move through the clip together, a frame apart, and each tile is read and written once.
    `part` is the share of its stage that this takes.
    """
    centre, half_width, n_frames = (cut - 1) / 2, (cut + 1) / 2, vectors.n_frames
    for left in vectors.lefts:
        terms: tuple[dict[int, Singles], ...] = {0: vectors.tile(0, left)}, {}  # Even and odd.
        for front in range(n_frames + degree):
            if front + 1 < n_frames:
                terms[0][front + 1] = vectors.tile(front + 1, left)
            for step in range(max(front + 1 - n_frames, 0), min(front + 1, degree)):
                frame, latest, earlier = front - step, terms[step % 2], terms[1 - step % 2]
                if step == 0:
                    earlier[frame] = np.zeros_like(latest[frame])
                gain = (2 if step else 1) / half_width
                blend(latest[frame], np.float32(-gain * centre), np.float32(-1), earlier[frame])
                for other in beside(frame, n_frames):
                    matrix.add_product(frame, other, gain, latest[other], earlier[frame])
                progress.advance(part / (degree * n_frames * len(vectors.lefts)))
            if (done := front - degree) >= 0:
                vectors.set_tile(done, left, terms[degree % 2].pop(done))
                del terms[1 - degree % 2][done]


def rayleigh_ritz(matrix: Banded, vectors: Vectors, part: float) -> Ritz:
    """In one pass. The vectors must be near enough orthogonal for float32."""
    gram, projected, squares = np.zeros((3, vectors.width, vectors.width))
    for frame, window in windows(vectors, vectors.n_frames):
        image = -window[frame]  # M - I keeps the digits of eigenvalues near 1.
        for other in window:
            matrix.add_product(frame, other, 1, window[other], image)
        gram += _gram(window[frame], window[frame])
        projected += _gram(window[frame], image)
        squares += _gram(image, image)
        del image
        progress.advance(part / vectors.n_frames)
    basis = whitening(gram)
    shifted, turns = np.linalg.eigh(basis.T @ projected @ basis)
    shifted, rotation = shifted[::-1], basis @ turns[:, ::-1]
    residuals = np.sqrt(np.maximum((squares @ rotation * rotation).sum(axis=0) - shifted**2, 0))
    return Ritz(shifted + 1, rotation, residuals)


def whitening(gram: NDArray[Any], precision: type[np.floating] = np.float32) -> Doubles:
    """The matrix that makes vectors orthonormal, given their inner products."""
    values, rotation = np.linalg.eigh(gram.astype(np.float64))
    noise = max(values[-1] * np.finfo(precision).eps, np.finfo(np.float32).tiny)
    return np.asarray(rotation / np.sqrt(np.maximum(values, noise)))


def _gram(first: Singles, second: Singles) -> Doubles:
    return (first.T @ second).astype(np.float64)


def _degree(cut: float, *, at: float, growth: float) -> int:
    """The degree at which the filter for `cut` multiplies an eigenvalue's vector by `growth`."""
    rate = math.acosh(1 + 2 * max(at - cut, MIN_TOLERANCE / 2) / (cut + 1))
    return math.ceil(math.acosh(growth) / rate)
