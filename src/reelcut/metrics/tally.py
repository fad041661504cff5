"""Count, one frame at a time, everything that the region measures are made from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Indices, Mask

LabelFrame = NDArray[Any]


class Overlaps(NamedTuple):
    """A sparse table: `pixels[i]` lie in both `regions[i]` of the truth and `clusters[i]`."""

    regions: Indices
    clusters: Indices
    pixels: Indices


class _Scored(NamedTuple):
    """An annotated frame, kept until the next one has added to its edges."""

    labels: LabelFrame
    truth: LabelFrame
    label_edges: Mask
    truth_edges: Mask


class Tally:
    """Overlaps, distinct labels and recalled boundary voxels. It keeps two frames at most."""

    def __init__(self, not_objects: list[int]) -> None:
        self.boundary_voxels = 0
        self.recalled_voxels = 0
        self.label_ids: set[int] = set()
        self.tables: list[Overlaps] = []
        self._waiting_rows = 0
        self._not_objects = not_objects
        self._previous: _Scored | None = None

    def add(self, labels: LabelFrame, truth: LabelFrame | None) -> None:
        """Count the next frame; `truth` is None where it has no annotation."""
        if truth is None:
            self.label_ids.update(np.unique(labels.ravel()[_run_starts(labels)]).tolist())
            self._retire_previous()
            return
        table = _frame_overlaps(labels, truth)
        self.label_ids.update(np.unique(table.clusters).tolist())
        self.tables.append(table)
        self._waiting_rows += len(table.pixels)
        if self._waiting_rows > 2 * len(self.tables[0].pixels):  # Doubling keeps this linear.
            self.tables, self._waiting_rows = [self._total()], 0

        # Copies, because a stream may fill the same array again.
        current = _Scored(labels.copy(), truth.copy(), _edges(labels), _edges(truth))
        if self._previous is not None:
            labels_change = labels != self._previous.labels
            truth_changes = truth != self._previous.truth
            for frame in (self._previous, current):
                frame.label_edges[:] |= labels_change
                frame.truth_edges[:] |= truth_changes
        self._retire_previous()
        self._previous = current

    def finish(self) -> Overlaps:
        """Close the last frame and return the whole table."""
        self._retire_previous()
        return self._total()

    def _total(self) -> Overlaps:
        return _sum_repeats(*map(np.concatenate, zip(*self.tables, strict=True)))

    def _retire_previous(self) -> None:
        if self._previous is None:
            return
        _, truth, label_edges, truth_edges = self._previous
        on_edge = np.flatnonzero(truth_edges)
        wanted = on_edge[~np.isin(truth.ravel()[on_edge], self._not_objects)]
        self.boundary_voxels += len(wanted)
        self.recalled_voxels += int(np.count_nonzero(label_edges.ravel()[wanted]))
        self._previous = None


def _run_starts(*arrays: NDArray[Any]) -> Indices:
    """The flat positions at which any of the arrays takes a new value, 0 included."""
    new = np.zeros(arrays[0].size, dtype=bool)
    new[0] = True
    for array in arrays:
        flat = array.ravel()
        new[1:] |= flat[1:] != flat[:-1]
    return np.flatnonzero(new)


def _frame_overlaps(labels: LabelFrame, truth: LabelFrame) -> Overlaps:
    """Regions are smooth, so sorting runs of pixels is far quicker than sorting pixels."""
    starts = _run_starts(labels, truth)
    regions, clusters = (frame.ravel()[starts].astype(np.int64) for frame in (truth, labels))
    return _sum_repeats(regions, clusters, np.diff(starts, append=labels.size))


def _sum_repeats(regions: Indices, clusters: Indices, pixels: Indices) -> Overlaps:
    order = np.lexsort((clusters, regions))
    regions, clusters = regions[order], clusters[order]
    starts = _run_starts(regions, clusters)
    return Overlaps(regions[starts], clusters[starts], np.add.reduceat(pixels[order], starts))


def _edges(frame: LabelFrame) -> Mask:
    """The pixels that differ from one of their four neighbours."""
    edges = np.zeros(frame.shape, dtype=bool)
    across, down = frame[:, 1:] != frame[:, :-1], frame[1:] != frame[:-1]
    edges[:, 1:] = across
    edges[:, :-1] |= across
    edges[1:] |= down
    edges[:-1] |= down
    return edges
