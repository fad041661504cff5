"""What it costs to merge two neighbours, first among cells and then among pieces and regions.

Both costs are logarithms of a product: size x difference x how weakly the two are linked.
The exponents were chosen on BMS-26.
"""

import math

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.graph import Edges, Graph
from reelcut_kernels.regions.default import graphs

# The sums on an edge. CONTACT counts links between pixels, in space and along the flow, and
# AFFINITY weighs them. BORDER counts those in space, and MOTION_STEP adds up the jump in velocity
# across them. KEPT counts the links between cells that did not change from frame to frame.
CONTACT, AFFINITY, BORDER, MOTION_STEP, KEPT = range(5)
EDGE_SUMS = 5

# The sums on a node. A group of cells has SIZE, COLOUR and VELOCITY. A piece or a region has SIZE,
# COLOUR, its square, the flow's ERROR, RIM (pixels on the frame's edge), HISTOGRAM and PATH.
LEVELS = (8, 4, 4)
SIZE, COLOUR, VELOCITY = 0, slice(1, 4), slice(4, 6)
COLOUR_SQUARE, ERROR, RIM = 4, 5, 6
HISTOGRAM = slice(7, 7 + int(np.prod(LEVELS)))
PATH = slice(HISTOGRAM.stop, None)
# For each frame in turn, a path has the size and the two sums of velocity.
PATH_SUMS = 3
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


def frame_sizes(nodes: Singles) -> Singles:
    """(nodes, frames): the size of each piece or region in each frame."""
    return nodes[:, PATH][:, ::PATH_SUMS]


def merges_until(nodes: Singles, count: int, first_frame: int = 0) -> int:
    """About how many merges would leave `count` pieces or regions in the average frame."""
    sizes = frame_sizes(nodes)[:, first_frame:]
    alive = int(np.count_nonzero(sizes)) / sizes.shape[1]
    if alive <= count * COUNT_SLACK:
        return 0
    return math.ceil(len(nodes) * (1 - count / float(alive)))


def cell_costs(graph: Graph) -> Singles:
    """By mean colour and velocity, which are enough while groups are small."""
    means = graph.nodes[:, 1:] / graph.nodes[:, :1]
    means[:, :3] *= CELL_COLOUR
    difference = graph.edges.squared_distances(means) + CELL_FLOOR
    return _cost(graph, _pair_sizes(graph), difference, CELL_POWERS)


def region_costs(graph: Graph, frame_pixels: int) -> Singles:
    """By motion through time, colour histograms and the border. Sizes are shares of the whole."""
    nodes, edges = graph
    firsts, seconds, sums = edges
    sizes, whole = nodes[:, SIZE].copy(), float(nodes[:, SIZE].sum())
    paths = _paths(nodes)
    together, motion = _compare_paths(paths, edges)
    pair_sizes, succession = _pair_sizes(graph), _succession(graph, paths, together)
    energies = np.einsum("nt,nkt,nkt->n", paths[:, 0], paths[:, 1:], paths[:, 1:]) / sizes
    motion /= np.maximum(together, SHARED_TIME * pair_sizes) * (
        1 + BOTH_MOVING * edges.least(energies)
    )
    # Hellinger's distance is bounded, so no contrast outweighs a clear difference in motion.
    colour = edges.squared_distances(np.sqrt(nodes[:, HISTOGRAM] / sizes[:, None]))
    difference = motion * (1 - succession) + REGION_COLOUR * colour + REGION_FLOOR
    costs = _cost(graph, pair_sizes / whole, difference, REGION_POWERS)

    steps = (sums[:, MOTION_STEP] + 4 * STEP_FLOOR) / (sums[:, BORDER] + 1)
    costs += STEP_POWER * np.log(steps + STEP_FLOOR)
    rims = np.minimum(nodes[:, RIM] / np.sqrt(sizes * (whole / frame_pixels)), 1)
    costs += ENCLOSURE * np.abs(rims.take(firsts) - rims.take(seconds))
    costs += np.log(np.minimum(difference / ALIKE, 1))
    return costs + _plainness_costs(graph) - SUCCESSION * succession


def succession_costs(graph: Graph) -> Singles:
    """Near -1 where one region ends and flows into another that starts there, and else near 0."""
    paths = _paths(graph.nodes)
    return -_succession(graph, paths, _compare_paths(paths, graph.edges)[0])


def _paths(nodes: Singles) -> Singles:
    """(nodes, 3, frames): size and mean velocity."""
    paths = nodes[:, PATH].reshape(len(nodes), -1, PATH_SUMS).transpose(0, 2, 1).copy()
    paths[:, 1:] /= paths[:, :1] + 1e-6
    return paths


def _compare_paths(paths: Singles, edges: Edges) -> Singles:
    compared = np.empty((2, len(edges.firsts)), np.float32)
    graphs.compare_paths(paths, edges.firsts, edges.seconds, compared)
    return compared


def _succession(graph: Graph, paths: Singles, together: Singles) -> Singles:
    nodes, edges = graph
    areas = np.einsum("nt,nt->n", paths[:, 0], paths[:, 0]) / nodes[:, SIZE]
    handed_on = np.minimum((edges.sums[:, CONTACT] - edges.sums[:, BORDER]) / edges.least(areas), 1)
    return np.asarray(handed_on * (1 - together / _pair_sizes(graph)))


def _plainness_costs(graph: Graph) -> Singles:
    """Negative for two parts of one plain surface, positive for two such surfaces, else 0."""
    nodes, edges = graph
    means = nodes[:, : HISTOGRAM.start] / nodes[:, :1]
    colours = means[:, COLOUR]
    variances = np.maximum(means[:, COLOUR_SQUARE] - np.einsum("nk,nk->n", colours, colours), 0)
    between = edges.squared_distances(colours)
    within = variances.take(edges.firsts) + variances.take(edges.seconds) + 0.01
    noise = PLAIN_FLOOR + PLAIN_NOISE * edges.least(means[:, ERROR]) ** 2
    same = np.log(np.minimum((between + within) / noise, 1))
    distinct = np.log(np.maximum(between / (CRISP_RATIO * (within + PLAIN_FLOOR)), 1))
    return np.asarray(PLAIN_POWER * same + CRISP_POWER * distinct)


def _cost(graph: Graph, sizes: Singles, difference: Singles, powers: tuple[float, ...]) -> Singles:
    nodes, edges = graph
    contact = edges.sums[:, CONTACT].copy()
    surfaces = edges.least(edges.degrees(contact, len(nodes)))
    size, affinity, share = powers
    costs = np.asarray(0.5 * np.log(difference) + size * np.log(sizes), np.float32)
    costs -= affinity * np.log(edges.sums[:, AFFINITY] / contact)
    costs -= share * np.log(contact / surfaces)
    return costs


def _pair_sizes(graph: Graph) -> Singles:
    """Ward's nm / (n + m)."""
    inverse = 1 / graph.nodes[:, SIZE]
    return np.asarray(1 / (inverse.take(graph.edges.firsts) + inverse.take(graph.edges.seconds)))
