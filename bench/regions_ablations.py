"""The default regions method with one part left out, or swapped for the paper's."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from unittest.mock import patch

import numpy as np
from scipy.sparse import coo_array, diags_array

from reelcut.regions.default import blocks, borders, cell_graph, costs, motion, windows
from reelcut.regions.default.graph import Graph, merge
from reelcut.regions.paper.eigen import leading_eigenpairs
from reelcut.regions.paper.embedding import normalise_rows
from reelcut.regions.paper.kmeans import cluster_rows
from reelcut.threads import one_core


def spectral_merge(graph: Graph, prices: Callable, excess: Callable, **options: float) -> tuple:
    """In place of `merge`, the paper's steps: leading eigenvectors, unit rows, and k-means."""
    size, (firsts, seconds, sums) = len(graph.nodes), graph.edges
    count, rng = size - excess(graph), np.random.default_rng(0)
    if count >= size:
        return merge(graph, prices, excess, **options)
    links = coo_array((sums[:, costs.AFFINITY], (firsts, seconds)), shape=(size, size))
    links = links + links.T
    # The links inside a group are gone from the graph, so its size stands in for them.
    links = links + diags_array(graph.nodes[:, costs.SIZE])
    scale = diags_array(links.sum(axis=1) ** -0.5)
    matrix = (scale @ links @ scale).tocsr()

    def operator(x: np.ndarray, gain: float, shift: float, keep: float, out: np.ndarray) -> None:
        out[:] = gain * (matrix @ x) + shift * x + keep * out

    with one_core():
        rows = leading_eigenpairs(operator, size, count, rng)[1]
        normalise_rows(rows)
        groups = cluster_rows(rows, count, rng).astype(np.uint32)
    return graph.grouped(groups), groups


def _spectral_pieces(graph: Graph, prices: Callable, excess: Callable, **options: float) -> tuple:
    chosen = merge if prices is costs.cell_costs else spectral_merge
    return chosen(graph, prices, excess, **options)


def _no_velocity(velocities: np.ndarray) -> np.ndarray:
    return 0 * velocities


def _no_camera(cells: object, shifts: np.ndarray, *, curved: bool) -> np.ndarray:
    return 0 * shifts


def _unsharpened(frames: object, cells: object, mesh: object, shifts: np.ndarray) -> tuple:
    return shifts, np.ones(len(shifts), np.float32)


ABLATIONS: dict[str, Callable[[], AbstractContextManager]] = {
    "None": nullcontext,
    "Eigenvectors and k-means make the pieces": partial(
        patch.object, blocks, "merge", _spectral_pieces
    ),
    "Eigenvectors and k-means make the regions": partial(
        patch.object, windows, "merge", spectral_merge
    ),
    "No motion in affinities or costs": partial(
        patch.object, cell_graph, "_in_units", _no_velocity
    ),
    "No camera model": partial(patch.object, motion, "camera_shifts", _no_camera),
    "Cells do not try their neighbours' motion": partial(
        patch.object, motion, "_sharpen", _unsharpened
    ),
    "No sub-pixel step": partial(patch.object, motion, "SWEEPS", 0),
    "No Laplacian smoothing of velocity": partial(patch.object, cell_graph, "SPREAD_ROUNDS", 0),
    "No colour histograms": partial(patch.object, costs, "REGION_COLOUR", 0),
    "No cost for enclosure": partial(patch.object, costs, "ENCLOSURE", 0),
    "No snapping of borders": partial(patch.object, borders, "PASSES", 0),
}
