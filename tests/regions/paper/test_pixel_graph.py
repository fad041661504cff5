import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut.regions.paper.pixel_graph import PixelGraph, times
from reelcut_kernels.regions.paper.products import multiply
from tests.oracles.spectral import affinity


def random_clip(shape, contrast, motion, rng):
    images = rng.integers(0, contrast, (*shape, 3), dtype=np.uint8)
    return images, rng.normal(0, motion, (*shape, 2)).astype(np.float32)


@settings(max_examples=60)
@given(
    st.tuples(st.integers(1, 3), st.integers(1, 9), st.integers(1, 22)),
    st.sampled_from([1, 2, 5, 11]),
    st.sampled_from([1, 30, 256]),
    st.sampled_from([0, 2, 1e9]),
    st.sampled_from([0.05, 0.3, 1]),
)
def test_sampled_columns_match_the_dense_matrix(shape, radius, contrast, motion, share):
    rng = np.random.default_rng(0)
    images, flows = random_clip(shape, contrast, motion, rng)
    dense = affinity(images, flows, radius)
    chosen = np.sort(rng.permutation(len(dense))[: max(1, int(share * len(dense)))])
    graph = PixelGraph(images, flows, radius)
    columns = times(graph.block(graph.pixels, graph.subset(chosen)), np.eye(len(chosen)))
    np.testing.assert_allclose(columns, dense[:, chosen], atol=1e-5)


def test_a_whole_frame_can_come_from_one_pixel():
    images, _ = random_clip((2, 12, 12), 30, 0, np.random.default_rng(0))
    flows = np.stack([np.indices((12, 12), np.float32)[::-1].transpose(1, 2, 0)] * 2)
    graph = PixelGraph(images, flows, 1)
    found = times(graph.block(graph.pixels, graph.pixels), np.eye(288))
    assert np.count_nonzero(found[0]) == 144 + 2
    np.testing.assert_allclose(found, affinity(images, flows, 1), atol=1e-5)


@given(st.integers(1, 40))
def test_the_product_is_scaled_shifted_and_accumulated(width):
    rng = np.random.default_rng(width)
    images, flows = random_clip((2, 5, 6), 40, 1, rng)
    graph = PixelGraph(images, flows, 2)
    left, right = rng.random((2, 60), np.float32)
    x, out = rng.standard_normal((2, 60, width), np.float32)
    expected = (left[:, None] * affinity(images, flows, 2) * right) @ x + 0.5 * x - out
    block = graph.block(graph.pixels, graph.pixels)._replace(row_scale=left, column_scale=right)
    multiply(block, x, np.float32(0.5), np.float32(-1), out)
    np.testing.assert_allclose(out, expected, atol=1e-4)
