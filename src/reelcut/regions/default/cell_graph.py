"""The paper's pixel graph for a few frames, with its rows and columns summed over cells."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.frames import CellFrame
from reelcut.regions.default.graph import Edges, Graph, chain_edges
from reelcut.regions.default.sums import Contact, Group, Overlap, chain_sums
from reelcut_kernels.regions.default import graphs

# Velocity spreads along links, over this colour distance, for this many Laplacian products.
SPREAD_COLOUR, SPREAD_ROUNDS = 2.7, 24
# A cell holds on to its own measurement by its size times this, times powers of texture and error.
HOLD, TEXTURE_POWER, TEXTURE_FLOOR = 0.27, 0.7, 0.02
# The unit of velocity: flow noise in pixels, plus shares of the median and of the mean speed.
NOISE, MEDIAN_SHARE, MEAN_SHARE = 0.03, 0.4, 0.4
# Speeds past this many units grow logarithmically, or a swinging arm would outrank a whole car.
FAST = 6.0
# Affinity falls by e over these distances in mean colour, in velocity and across the border.
AFFINITY_COLOUR, AFFINITY_VELOCITY, AFFINITY_STEP = 4.0, 1.0, 8.0
WEAKEST_AFFINITY = 1e-3
# Cells whose colours are this close, and which cover the same pixels, have not changed.
UNCHANGED = 1.0


def cell_graph(
    frames: Sequence[CellFrame], earlier: CellFrame | None
) -> tuple[Graph[Group], Edges[Contact] | None]:
    """Link cells in space and along the flow, numbered frame after frame.

    Also returns the seam: the links from the first frame to `earlier`, unless a cut lies between.
    """
    starts = np.cumsum([0] + [len(frame.cells.sizes) for frame in frames], dtype=np.uint32)
    parts, seam = [], None
    for number, frame in enumerate(frames):
        borders, start = frame.cells.borders, starts[number]
        length, contrast = borders.sums
        none = np.zeros_like(length)
        # Until the links are weighed, the affinity holds the mean contrast.
        sums = Contact(length, contrast / length, length, none, none)
        parts.append(Edges(borders.firsts, borders.seconds, sums).shifted(start, start))
        if frame.links and earlier:
            links, gaps = _through_time(frame.links, frame, earlier)
            if number:
                parts.append(links.shifted(start, starts[number - 1]))
            else:
                seam = links
                _weigh(seam.sums, gaps / AFFINITY_COLOUR)
        earlier = frame
    edges = chain_edges(parts)
    sizes = np.concatenate([frame.cells.sizes for frame in frames])[:, None]
    colours = np.concatenate([frame.cells.colours for frame in frames])
    colour_gaps = np.sqrt(edges.squared_distances(colours))
    velocities = _in_units(_spread(frames, edges, colour_gaps))
    velocity_gaps = np.sqrt(edges.squared_distances(velocities))
    edges.sums.shear[:] = edges.sums.length * velocity_gaps
    distances = colour_gaps / AFFINITY_COLOUR + velocity_gaps / AFFINITY_VELOCITY
    _weigh(edges.sums, distances + edges.sums.affinity / AFFINITY_STEP)
    nodes = Group(sizes[:, 0], colours * sizes, velocities * sizes)
    return Graph(nodes, edges), seam


def _through_time(
    links: Edges[Overlap], frame: CellFrame, earlier: CellFrame
) -> tuple[Edges[Contact], Singles]:
    """The links with their sums, and the colour distance across each."""
    now, then, pixels = frame.cells, earlier.cells, links.sums.pixels
    differences = now.colours.take(links.firsts, 0) - then.colours.take(links.seconds, 0)
    gaps = np.sqrt(np.einsum("ij,ij->i", differences, differences))
    largest = np.maximum(now.sizes.take(links.firsts), then.sizes.take(links.seconds))
    unchanged, none = pixels * ((pixels == largest) & (gaps < UNCHANGED)), np.zeros_like(pixels)
    sums = Contact(pixels, none.copy(), none, none, unchanged)
    return Edges(links.firsts, links.seconds, sums), gaps


def _weigh(sums: Contact, distances: Singles) -> None:
    sums.affinity[:] = sums.links * (WEAKEST_AFFINITY + np.exp(-np.minimum(distances, 30)))


def _spread(frames: Sequence[CellFrame], edges: Edges[Contact], colour_gaps: Singles) -> Singles:
    """Jacobi rounds on (H + L) x = H v: well-measured velocity fills in where it is not."""
    sizes = np.concatenate([frame.cells.sizes for frame in frames])
    _, measured, _, texture, error = chain_sums([frame.motion for frame in frames])
    hold = HOLD * sizes * (texture / sizes + TEXTURE_FLOOR) ** TEXTURE_POWER / (1 + error)
    weights = edges.sums.links * np.exp(-np.minimum(colour_gaps / SPREAD_COLOUR, 30))
    totals = np.repeat(hold + edges.degrees(weights, len(sizes)), 2).reshape(-1, 2)
    held, velocities = (hold[:, None] * measured).astype(np.float32), measured
    for _ in range(SPREAD_ROUNDS):
        sums = held.copy()
        graphs.add_neighbours(edges.firsts, edges.seconds, weights, velocities, sums)
        velocities = np.divide(sums, totals, out=sums)
    return np.asarray(velocities)


def _in_units(velocities: Singles) -> Singles:
    """Put slow and fast scenes on one scale."""
    speeds = np.hypot(*velocities.T) + 1e-9
    unit = NOISE + MEDIAN_SHARE * float(np.median(speeds)) + MEAN_SHARE * float(speeds.mean())
    return np.asarray(velocities * (FAST * np.log1p(speeds / (unit * FAST)) / speeds)[:, None])
