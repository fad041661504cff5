"""k-means on an embedding's unit rows, with exactly the number of clusters asked for."""

import warnings
from collections.abc import Iterator

import numpy as np

from reelcut import progress
from reelcut.arrays import Indices, Labels, Singles
from reelcut.regions.paper.embedding import Embedding
from reelcut.threads import one_core

# The centres are fitted to a sample. More rows than this hardly move them.
ROWS_PER_CLUSTER = 256
MIN_FITTED_ROWS = 25_000


def fitted_rows(n_rows: int, n_clusters: int) -> int:
    """How many of the rows the centres are fitted to."""
    return min(n_rows, max(ROWS_PER_CLUSTER * n_clusters, MIN_FITTED_ROWS))


def sample_pixels(
    count: int, n_frames: int, n_pixels: int, rng: np.random.Generator
) -> list[Indices]:
    """A uniform sample of a clip with `n_pixels` a frame, as rising numbers in each frame."""
    chosen = np.sort(rng.choice(n_frames * n_pixels, count, replace=False))
    return np.split(chosen % n_pixels, np.searchsorted(chosen, n_pixels * np.arange(1, n_frames)))


def cluster_pixels(
    embedding: Embedding, n_frames: int, n_pixels: int, n_clusters: int, rng: np.random.Generator
) -> Labels:
    """Label (n_frames, n_pixels) from 0 to `n_clusters` - 1, with none left out."""
    from sklearn.cluster import KMeans, kmeans_plusplus
    from sklearn.exceptions import ConvergenceWarning

    progress.begin("k-means")
    chosen = sample_pixels(fitted_rows(n_frames * n_pixels, n_clusters), n_frames, n_pixels, rng)
    sample = np.concatenate(list(_unit_rows(embedding(chosen))))
    some = rng.permutation(len(sample))[: max(MIN_FITTED_ROWS, n_clusters)]
    # It warns of too few distinct rows, which `_fill_empty` mends.
    with one_core(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # Seeding reads all its rows for each centre, and is quicker in double precision.
        seeds = kmeans_plusplus(sample[some].astype(float), n_clusters, random_state=0)[0]
        algorithm = "elkan" if n_clusters > 1 else "lloyd"
        model = KMeans(n_clusters, init=seeds, copy_x=False, algorithm=algorithm)
        centres = model.fit(sample).cluster_centers_
    del sample
    progress.begin("labels")
    labels, done = np.empty(n_frames * n_pixels, np.int32), 0
    halves = np.einsum("ij,ij->i", centres, centres) / 2
    for rows in _unit_rows(embedding([np.arange(n_pixels)] * n_frames)):
        nearness = rows @ centres.T
        nearness -= halves
        labels[done : done + len(rows)] = nearness.argmax(axis=1)
        done += len(rows)
        progress.advance(len(rows) / len(labels))
    _fill_empty(labels, n_clusters)
    return labels.reshape(n_frames, n_pixels)


def _unit_rows(blocks: Iterator[Singles]) -> Iterator[Singles]:
    """A pixel with no sampled neighbour keeps its row of zeros."""
    for rows in blocks:
        squares = np.einsum("ij,ij->i", rows, rows).astype(np.float64)
        faint = squares < np.finfo(np.float32).tiny ** 0.5  # Their squares would underflow.
        squares[faint] = np.square(rows[faint], dtype=np.float64).sum(axis=1)
        rows *= (np.maximum(squares, 1e-70) ** -0.5).astype(np.float32)[:, None]
        yield rows


def _fill_empty(labels: Labels, n_clusters: int) -> None:
    """Give each empty cluster one row, from a cluster that has others."""
    empty = np.ones(n_clusters, np.bool_)
    empty[labels] = False
    head = labels[:n_clusters]  # Among so many rows, enough repeat a cluster.
    spare = np.delete(np.arange(n_clusters), np.unique(head, return_index=True)[1])
    head[spare[: empty.sum()]] = np.flatnonzero(empty)
