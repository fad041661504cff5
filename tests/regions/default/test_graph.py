from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from reelcut.regions.default.graph import Edges, Graph, connect, merge, sort_by_group
from reelcut.regions.default.sums import Border, sum_by
from reelcut_kernels.regions.default.graphs import add_neighbours, compare_paths
from reelcut_kernels.regions.default.histograms import add_to_bins
from tests.oracles import cells as oracle
from tests.regions.scenes import as_dict

Nodes = namedtuple("Nodes", "sizes colours velocities")


@st.composite
def graphs(draw):
    """Random nodes of size 1, and edges that include loops and repeats."""
    n_nodes, n_edges = draw(st.integers(1, 25)), draw(st.integers(0, 60))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    sizes = np.ones(n_nodes, np.float32)
    nodes = Nodes(sizes, *(rng.random((n_nodes, k), np.float32) for k in (3, 2)))
    ends = rng.integers(0, n_nodes, (2, n_edges), np.uint32)
    return Graph(nodes, Edges(*ends, Border(*rng.random((2, n_edges), np.float32))))


def mean_gaps(graph):
    return graph.edges.squared_distances(graph.nodes.colours / graph.nodes.sizes[:, None])


def chain(values):
    steps = np.arange(len(values), dtype=np.uint32)
    ones, column = np.ones(len(values), np.float32), np.float32(values)[:, None]
    return Graph(Nodes(ones, column, column), Edges(steps[:-1], steps[1:], Border(*[ones[1:]] * 2)))


@given(graphs(), st.integers(1, 8))
def test_grouping_adds_nodes_and_edges(graph, n_groups):
    groups = oracle.in_order(np.arange(graph.n_nodes) * 7 % n_groups).astype(np.uint32)
    nodes, edges = graph.grouped(groups)
    for summed, field in zip(nodes, graph.nodes, strict=True):
        assert summed == pytest.approx(np.eye(len(summed))[groups].T @ field, rel=1e-5)
    firsts, seconds, sums = graph.edges
    found = as_dict(edges)
    expected = oracle.grouped_edges(firsts, seconds, np.column_stack(sums), groups)
    assert len(edges.firsts) == len(expected)
    assert all(found[pair] == pytest.approx(expected[pair], rel=1e-5) for pair in expected)


@given(graphs())
def test_components_and_sorting_agree_with_scipy_and_numpy(graph):
    count, (firsts, seconds, sums) = graph.n_nodes, graph.edges
    matrix = coo_array((sums.length, (firsts, seconds)), shape=(count, count))
    expected = oracle.in_order(connected_components(matrix, directed=False)[1])
    assert np.array_equal(connect(count, firsts, seconds), expected)
    starts, order = sort_by_group(firsts, count)
    assert np.array_equal(order, np.argsort(firsts, kind="stable"))
    assert np.array_equal(np.diff(starts), np.bincount(firsts, minlength=count))


@given(graphs())
def test_streamed_products_equal_the_dense_ones(graph):
    count, (firsts, seconds, sums) = graph.n_nodes, graph.edges
    weights, vectors = sums.length, graph.nodes.velocities
    dense = coo_array((weights, (firsts, seconds)), shape=(count, count)).toarray()
    product = np.zeros_like(vectors)
    add_neighbours(firsts, seconds, weights, vectors, product)
    assert product == pytest.approx((dense + dense.T) @ vectors, abs=1e-4)
    assert graph.edges.degrees(weights, count) == pytest.approx((dense + dense.T).sum(1), abs=1e-4)
    gaps = ((vectors[firsts] - vectors[seconds]) ** 2).sum(axis=1)
    assert graph.edges.squared_distances(vectors) == pytest.approx(gaps, abs=1e-5)


@given(graphs(), st.integers(1, 20))
def test_paths_are_compared_only_while_both_exist(graph, n_moments):
    firsts, seconds, _ = graph.edges
    paths = np.random.default_rng(0).random((graph.n_nodes, 3, n_moments), np.float32)
    paths[:, 0] *= paths[:, 0] > 0.4
    found = np.empty(len(firsts), np.float32)
    compare_paths(paths[:, 0].copy(), paths[:, 1:].copy(), firsts, seconds, found)
    with np.errstate(divide="ignore"):
        weights = 1 / (1 / paths[firsts, 0] + 1 / paths[seconds, 0])
    squares = ((paths[firsts, 1:] - paths[seconds, 1:]) ** 2).sum(axis=1)
    assert found == pytest.approx((weights * squares).sum(axis=1), abs=1e-4)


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
    _, groups = merge(chain(values), mean_gaps, lambda g: g.n_nodes - count, pace=0)
    pairs = [(node, node + 1) for node in range(n_nodes - 1)]
    assert np.array_equal(groups, oracle.merge_nearest_means(values, pairs, count))


@given(graphs(), st.integers(1, 10), st.sampled_from([0.1, 0.6, 3]))
def test_any_pace_ends_on_the_count_with_linked_groups(graph, count, pace):
    n_nodes, (firsts, seconds, _) = graph.n_nodes, graph.edges
    tidy = graph.grouped(np.arange(n_nodes, dtype=np.uint32))
    merged, groups = merge(tidy, mean_gaps, lambda g: g.n_nodes - count, pace=pace)
    n_components = connect(n_nodes, firsts, seconds).max() + 1
    assert merged.n_nodes == max(min(count, n_nodes), n_components)
    colours = sum_by(groups, graph.nodes.colours, merged.n_nodes)
    assert merged.nodes.colours == pytest.approx(colours, rel=1e-5)
    inside = groups[firsts] == groups[seconds]
    assert np.array_equal(connect(n_nodes, firsts[inside], seconds[inside]), groups)


def test_merging_stops_at_the_limit():
    graph = chain([0, 0.1, 0, 5, 5.1, 9])
    _, groups = merge(graph, mean_gaps, lambda g: g.n_nodes, pace=1, limit=1)
    assert groups.tolist() == [0, 0, 0, 1, 1, 2]


def test_a_background_takes_in_all_its_specks_in_one_round():
    nodes, edges = chain(np.zeros(500))
    nodes.sizes[0] = 1000
    star, rounds = Graph(nodes, edges._replace(firsts=0 * edges.firsts)), []
    merge(star, lambda g: rounds.append(g) or mean_gaps(g), lambda g: g.n_nodes - 1, pace=0.2)
    assert len(rounds) == 1
