import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from reelcut.regions.default.graph import Edges, Graph, connect, merge, sort_by_group, sum_by
from reelcut_kernels.regions.default.graphs import add_neighbours, compare_paths
from reelcut_kernels.regions.default.histograms import add_to_bins
from tests.oracles import cells as oracle
from tests.regions.scenes import as_dict


@st.composite
def graphs(draw):
    """Random nodes of size 1, and edges that include loops and repeats."""
    n_nodes, n_edges = draw(st.integers(1, 25)), draw(st.integers(0, 60))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    nodes = rng.random((n_nodes, 6), np.float32)
    nodes[:, 0] = 1
    ends = rng.integers(0, n_nodes, (2, n_edges), np.uint32)
    return Graph(nodes, Edges(*ends, rng.random((n_edges, 2), np.float32)))


def mean_gaps(graph):
    return graph.edges.squared_distances(graph.nodes[:, 1:2] / graph.nodes[:, :1])


def chain(values):
    steps = np.arange(len(values), dtype=np.uint32)
    nodes = np.column_stack([np.ones(len(values)), values]).astype(np.float32)
    return Graph(nodes, Edges(steps[:-1], steps[1:], np.ones((len(values) - 1, 1), np.float32)))


@given(graphs(), st.integers(1, 8))
def test_grouping_adds_nodes_and_edges(graph, n_groups):
    groups = oracle.in_order(np.arange(len(graph.nodes)) * 7 % n_groups).astype(np.uint32)
    nodes, edges = graph.grouped(groups)
    assert nodes == pytest.approx(np.eye(len(nodes))[groups].T @ graph.nodes, rel=1e-5)
    found, expected = as_dict(edges), oracle.grouped_edges(*graph.edges, groups)
    assert len(edges.firsts) == len(expected)
    assert all(found[pair] == pytest.approx(expected[pair], rel=1e-5) for pair in expected)


@given(graphs())
def test_components_and_sorting_agree_with_scipy_and_numpy(graph):
    count, (firsts, seconds, sums) = len(graph.nodes), graph.edges
    matrix = coo_array((sums[:, 0], (firsts, seconds)), shape=(count, count))
    expected = oracle.in_order(connected_components(matrix, directed=False)[1])
    assert np.array_equal(connect(count, firsts, seconds), expected)
    starts, order = sort_by_group(firsts, count)
    assert np.array_equal(order, np.argsort(firsts, kind="stable"))
    assert np.array_equal(np.diff(starts), np.bincount(firsts, minlength=count))


@given(graphs())
def test_streamed_products_equal_the_dense_ones(graph):
    count, (firsts, seconds, sums) = len(graph.nodes), graph.edges
    weights, vectors = sums[:, 0].copy(), graph.nodes[:, 1:3].copy()
    dense = coo_array((weights, (firsts, seconds)), shape=(count, count)).toarray()
    product = np.zeros_like(vectors)
    add_neighbours(firsts, seconds, weights, vectors, product)
    assert product == pytest.approx((dense + dense.T) @ vectors, abs=1e-4)
    assert graph.edges.degrees(weights, count) == pytest.approx((dense + dense.T).sum(1), abs=1e-4)
    gaps = ((vectors[firsts] - vectors[seconds]) ** 2).sum(axis=1)
    assert graph.edges.squared_distances(graph.nodes[:, 1:3]) == pytest.approx(gaps, abs=1e-5)


@given(graphs(), st.integers(1, 20))
def test_paths_are_compared_only_while_both_exist(graph, n_moments):
    firsts, seconds, _ = graph.edges
    paths = np.random.default_rng(0).random((len(graph.nodes), 3, n_moments), np.float32)
    paths[:, 0] *= paths[:, 0] > 0.4
    found = np.empty((2, len(firsts)), np.float32)
    compare_paths(paths, firsts, seconds, found)
    with np.errstate(divide="ignore"):
        weights = 1 / (1 / paths[firsts, 0] + 1 / paths[seconds, 0])
    squares = ((paths[firsts, 1:] - paths[seconds, 1:]) ** 2).sum(axis=1)
    assert found == pytest.approx(np.sum([weights, weights * squares], axis=2), abs=1e-4)


@given(st.integers(1, 30), st.tuples(*[st.integers(2, 5)] * 3))
def test_histograms_share_each_weight_among_eight_bins(count, shape):
    rng = np.random.default_rng(count)
    places = (rng.random((3, count)) * (np.array(shape)[:, None] - 1.001)).astype(np.float32)
    weights, groups = rng.random(count, np.float32), rng.integers(0, 2, count, np.uint32)
    found = np.zeros((2, *shape), np.float32)
    add_to_bins(groups, places, weights, found)
    for group in range(2):
        expected = oracle.soft_histogram(places, weights * (groups == group), shape)
        assert found[group] == pytest.approx(expected, abs=1e-5)


@given(st.integers(2, 20), st.integers(1, 20))
def test_the_slowest_pace_is_plain_greedy_merging(n_nodes, count):
    values = np.random.default_rng(n_nodes).random(n_nodes)
    _, groups = merge(chain(values), mean_gaps, lambda g: len(g.nodes) - count, pace=0)
    pairs = [(node, node + 1) for node in range(n_nodes - 1)]
    assert np.array_equal(groups, oracle.merge_nearest_means(values, pairs, count))


@given(graphs(), st.integers(1, 10), st.sampled_from([0.1, 0.6, 3]))
def test_any_pace_ends_on_the_count_with_linked_groups(graph, count, pace):
    n_nodes, (firsts, seconds, _) = len(graph.nodes), graph.edges
    tidy = graph.grouped(np.arange(n_nodes, dtype=np.uint32))
    merged, groups = merge(tidy, mean_gaps, lambda g: len(g.nodes) - count, pace=pace)
    n_components = connect(n_nodes, firsts, seconds).max() + 1
    assert len(merged.nodes) == max(min(count, n_nodes), n_components)
    assert merged.nodes == pytest.approx(sum_by(groups, graph.nodes, len(merged.nodes)), rel=1e-5)
    inside = groups[firsts] == groups[seconds]
    assert np.array_equal(connect(n_nodes, firsts[inside], seconds[inside]), groups)


def test_merging_stops_at_the_limit():
    graph = chain([0, 0.1, 0, 5, 5.1, 9])
    _, groups = merge(graph, mean_gaps, lambda g: len(g.nodes), pace=1, limit=1)
    assert groups.tolist() == [0, 0, 0, 1, 1, 2]


def test_a_background_takes_in_all_its_specks_in_one_round():
    nodes, specks = np.ones((500, 2), np.float32), np.arange(1, 500, dtype=np.uint32)
    nodes[0] = 1000
    star, rounds = Graph(nodes, Edges(0 * specks, specks, nodes[1:])), []
    merge(star, lambda g: rounds.append(g) or mean_gaps(g), lambda g: len(g.nodes) - 1, pace=0.2)
    assert len(rounds) == 1
