"""The paper's pixel graph for a few frames, with its rows and columns summed over cells."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Singles, Unsigned
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.frames import CellFrame
from reelcut.regions.default.graph import Edges, Graph, chain_edges
from reelcut.regions.default.settings import Settings
from reelcut.regions.default.sums import Border, Contact, Group, Overlap, chain_sums
from reelcut_kernels.regions.default import graphs


def cell_starts(cells: Sequence[Cells]) -> Unsigned:
    """Where each frame's cells start when they are numbered frame after frame, and their count."""
    return np.cumsum([0] + [len(frame.sizes) for frame in cells], dtype=np.uint32)


def cell_graph(frames: Sequence[CellFrame], settings: Settings) -> tuple[Graph[Group], Singles]:
    """Link cells in space and along the flow. Also returns their velocities, (cells, 2)."""
    starts = cell_starts([frame.cells for frame in frames])
    edges = _borders_and_links(frames, starts)
    counts, contrast = edges.sums
    sizes = np.concatenate([frame.cells.sizes for frame in frames])
    colours = np.concatenate([frame.cells.colours for frame in frames])
    colour_gaps = np.sqrt(edges.squared_distances(colours))
    velocities = _in_units(_spread(frames, sizes, edges, colour_gaps, settings), settings)
    velocity_gaps = np.sqrt(edges.squared_distances(velocities))
    distances = contrast / (counts * np.float32(settings.affinity_contrast))
    distances += colour_gaps / settings.affinity_colour + velocity_gaps
    times = np.repeat(np.arange(len(frames), dtype=np.uint32), np.diff(starts))
    along_flow = counts * np.not_equal(*edges.ends(times))
    affinity = _affinity(counts, distances, settings)
    contact = Contact(counts, affinity, counts * velocity_gaps, along_flow)
    return Graph(Group(sizes), Edges(edges.firsts, edges.seconds, contact)), velocities


def seam_between(
    links: Edges[Overlap], cells: Cells, earlier: Cells, settings: Settings
) -> Edges[Contact]:
    """The links from a block's first frame to the block before, whose velocity has other units."""
    counts = links.sums.pixels
    distances = colour_changes(links, cells, earlier) / settings.affinity_colour
    contact = Contact(counts, _affinity(counts, distances, settings), np.zeros_like(counts), counts)
    return Edges(links.firsts, links.seconds, contact)


def colour_changes(links: Edges[Overlap], cells: Cells, earlier: Cells) -> Singles:
    """The colour distance across each link from one frame to the one before."""
    differences = cells.colours.take(links.firsts, 0) - earlier.colours.take(links.seconds, 0)
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", differences, differences)))


def _borders_and_links(frames: Sequence[CellFrame], starts: Unsigned) -> Edges[Border]:
    parts = []
    for number, (_, _, cells, _, links) in enumerate(frames):
        parts.append(cells.borders.shifted(starts[number], starts[number]))
        if number and links:
            sums = Border(links.sums.pixels, np.zeros_like(links.sums.pixels))
            links_in_time = Edges(links.firsts, links.seconds, sums)
            parts.append(links_in_time.shifted(starts[number], starts[number - 1]))
    return chain_edges(parts)


def _affinity(counts: Singles, distances: Singles, settings: Settings) -> Singles:
    return np.asarray(counts * (settings.weakest_affinity + _decay(distances)))


def _decay(distances: Singles) -> Singles:
    """exp(-distances), kept from the subnormal numbers, which are slow."""
    return np.asarray(np.exp(-np.minimum(distances, 30)))


def _spread(
    frames: Sequence[CellFrame],
    sizes: Singles,
    edges: Edges[Border],
    colour_gaps: Singles,
    settings: Settings,
) -> Singles:
    """Jacobi rounds on (H + L) x = H v: well-measured velocity fills in where it is not."""
    motion = chain_sums([frame.motion for frame in frames])
    hold = settings.hold * (motion.texture + settings.texture_floor * sizes) / (1 + motion.error)
    weights = edges.sums.length * _decay(colour_gaps / settings.spread_colour)
    totals = np.repeat(hold + edges.degrees(weights, len(sizes)), 2).reshape(-1, 2)
    held, velocities = (hold[:, None] * motion.velocity).astype(np.float32), motion.velocity
    for _ in range(settings.spread_rounds):
        sums = held.copy()
        graphs.add_neighbours(edges.firsts, edges.seconds, weights, velocities, sums)
        velocities = np.divide(sums, totals, out=sums)
    return velocities


def _in_units(velocities: Singles, settings: Settings) -> Singles:
    """Put slow and fast scenes on one scale."""
    speeds, fast = np.hypot(*velocities.T) + 1e-9, settings.fast
    unit = settings.flow_noise + settings.speed_share * float(np.median(speeds) + speeds.mean())
    return np.asarray(velocities * (fast * np.log1p(speeds / (unit * fast)) / speeds)[:, None])
