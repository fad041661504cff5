import numpy as np
import pytest

from reelcut.regions.paper.embedding import column_embedding, exact_embedding, nystrom_embedding
from reelcut.regions.paper.pixel_graph import PixelGraph
from tests.oracles import spectral as dense

RANK = 6
N_PIXELS = 3 * 16 * 24
SAMPLE = np.sort(np.random.default_rng(1).permutation(N_PIXELS)[: int(0.3 * N_PIXELS)])


@pytest.fixture(scope="module")
def graphs():
    """Six noisy tiles that are alike enough to stay linked, as a graph and as a matrix."""
    rng = np.random.default_rng(0)
    tiles = rng.integers(110, 140, (2, 3, 3)).repeat(8, axis=0).repeat(8, axis=1)
    images = (tiles + rng.integers(0, 8, (3, 16, 24, 3))).astype(np.uint8)
    flows = rng.normal(0, 0.5, (3, 16, 24, 2)).astype(np.float32)
    return PixelGraph(images, flows, 3), dense.affinity(images, flows, 3)


def assert_same_subspace(found, expected):
    np.testing.assert_allclose(found.T @ found, np.eye(RANK), atol=1e-4)
    assert dense.subspace_distance(found, expected) < 0.01


def test_exact_matches_the_dense_version(graphs):
    found = exact_embedding(graphs[0], RANK, np.random.default_rng(0))
    assert_same_subspace(found, dense.exact_embedding(graphs[1], RANK))


def test_column_sampling_matches_the_dense_version(graphs):
    found = column_embedding(graphs[0], SAMPLE, RANK, np.random.default_rng(0))
    assert_same_subspace(found, dense.column_embedding(graphs[1], SAMPLE, RANK))


def test_nystrom_matches_the_dense_version(graphs):
    found = nystrom_embedding(graphs[0], SAMPLE, RANK)
    assert_same_subspace(found, dense.nystrom_embedding(graphs[1], SAMPLE, RANK))


def test_with_every_column_both_estimates_are_exact(graphs):
    every, exact = np.arange(N_PIXELS), dense.exact_embedding(graphs[1], RANK)
    assert_same_subspace(column_embedding(graphs[0], every, RANK, np.random.default_rng(0)), exact)
    assert_same_subspace(nystrom_embedding(graphs[0], every, RANK), exact)
