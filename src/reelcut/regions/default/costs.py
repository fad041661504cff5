"""What it costs to merge two neighbours, first among cells and then among pieces and regions.

Both costs are logarithms of a product: size x difference x how weakly the two are linked.
The exponents were chosen on BMS-26.
"""

import math

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.graph import Graph, Nodes
from reelcut.regions.default.sums import Group, Region
from reelcut_kernels.regions.default import graphs

# A count of regions a frame is met within this factor. Meeting it exactly takes many small rounds.
COUNT_SLACK = 1.03

# Cells: the weight of colour against velocity, and a floor under their squared difference.
CELL_COLOUR, CELL_FLOOR = 0.2, 0.05
# Cells: the powers of size, of mean affinity, and of the share of the surface in contact.
CELL_POWERS = (0.6, 0.3, 0.5)

# Regions: the weight of the histograms against velocity, and a floor under their sum.
REGION_COLOUR, REGION_FLOOR = 0.42, 0.01
# Under this difference two regions are the same stuff, such as gravel, however sharp their border.
ALIKE = 0.15
REGION_POWERS = (0.85, 0.37, 0.35)
# Between two things that both move, such as arm and body, a difference in motion matters less.
BOTH_MOVING = 0.3
# Motion counts in full once two regions spend this share of their time together.
SHARED_TIME = 1 / 3
# The power of the mean jump in velocity across the border, and a floor under that jump.
STEP_POWER, STEP_FLOOR = 0.4, 0.03
# Background reaches the frame's edge and most objects do not, so unlike pairs cost this more.
ENCLOSURE = 0.4
# A region that flows into one that follows it in time is the same thing, and costs this less.
SUCCESSION = 1.5
# Flow is guesswork on a plain surface. Two regions are one such if their colours vary by less than
# a floor plus a share of the flow's squared error, and then their cost falls by this power.
PLAIN_FLOOR, PLAIN_NOISE, PLAIN_POWER = 2.0, 1.5, 2.0
# A shape that stands out from a plain ground is an object even if small and still. Past this ratio
# of the variance between two regions to that within them, their cost rises by this power.
CRISP_RATIO, CRISP_POWER = 50.0, 0.6


def merges_until(nodes: Region, count: int, first_frame: int = 0) -> int:
    """About how many merges would leave `count` pieces or regions in the average frame."""
    sizes = nodes.areas[:, first_frame:]
    alive = int(np.count_nonzero(sizes)) / sizes.shape[1]
    if alive <= count * COUNT_SLACK:
        return 0
    return math.ceil(len(sizes) * (1 - count / float(alive)))


def cell_costs(graph: Graph[Group]) -> Singles:
    """By mean colour and velocity, which are enough while groups are small."""
    sizes, colours, velocities = graph.nodes
    means = np.hstack([colours, velocities]) / sizes[:, None]
    means[:, :3] *= CELL_COLOUR
    difference = graph.edges.squared_distances(means) + CELL_FLOOR
    return _cost(graph, _pair_sizes(graph), difference, CELL_POWERS)


def region_costs(graph: Graph[Region], frame_pixels: int) -> Singles:
    """By motion through time, colour histograms and the border. Sizes are shares of the whole."""
    nodes, edges = graph
    firsts, seconds, sums = edges
    sizes, whole = nodes.sizes, float(nodes.sizes.sum())
    paths = _paths(nodes)
    together, motion = _compare_paths(graph, paths)
    pair_sizes, succession = _pair_sizes(graph), _succession(graph, together)
    energies = np.einsum("nt,nkt,nkt->n", nodes.areas, paths, paths) / sizes
    motion /= np.maximum(together, SHARED_TIME * pair_sizes) * (
        1 + BOTH_MOVING * edges.least(energies)
    )
    # Hellinger's distance is bounded, so no contrast outweighs a clear difference in motion.
    colour = edges.squared_distances(np.sqrt(nodes.histograms / sizes[:, None]))
    difference = motion * (1 - succession) + REGION_COLOUR * colour + REGION_FLOOR
    costs = _cost(graph, pair_sizes / whole, difference, REGION_POWERS)

    steps = (sums.shear + 4 * STEP_FLOOR) / (sums.length + 1)
    costs += STEP_POWER * np.log(steps + STEP_FLOOR)
    rims = np.minimum(nodes.rims / np.sqrt(sizes * (whole / frame_pixels)), 1)
    costs += ENCLOSURE * np.abs(rims.take(firsts) - rims.take(seconds))
    costs += np.log(np.minimum(difference / ALIKE, 1))
    return costs + _plainness_costs(graph) - SUCCESSION * succession


def succession_costs(graph: Graph[Region]) -> Singles:
    """Near -1 where one region ends and flows into another that starts there, and else near 0."""
    return -_succession(graph, _compare_paths(graph, _paths(graph.nodes))[0])


def _paths(nodes: Region) -> Singles:
    """(nodes, 2, frames): the mean velocity."""
    return nodes.velocities / (nodes.areas[:, None] + 1e-6)


def _compare_paths(graph: Graph[Region], paths: Singles) -> Singles:
    firsts, seconds, _ = graph.edges
    compared = np.empty((2, len(firsts)), np.float32)
    graphs.compare_paths(graph.nodes.areas, paths, firsts, seconds, compared)
    return compared


def _succession(graph: Graph[Region], together: Singles) -> Singles:
    nodes, edges = graph
    areas = np.einsum("nt,nt->n", nodes.areas, nodes.areas) / nodes.sizes
    handed_on = np.minimum((edges.sums.links - edges.sums.length) / edges.least(areas), 1)
    return np.asarray(handed_on * (1 - together / _pair_sizes(graph)))


def _plainness_costs(graph: Graph[Region]) -> Singles:
    """Negative for two parts of one plain surface, positive for two such surfaces, else 0."""
    nodes, edges = graph
    colours = nodes.colours / nodes.sizes[:, None]
    variances = np.maximum(nodes.squares / nodes.sizes - np.einsum("nk,nk->n", colours, colours), 0)
    between = edges.squared_distances(colours)
    within = variances.take(edges.firsts) + variances.take(edges.seconds) + 0.01
    noise = PLAIN_FLOOR + PLAIN_NOISE * edges.least(nodes.errors / nodes.sizes) ** 2
    same = np.log(np.minimum((between + within) / noise, 1))
    distinct = np.log(np.maximum(between / (CRISP_RATIO * (within + PLAIN_FLOOR)), 1))
    return np.asarray(PLAIN_POWER * same + CRISP_POWER * distinct)


def _cost(
    graph: Graph[Nodes], sizes: Singles, difference: Singles, powers: tuple[float, ...]
) -> Singles:
    nodes, edges = graph
    contact = edges.sums.links
    surfaces = edges.least(edges.degrees(contact, len(nodes.sizes)))
    size, affinity, share = powers
    costs = np.asarray(0.5 * np.log(difference) + size * np.log(sizes), np.float32)
    costs -= affinity * np.log(edges.sums.affinity / contact)
    costs -= share * np.log(contact / surfaces)
    return costs


def _pair_sizes(graph: Graph[Nodes]) -> Singles:
    """Ward's nm / (n + m)."""
    inverse = 1 / graph.nodes.sizes
    return np.asarray(1 / (inverse.take(graph.edges.firsts) + inverse.take(graph.edges.seconds)))
