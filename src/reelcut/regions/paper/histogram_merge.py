"""The published method's last step: join adjacent clusters of like colour."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Doubles, Image, Labels
from reelcut.regions.merges import MergeOrder

LEVELS = 16
N_BINS = LEVELS**3


def merge_order(labels: Labels, images: Sequence[Image]) -> MergeOrder:
    """Section 3.3 of Ghafarianzadeh, Blaschko and Sibley (2014), on clusters (T, H, W).

    The two adjacent ones whose RGB histograms, each summing to 1, are nearest (Euclidean) are
    joined, again and again.
    """
    return merge_counts(labels, colour_counts(labels, images))


def merge_counts(labels: Labels, counts: Doubles) -> MergeOrder:
    """The same for any histograms, (clusters, bins)."""
    # Inner products of the counts give every distance, and a merge only adds rows and columns.
    products, sizes = counts @ counts.T, counts.sum(axis=1)
    first, second = _adjacent_pairs(labels, len(counts))
    order = MergeOrder(np.empty((len(counts) - 1, 2), np.int64), np.empty(len(counts) - 1))
    for step in range(len(counts) - 1):
        lengths = products.diagonal() / sizes**2
        cross = products[first, second] / (sizes[first] * sizes[second])
        squares = np.maximum(lengths[first] + lengths[second] - 2 * cross, 0)
        nearest = squares.argmin()
        order.pairs[step] = kept, gone = first[nearest], second[nearest]
        order.distances[step] = np.sqrt(squares[nearest])
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept] += sizes[gone]
        first, second = np.where(first == gone, kept, first), np.where(second == gone, kept, second)
        first, second = first[first != second], second[first != second]
    return order


def colour_counts(labels: Labels, images: Sequence[Image]) -> Doubles:
    """Each cluster's pixels in each of the 16 x 16 x 16 bins."""
    n_clusters = int(labels.max()) + 1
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
