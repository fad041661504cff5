import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from reelcut.regions.paper.coarse import Coarse
from reelcut.regions.paper.pixel_graph import Normalised
from reelcut.regions.paper.scratch import Scratch
from tests.oracles.spectral import affinity, inverse_root_degrees
from tests.regions.paper.graphs import as_dense, by_frame, graph_of


def random_clip(shape, contrast, motion, rng):
    images = rng.integers(0, contrast, (*shape, 3), dtype=np.uint8)
    return images, rng.normal(0, motion, (*shape, 2)).astype(np.float32)


def normalised(matrix):
    scale = inverse_root_degrees(matrix)
    return scale[:, None] * matrix * scale


@settings(max_examples=60)
@given(
    st.tuples(st.integers(1, 4), st.integers(1, 9), st.integers(1, 22)),
    st.sampled_from([1, 2, 5, 11]),
    st.sampled_from([1, 30, 256]),
    st.sampled_from([0, 2, 1e9]),
    st.sampled_from([0.05, 0.3, 1]),
)
def test_the_sampled_block_and_its_sums_match_the_dense_ones(
    shape, radius, contrast, motion, share
):
    rng, scratch = np.random.default_rng(0), Scratch()
    images, flows = random_clip(shape, contrast, motion, rng)
    dense = affinity(images, flows, radius)
    chosen = np.sort(rng.permutation(len(dense))[: max(1, int(share * len(dense)))])
    fine = Normalised(graph_of(images, flows, radius, scratch), by_frame(chosen, images), scratch)
    expected = normalised(dense[np.ix_(chosen, chosen)])
    np.testing.assert_allclose(as_dense(fine), expected, atol=3e-5)

    coarse = Coarse(fine, 60, scratch, rng)
    identity = np.split(np.eye(sum(coarse.sizes), dtype="f4"), np.cumsum(coarse.sizes)[:-1])
    spread = np.concatenate([coarse.spread(*pair) for pair in enumerate(identity)])
    np.testing.assert_allclose(spread.T @ spread, np.concatenate(identity), atol=1e-5)
    np.testing.assert_allclose(as_dense(coarse), spread.T @ expected @ spread, atol=3e-5)


def test_a_whole_frame_can_come_from_one_pixel():
    images, _ = random_clip((2, 12, 12), 30, 0, np.random.default_rng(0))
    flows = np.stack([np.indices((12, 12), np.float32)[::-1].transpose(1, 2, 0)] * 2)
    scratch = Scratch()
    found = as_dense(Normalised(graph_of(images, flows, 1, scratch), [np.arange(144)] * 2, scratch))
    dense = affinity(images, flows, 1)
    assert np.count_nonzero(dense[0]) == 144 + 2
    np.testing.assert_allclose(found, normalised(dense), atol=1e-5)


def test_groups_are_small_and_keep_to_one_side_of_an_edge():
    images, scratch = np.zeros((1, 40, 40, 3), np.uint8), Scratch()
    images[:, :, 17:] = 200
    graph = graph_of(images, np.zeros((1, 40, 40, 2), np.float32), 6, scratch)
    fine = Normalised(graph, [np.arange(1600)], scratch)
    coarse = Coarse(fine, graph.n_neighbours, scratch, np.random.default_rng(0))
    assert 1600 / 20 < coarse.sizes[0] < 1600 / 5
    for members in coarse.spread(0, np.eye(coarse.sizes[0], dtype="f4")).T > 0:
        y, x = np.nonzero(members.reshape(40, 40))
        assert len(set(x >= 17)) == 1
        assert max(np.ptp(x), np.ptp(y)) <= 12
