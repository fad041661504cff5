"""The leading eigenvectors of a normalised affinity matrix that is known only by its products."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Singles
from reelcut.progress import track

Operator = Callable[[Singles, float, float, float, Singles], None]
"""`operator(x, gain, shift, keep, out)` sets out <- gain * (M @ x) + shift * x + keep * out."""

# Every residual |M v - λ v| must fall to a twentieth of the range of eigenvalues in the block,
# within these bounds. Tighter ones cost time and leave the clusters as good as they were.
RELATIVE_TOLERANCE = 0.05
MIN_TOLERANCE, MAX_TOLERANCE = 5e-5, 1e-3
MAX_ROUNDS = 30  # Video takes about six.
MAX_GROWTH = 300.0  # A round may favour one vector this much before float32 loses the others.


def block_width(size: int, rank: int) -> int:
    """How many vectors are iterated. The spare ones open a gap below the last one wanted."""
    width = 32 * math.ceil((1.2 * rank + 4) / 32)
    return size if size <= 4 * width else width


def leading_eigenpairs(
    operator: Operator, size: int, rank: int, rng: np.random.Generator
) -> tuple[Singles, Singles]:
    """The `rank` largest eigenvalues, descending, and their vectors (size, rank).

    M is symmetric, with eigenvalues from -1 to 1. Chebyshev-filtered subspace iteration (Zhou
    and Saad 2007) shares each product among a block of vectors, finds repeated eigenvalues, and
    holds only two blocks. A small M is solved in one round, with the identity as the block.
    """
    width = block_width(size, rank)
    if width == size:
        vectors = np.eye(size, dtype=np.float32)
    else:
        vectors = rng.random((size, width), dtype=np.float32)
        vectors -= 0.5
    spare = np.zeros_like(vectors)
    for remaining in track(range(MAX_ROUNDS)[::-1], "eigenvectors", 0, "rounds"):
        values, residuals = _rayleigh_ritz(operator, vectors, spare)
        worst = float(residuals[:rank].max())
        tolerance = np.clip(RELATIVE_TOLERANCE * (1 - values[-1]), MIN_TOLERANCE, MAX_TOLERANCE)
        if worst <= tolerance or width == size or not remaining:
            break
        # Where many eigenvalues are equal, the block's last is no lower than the last one wanted.
        cut = max(min(values[-1], values[rank - 1] - worst / 2), -0.9)
        degree = min(
            _degree(cut, at=1, growth=MAX_GROWTH),
            _degree(cut, at=values[rank - 1], growth=2 * worst / tolerance),
        )
        vectors, spare = _filter(operator, vectors, spare, cut, degree)
    del spare
    return values[:rank].astype(np.float32), np.ascontiguousarray(vectors[:, :rank])


def whitening(gram: NDArray[Any]) -> Doubles:
    """The matrix that makes vectors orthonormal, given their inner products."""
    values, rotation = np.linalg.eigh(gram.astype(np.float64))
    noise = max(values[-1] * np.finfo(gram.dtype).eps, np.finfo(np.float32).tiny)
    return np.asarray(rotation / np.sqrt(np.maximum(values, noise)))


def _degree(cut: float, *, at: float, growth: float) -> int:
    """The degree at which the filter for `cut` multiplies an eigenvalue's vector by `growth`."""
    rate = math.acosh(1 + 2 * max(at - cut, MIN_TOLERANCE / 2) / (cut + 1))
    return math.ceil(math.acosh(growth) / rate)


def _filter(
    operator: Operator, vectors: Singles, spare: Singles, cut: float, degree: int
) -> tuple[Singles, Singles]:
    """Apply the Chebyshev polynomial that stays within ±1 from -1 to `cut` and soars above."""
    centre, half_width = (cut - 1) / 2, (cut + 1) / 2
    for order in range(degree):
        gain = (2 if order else 1) / half_width
        operator(vectors, gain, -gain * centre, -1 if order else 0, spare)
        vectors, spare = spare, vectors
    return vectors, spare


def _rayleigh_ritz(operator: Operator, vectors: Singles, spare: Singles) -> tuple[Doubles, Doubles]:
    """Turn `vectors` into the best eigenvectors in their span. Return values and residuals."""
    np.matmul(vectors, whitening(vectors.T @ vectors).astype(np.float32), out=spare)
    basis, image = spare, vectors
    operator(basis, 1, -1, 0, image)  # M - I keeps the digits of eigenvalues near 1.
    polish = whitening(basis.T @ basis)
    shifted, rotation = np.linalg.eigh(polish.T @ (basis.T @ image) @ polish)
    shifted, rotation = shifted[::-1], polish @ rotation[:, ::-1]
    squares = ((image.T @ image) @ rotation * rotation).sum(axis=0) - shifted**2
    np.matmul(basis, rotation.astype(np.float32), out=vectors)
    return shifted + 1, np.sqrt(np.maximum(squares, 0))
