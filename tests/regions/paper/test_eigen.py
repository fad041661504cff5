from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelcut.regions.paper import scratch
from reelcut.regions.paper.eigen import MAX_TOLERANCE, apply_filter, leading_eigenvectors
from reelcut.regions.paper.vectors import Vectors

SIZE = 500
SPECTRA = {
    "spread": np.linspace(1, -1, SIZE),
    "crowded near 1": 1 - 2 * np.linspace(0, 1, SIZE) ** 3,
    "more repeats than vectors": np.r_[np.ones(200), np.linspace(0.9, -1, SIZE - 200)],
    "low rank": np.r_[1, 0.5, np.zeros(SIZE - 2)],
    "zero": np.zeros(SIZE),
}


class Split:
    """A matrix in equal frames."""

    def __init__(self, matrix, n_frames):
        self.sizes = [len(matrix) // n_frames] * n_frames
        self.blocks = matrix.reshape(n_frames, self.sizes[0], n_frames, self.sizes[0])

    def add_product(self, frame, other, gain, x, out):
        out += np.float32(gain) * (self.blocks[frame, :, other] @ x)


@given(st.integers(1, 7), st.integers(1, 9), st.integers(1, 5), st.sampled_from([0, 200, 10**6]))
def test_the_filter_is_a_chebyshev_polynomial(n_frames, degree, tile_width, room):
    rng, frames = np.random.default_rng(0), np.arange(3 * n_frames) // 3
    matrix = rng.uniform(-0.05, 0.05, (len(frames),) * 2) * (abs(frames[:, None] - frames) < 2)
    values, basis = np.linalg.eigh(matrix + matrix.T)
    start = rng.standard_normal((n_frames, 3, 5), np.float32)
    with patch.object(scratch, "ROOM", room), scratch.Scratch() as held:
        vectors = Vectors(held, n_frames, 5, tile_width)
        for frame, rows in enumerate(start):
            vectors[frame] = rows.copy()
        apply_filter(Split((matrix + matrix.T).astype("f4"), n_frames), vectors, 0.1, degree, 1)
        found = np.concatenate(list(vectors))
    gains = np.polynomial.Chebyshev.basis(degree, domain=[-1, 0.1])(values)
    np.testing.assert_allclose(found, basis * gains @ basis.T @ start.reshape(-1, 5), atol=2e-3)


@pytest.mark.parametrize("rank", [1, 20, 150, SIZE])
@pytest.mark.parametrize("name", SPECTRA)
def test_known_eigenpairs_are_found(name, rank):
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.standard_normal((SIZE, SIZE)))[0]
    matrix = (basis * SPECTRA[name] @ basis.T).astype(np.float32)

    block, ritz = leading_eigenvectors(Split(matrix, 2), rank, scratch.Scratch(), rng)
    values, vectors = ritz.values[:rank], np.concatenate(list(block)) @ ritz.rotation[:, :rank]
    np.testing.assert_allclose(values, SPECTRA[name][:rank], atol=1e-4)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(rank), atol=1e-4)
    residuals = np.linalg.norm(matrix @ vectors - vectors * values, axis=0)
    assert residuals.max() < 1.1 * MAX_TOLERANCE
