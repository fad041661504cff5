"""What it costs to merge two neighbours: a weighted sum of named terms, each with a value an edge.

`bench.regions_search` searches for the weights, and `bench.regions_ablations` leaves each term out.
"""

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.graph import Graph
from reelcut.regions.default.settings import Settings
from reelcut.regions.default.sums import Group, Region
from reelcut_kernels.regions.default import graphs

Terms = dict[str, Singles]


def cell_costs(graph: Graph[Group], settings: Settings) -> Singles:
    """By size and links alone, which are enough while groups are small."""
    return _weighted_sum(_link_terms(graph, _pair_sizes(graph)), settings)


def region_costs(graph: Graph[Region], settings: Settings) -> Singles:
    """By every term."""
    pair_sizes = _pair_sizes(graph)
    terms = {
        **_link_terms(graph, pair_sizes),
        **_motion_terms(graph, pair_sizes, settings),
        **_colour_terms(graph, settings),
        "enclosure": _enclosure(graph),
    }
    return _weighted_sum(terms, settings)


def succession_costs(graph: Graph[Region]) -> Singles:
    """Near -1 where a region ends and flows into one of its colours that starts there, else 0."""
    nodes, edges = graph
    ones, others = nodes.areas.take(edges.firsts, 0), nodes.areas.take(edges.seconds, 0)
    together = (ones * others / (ones + others + 1e-9)).sum(axis=1) / _pair_sizes(graph)
    areas = np.einsum("nt,nt->n", nodes.areas, nodes.areas) / nodes.sizes
    handed_on = np.minimum(edges.sums.along_flow / edges.least(areas), 1)
    likeness = 1 - _histogram_distances(graph) ** 2 / 2  # Bhattacharyya's coefficient.
    return np.asarray(handed_on * likeness * (together - 1))


def _weighted_sum(terms: Terms, settings: Settings) -> Singles:
    weights = [getattr(settings.weights, name) for name in terms]
    return np.asarray(np.array(weights, np.float32) @ np.array(list(terms.values())))


def _link_terms[Nodes: Group | Region](graph: Graph[Nodes], pair_sizes: Singles) -> Terms:
    links, affinity, *_ = graph.edges.sums
    surfaces = graph.edges.least(graph.edges.degrees(links, graph.n_nodes))
    return {
        "size": np.log(pair_sizes / graph.nodes.sizes.sum()),
        "affinity": np.log(affinity / links),
        "contact": np.log(links / surfaces),
    }


def _motion_terms(graph: Graph[Region], pair_sizes: Singles, settings: Settings) -> Terms:
    nodes, edges = graph
    velocities = nodes.velocities / (nodes.areas[:, None] + np.float32(1e-6))
    squared_speeds = np.einsum("nkt,nkt->n", nodes.velocities, velocities) / nodes.sizes
    scales = pair_sizes * (1 + settings.relative_motion * edges.least(squared_speeds))
    gaps = np.empty_like(pair_sizes)
    graphs.compare_paths(nodes.areas, velocities, edges.firsts, edges.seconds, gaps)
    return {
        "motion": np.log(gaps / scales + settings.motion_floor),
        "shear": np.log(edges.sums.shear / edges.sums.links + settings.shear_floor),
    }


def _colour_terms(graph: Graph[Region], settings: Settings) -> Terms:
    nodes, edges = graph
    means = nodes.colours * np.reciprocal(nodes.sizes)[:, None]
    variances = np.maximum(nodes.squares / nodes.sizes - np.einsum("nk,nk->n", means, means), 0)
    within = np.add(*edges.ends(variances))
    # Noise is the same all over, so a mismatch above the mean has another cause.
    errors = np.minimum(
        edges.least(nodes.errors / nodes.sizes), nodes.errors.sum() / nodes.sizes.sum()
    )
    between, noise = edges.squared_distances(means), settings.colour_noise
    return {
        "colour": _histogram_distances(graph),
        "crispness": np.log(np.maximum(between / (settings.crisp_ratio * (within + noise)), 1)),
        "plainness": np.log(np.clip((between + within) / (errors**2 + 1e-6), 0.01, 1)),
    }


def _histogram_distances(graph: Graph[Region]) -> Singles:
    """Hellinger's, from 0 to the root of 2."""
    roots = np.sqrt(graph.nodes.histograms * np.reciprocal(graph.nodes.sizes)[:, None])
    return np.sqrt(graph.edges.squared_distances(roots))


def _enclosure(graph: Graph[Region]) -> Singles:
    nodes, edges = graph
    n_frames = nodes.sizes.sum() / nodes.areas[:, -1].sum()  # Those that have faded count less.
    # A region's length of rim in a frame, as a share of its width.
    rims = np.minimum(nodes.rims / np.sqrt(nodes.sizes * n_frames), 1)
    return np.asarray(np.abs(np.subtract(*edges.ends(rims))))


def _pair_sizes[Nodes: Group | Region](graph: Graph[Nodes]) -> Singles:
    """Ward's nm / (n + m)."""
    return np.asarray(1 / np.add(*graph.edges.ends(np.reciprocal(graph.nodes.sizes))))
