"""The published method's last step: join adjacent clusters of like colour."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image, Indices, Labels

LEVELS = 16
N_BINS = LEVELS**3


class MergeOrder(NamedTuple):
    """Every merge that would follow, from a result's regions down to one."""

    pairs: Indices
    """(regions - 1, 2): the id that is kept, and the one that joins it."""

    def owners(self, n_regions: int) -> Indices:
        """Each id's region after all but the last `n_regions` - 1 merges."""
        return _joined(len(self.pairs) + 1, self.pairs[: len(self.pairs) + 1 - n_regions])

    def merged(self, owners: Labels) -> "MergeOrder":
        """The merges that are left once those that gave `owners` are made."""
        return MergeOrder(owners[self.pairs[len(owners) - owners.max() - 1 :]].astype(np.int64))


def merge_order(labels: Labels, images: Sequence[Image]) -> MergeOrder:
    """How `merge_by_colour` would go on from `labels`, with no threshold."""
    return MergeOrder(_pairs(_merges(labels, images)))


def merge_by_colour(
    labels: Labels, images: Sequence[Image], *, threshold: float, at_least: int = 1
) -> Labels:
    """For each cluster in `labels` (T, H, W), the cluster that it ends up in.

    Section 3.3 of Ghafarianzadeh, Blaschko and Sibley (2014); `threshold` is their τ. The two
    adjacent clusters whose RGB histograms, each summing to 1, are nearest (Euclidean) are joined,
    while that distance is under `threshold` and more than `at_least` remain.
    """
    n_clusters = int(labels.max()) + 1
    merges = islice(_merges(labels, images), max(n_clusters - at_least, 0))
    close = takewhile(lambda merge: merge[2] < threshold, merges)
    return _joined(n_clusters, _pairs(close)).astype(np.int32)


def _pairs(merges: Iterator[tuple[int, int, float]]) -> Indices:
    return np.array([merge[:2] for merge in merges], np.int64).reshape(-1, 2)


def _joined(n_clusters: int, pairs: Indices) -> Indices:
    owners = np.arange(n_clusters)
    for kept, gone in pairs[::-1]:
        owners[gone] = owners[kept]
    return owners


def _merges(labels: Labels, images: Sequence[Image]) -> Iterator[tuple[int, int, float]]:
    """The cluster that is kept, the one that joins it, and their distance, until one is left."""
    n_clusters = int(labels.max()) + 1
    counts = _colour_counts(labels, images, n_clusters)
    # Inner products of the counts give every distance, and a merge only adds rows and columns.
    products, sizes = counts @ counts.T, counts.sum(axis=1)
    first, second = _adjacent_pairs(labels, n_clusters)
    while len(first):
        lengths = products.diagonal() / sizes**2
        cross = products[first, second] / (sizes[first] * sizes[second])
        squares = np.maximum(lengths[first] + lengths[second] - 2 * cross, 0)
        nearest = squares.argmin()
        kept, gone = first[nearest], second[nearest]
        yield kept, gone, np.sqrt(squares[nearest])
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept] += sizes[gone]
        first, second = np.where(first == gone, kept, first), np.where(second == gone, kept, second)
        first, second = first[first != second], second[first != second]


def _colour_counts(labels: Labels, images: Sequence[Image], n_clusters: int) -> NDArray[np.float64]:
    counts = np.zeros((n_clusters, LEVELS, LEVELS, LEVELS))
    for frame, image in zip(labels, images, strict=True):
        red, green, blue = np.moveaxis(image // (256 // LEVELS), -1, 0)
        np.add.at(counts, (frame, red, green, blue), 1.0)
    return counts.reshape(n_clusters, N_BINS)


def _adjacent_pairs(labels: Labels, n_clusters: int) -> tuple[Labels, Labels]:
    """The clusters that touch across a pixel's side, or from one frame to the next."""
    touching = np.zeros((n_clusters, n_clusters), dtype=bool)
    for axis in range(3):
        along = np.moveaxis(labels, axis, 0)
        differs = along[1:] != along[:-1]
        touching[along[1:][differs], along[:-1][differs]] = True
    first, second = np.nonzero(np.triu(touching | touching.T))
    return first.astype(np.int32), second.astype(np.int32)
