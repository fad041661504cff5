"""The published method's last step: join adjacent clusters of like colour."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image, Labels

LEVELS = 16
N_BINS = LEVELS**3


def merge_by_colour(
    labels: Labels, images: Sequence[Image], *, threshold: float, at_least: int = 1
) -> Labels:
    """For each cluster in `labels` (T, H, W), the cluster that it ends up in.

    Section 3.3 of Ghafarianzadeh, Blaschko and Sibley (2014); `threshold` is their τ. The two
    adjacent clusters whose RGB histograms, each summing to 1, are nearest (Euclidean) are joined,
    while that distance is under `threshold` and more than `at_least` remain.
    """
    n_clusters = int(labels.max()) + 1
    counts = _colour_counts(labels, images, n_clusters)
    # Inner products of the counts give every distance, and a merge only adds rows and columns.
    products, sizes = counts @ counts.T, counts.sum(axis=1)
    first, second = _adjacent_pairs(labels, n_clusters)
    owners = np.arange(n_clusters, dtype=np.int32)
    for _ in range(n_clusters - at_least):
        lengths = products.diagonal() / sizes**2
        cross = products[first, second] / (sizes[first] * sizes[second])
        squares = np.maximum(lengths[first] + lengths[second] - 2 * cross, 0)
        nearest = squares.argmin()
        if squares[nearest] >= threshold**2:
            break
        kept, gone = first[nearest], second[nearest]
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept] += sizes[gone]
        owners[owners == gone] = kept
        first, second = owners[first], owners[second]
        first, second = first[first != second], second[first != second]
    return owners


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
