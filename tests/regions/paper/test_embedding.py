import numpy as np
import pytest

from reelcut.regions.paper import coarse
from reelcut.regions.paper.embedding import (
    column_embedding,
    every_pixel,
    exact_embedding,
    nystrom_embedding,
)
from reelcut.regions.paper.scratch import Scratch
from tests.oracles import spectral as dense
from tests.regions.paper.graphs import by_frame, graph_of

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
    return images, flows, dense.affinity(images, flows, 3)


def embed(method, images, flows, chosen=SAMPLE, radius=3):
    scratch, rng = Scratch(), np.random.default_rng(0)
    graph, columns = graph_of(images, flows, radius, scratch), by_frame(chosen, images)
    embedding = {
        "exact": lambda: exact_embedding(graph, RANK, scratch, rng),
        "column": lambda: column_embedding(graph, columns, RANK, scratch, rng),
        "nystrom": lambda: nystrom_embedding(graph, columns, RANK, scratch),
    }[method]()
    rows = np.concatenate(list(embedding(every_pixel(graph))))
    np.testing.assert_allclose(np.concatenate(list(embedding(columns))), rows[chosen], atol=1e-6)
    return rows


def assert_same_cosines(found, expected, tolerance=0.01):
    """All that k-means on unit rows can see."""
    ours, theirs = (
        rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (found, expected)
    )
    assert abs(ours @ ours.T - theirs @ theirs.T).max() < tolerance


def assert_same_subspace(found, expected):
    np.testing.assert_allclose(found.T @ found, np.eye(RANK), atol=1e-4)
    assert dense.subspace_distance(found, expected) < 0.01


def test_exact_matches_the_dense_version(graphs):
    assert_same_subspace(embed("exact", *graphs[:2]), dense.exact_embedding(graphs[2], RANK))


def test_column_sampling_matches_the_dense_version(graphs):
    assert_same_cosines(
        embed("column", *graphs[:2]), dense.column_embedding(graphs[2], SAMPLE, RANK)
    )


def test_nystrom_matches_the_dense_version(graphs):
    expected = dense.nystrom_embedding(graphs[2], SAMPLE, RANK)
    assert_same_subspace(embed("nystrom", *graphs[:2]), expected)


def test_with_every_column_both_estimates_are_exact(graphs):
    every, exact = np.arange(N_PIXELS), dense.exact_embedding(graphs[2], RANK)
    assert_same_cosines(embed("column", *graphs[:2], every), exact)
    assert_same_subspace(embed("nystrom", *graphs[:2], every), exact)


def test_a_coarse_start_matches_the_dense_version(graphs, monkeypatch):
    monkeypatch.setattr(coarse, "LEAST_PIXELS", 0)
    images, flows, _ = graphs
    matrix, chosen = dense.affinity(images, flows, 6), np.arange(0, N_PIXELS, 2)
    assert coarse.is_worthwhile(len(chosen), 112 / 2, RANK)
    expected = dense.column_embedding(matrix, chosen, RANK)
    assert_same_cosines(embed("column", images, flows, chosen, 6), expected, 0.03)
