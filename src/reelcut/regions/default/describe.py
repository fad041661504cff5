"""Sum what the merge cost needs over groups of cells."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Singles, Unsigned
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.sums import Region, sum_by
from reelcut_kernels.regions.default.histograms import add_to_bins

# The centres of the histogram's bins in L, a and b. Most of what is filmed is near grey.
BIN_CENTRES = ((6, 19, 31, 44, 56, 69, 81, 94), (-14, -2, 6, 20), (-14, -1, 9, 26))


def describe(
    frames: Sequence[Cells], velocities: Singles, errors: Singles, groups: Unsigned
) -> Region:
    """The arrays have a row for each cell, frame after frame."""
    count, n_frames = int(groups.max()) + 1, len(frames)
    sizes = np.concatenate([cells.sizes for cells in frames])
    colours = np.concatenate([cells.colours for cells in frames])
    times = np.repeat(np.arange(n_frames, dtype=np.uint32), [len(cells.sizes) for cells in frames])
    slices = groups * np.uint32(n_frames) + times
    moved = sum_by(slices, velocities * sizes[:, None], count * n_frames)
    return Region(
        sizes=sum_by(groups, sizes, count),
        colours=sum_by(groups, colours * sizes[:, None], count),
        squares=sum_by(groups, np.einsum("nk,nk->n", colours, colours) * sizes, count),
        errors=sum_by(groups, errors * sizes, count),
        rims=sum_by(groups, np.concatenate([_rims(cells) for cells in frames]), count),
        histograms=_histograms(colours, sizes, groups, count),
        areas=sum_by(slices, sizes, count * n_frames).reshape(count, n_frames),
        velocities=moved.reshape(count, n_frames, 2).transpose(0, 2, 1).copy(),
    )


def _rims(cells: Cells) -> Singles:
    """How many of each cell's pixels lie on the frame's edge."""
    labels = cells.labels
    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    return np.bincount(rim, minlength=len(cells.sizes)).astype(np.float32)


def _histograms(colours: Singles, sizes: Singles, groups: Unsigned, count: int) -> Singles:
    """Each cell's size is shared among the eight bins around its colour."""
    places = [
        np.interp(channel, centres, np.linspace(0, len(centres) - 1 - 1e-3, len(centres)))
        for channel, centres in zip(colours.T, BIN_CENTRES, strict=True)
    ]
    histograms = np.zeros((count, *map(len, BIN_CENTRES)), np.float32)
    add_to_bins(groups, np.array(places, np.float32), sizes, histograms)
    return histograms.reshape(count, -1)
