"""What the nodes and edges of the graphs carry. Every field is a sum, so merging only adds rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Bytes, Singles, Unsigned
from reelcut_kernels.regions.default import graphs

type Fields = tuple[Singles, ...]
"""A named tuple of arrays, each with a row for every node or edge."""


class Border(NamedTuple):
    """Between two cells of one frame."""

    length: Singles
    """The pairs of pixels that face each other."""
    contrast: Singles
    """The colour distance within each pair."""


class Overlap(NamedTuple):
    """From a cell to one of the frame before."""

    pixels: Singles
    """How many the flow brought from there."""


class Contact(NamedTuple):
    """The links between the pixels of two groups of cells."""

    links: Singles
    """How many there are, in space and along the flow."""
    affinity: Singles
    """Each link's weight, from 0 to 1."""
    shear: Singles
    """The jump in velocity across each link."""
    along_flow: Singles
    """How many run from one frame to the next."""


class Group(NamedTuple):
    """Over the pixels of a few cells."""

    sizes: Singles


class Region(NamedTuple):
    """Over the pixels of a piece or a region."""

    sizes: Singles
    colours: Singles
    squares: Singles
    """Of the colours."""
    errors: Singles
    """The colour mismatch that motion leaves, which on a plain surface is the noise."""
    rims: Singles
    """The pixels on the frame's edge."""
    histograms: Singles
    areas: Singles
    """(nodes, frames): the size in each frame."""
    velocities: Singles
    """(nodes, 2, frames)"""


def each[Sums: Fields](function: Callable[..., Singles], *sums: Sums) -> Sums:
    """Apply `function` field by field. It gets that field of each of `sums`."""
    made: Callable[..., Sums] = type(sums[0])
    return made(*map(function, *sums, strict=True))


def chain_sums[Sums: Fields](parts: list[Sums]) -> Sums:
    """The rows of all the parts, in order."""
    return each(lambda *fields: np.concatenate(fields), *parts)


def sum_by(groups: Unsigned, rows: Singles | Bytes, n_groups: int) -> Singles:
    """The sum of each group's rows, which may have any shape."""
    sums = np.zeros((n_groups, *rows.shape[1:]), np.float32)
    rows = np.ascontiguousarray(rows, np.float32)
    if rows.ndim == 1:
        graphs.add_values(groups, rows, sums)
    elif len(rows):
        graphs.add_rows(groups, rows.reshape(len(rows), -1), sums.reshape(n_groups, -1))
    return sums
