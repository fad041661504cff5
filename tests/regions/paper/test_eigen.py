import numpy as np
import pytest

from reelcut.regions.paper.eigen import MAX_TOLERANCE, leading_eigenpairs

SIZE = 500
SPECTRA = {
    "spread": np.linspace(1, -1, SIZE),
    "crowded near 1": 1 - 2 * np.linspace(0, 1, SIZE) ** 3,
    "more repeats than vectors": np.r_[np.ones(200), np.linspace(0.9, -1, SIZE - 200)],
    "low rank": np.r_[1, 0.5, np.zeros(SIZE - 2)],
    "zero": np.zeros(SIZE),
}


@pytest.mark.parametrize("rank", [1, 20, 150, SIZE])
@pytest.mark.parametrize("name", SPECTRA)
def test_known_eigenpairs_are_found(name, rank):
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.standard_normal((SIZE, SIZE)))[0]
    matrix = (basis * SPECTRA[name] @ basis.T).astype(np.float32)

    def operator(x, gain, shift, keep, out):
        out[:] = gain * (matrix @ x) + shift * x + keep * out

    values, vectors = leading_eigenpairs(operator, SIZE, rank, rng)
    np.testing.assert_allclose(values, SPECTRA[name][:rank], atol=1e-4)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(rank), atol=1e-4)
    residuals = np.linalg.norm(matrix @ vectors - vectors * values, axis=0)
    assert residuals.max() < 1.1 * MAX_TOLERANCE
