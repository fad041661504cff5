"""What it costs to merge two neighbours, first among cells and then among pieces and regions.

Both costs are logarithms of a product: size x difference x how weakly the two are linked.
The exponents were chosen on BMS-26.
"""

import numpy as np

from reelcut.regions.graph import Graph
from reelcut_kernels.regions import graphs
from reelcut_kernels.regions.arrays import Floats

# The sums on an edge. CONTACT counts links in space and along the flow, and AFFINITY weighs them.
# BORDER counts those in space, across which the two STEPs are summed. KEPT counts the links
# between cells that did not change from one frame to the next.
CONTACT, AFFINITY, BORDER, MOTION_STEP, COLOUR_STEP, KEPT = range(6)

# The sums on a node. A group of cells has SIZE, VELOCITY and COLOUR. A piece or region has SIZE,
# VELOCITY, RIM (pixels on the frame's edge), HISTOGRAM, and then its PATH through time.
LEVELS = (8, 4, 4)
SIZE, VELOCITY, COLOUR, RIM = 0, slice(1, 3), slice(3, 6), 3
HISTOGRAM = slice(4, 4 + int(np.prod(LEVELS)))
PATH = slice(HISTOGRAM.stop, None)
# A path has these for every few frames: size, two of velocity, and size in the last of the frames.
PATH_SUMS = 4

# Cells: the weight of colour against velocity, and a floor under their squared difference.
CELL_COLOUR, CELL_FLOOR = 0.14, 0.05
# Cells: the powers of size, of mean affinity, and of the share of the surface in contact.
CELL_POWERS = (0.6, 0.3, 0.5)

# Regions: the weight of the histograms against velocity, and a floor under their sum.
REGION_COLOUR, REGION_FLOOR = 0.3, 0.02
# The share of the motion difference taken moment by moment. The rest is on the overall drift.
MOMENTARY = 0.5
REGION_POWERS = (0.6, 0.3, 0.5)
# The powers of the mean steps in motion and in colour across the border, and their floors.
STEP_POWERS, STEP_FLOORS = (0.1, 0.15), (0.02, 1.0)
# Two regions that both reach the frame's edge are likely both background.
RIM_DISCOUNT = 0.3


def cell_costs(graph: Graph) -> Floats:
    """By mean colour and velocity, which are enough while groups are small."""
    means = graph.nodes[:, 1:] / graph.nodes[:, :1]
    means[:, 2:] *= CELL_COLOUR
    return _cost(graph, graph.edges.squared_distances(means) + CELL_FLOOR, 1.0, CELL_POWERS)


def region_costs(graph: Graph, frame_pixels: int) -> Floats:
    """By motion through time, colour histograms and the border. Sizes are shares of the whole."""
    nodes, edges = graph
    sizes, whole = nodes[:, SIZE], float(nodes[:, SIZE].sum())
    # Hellinger's distance is bounded, so no contrast outweighs a clear difference in motion.
    colour = edges.squared_distances(np.sqrt(nodes[:, HISTOGRAM] / sizes[:, None]))
    difference = _motion_difference(graph) + REGION_COLOUR * colour + REGION_FLOOR
    costs = _cost(graph, difference, whole, REGION_POWERS)
    for step, power, floor in zip(
        (MOTION_STEP, COLOUR_STEP), STEP_POWERS, STEP_FLOORS, strict=True
    ):
        costs += power * np.log(
            (edges.sums[:, step] + 4 * floor) / (edges.sums[:, BORDER] + 1) + floor
        )
    rims = np.minimum(nodes[:, RIM] / np.sqrt(sizes * (whole / frame_pixels)), 1)
    costs -= RIM_DISCOUNT * np.minimum(rims.take(edges.firsts), rims.take(edges.seconds))
    return costs


def _cost(graph: Graph, difference: Floats, whole: float, powers: tuple[float, ...]) -> Floats:
    nodes, edges = graph
    contact = edges.sums[:, CONTACT].copy()
    surfaces = edges.degrees(contact, len(nodes))
    surface = np.minimum(surfaces.take(edges.firsts), surfaces.take(edges.seconds))
    size, affinity, share = powers
    costs: Floats = 0.5 * np.log(difference) + size * np.log(_pair_sizes(graph) / whole)
    costs -= affinity * np.log(edges.sums[:, AFFINITY] / contact) + share * np.log(
        contact / surface
    )
    return costs


def _pair_sizes(graph: Graph) -> Floats:
    """Ward's nm / (n + m)."""
    inverse = 1 / graph.nodes[:, SIZE]
    return 1 / (inverse.take(graph.edges.firsts) + inverse.take(graph.edges.seconds))


def _motion_difference(graph: Graph) -> Floats:
    """Squared. Two that share little time are compared by their mean velocities instead."""
    nodes, edges = graph
    paths = nodes[:, PATH].reshape(len(nodes), -1, PATH_SUMS).transpose(0, 2, 1)[:, :3].copy()
    paths[:, 1:] /= paths[:, :1] + 1e-6
    sums = np.empty((4, len(edges.firsts)), np.float32)
    graphs.compare_paths(paths, edges.firsts, edges.seconds, sums)
    across, down, square = sums[1:] / (sums[0] + 1e-6)
    together = MOMENTARY * square + (1 - MOMENTARY) * (across**2 + down**2)
    apart = edges.squared_distances(nodes[:, VELOCITY] / nodes[:, :1])
    shared = np.minimum(3 * sums[0] / _pair_sizes(graph), 1)
    return np.asarray(apart + shared * (together - apart))
