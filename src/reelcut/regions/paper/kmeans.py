"""k-means that gives exactly the number of clusters asked for."""

import warnings

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Labels
from reelcut.threads import one_core

# The centres are fitted to a sample. More rows than this hardly move them.
ROWS_PER_CLUSTER = 256
MIN_FITTED_ROWS = 25_000


def fitted_rows(n_rows: int, n_clusters: int) -> int:
    """How many of the rows the centres are fitted to."""
    return min(n_rows, max(ROWS_PER_CLUSTER * n_clusters, MIN_FITTED_ROWS))


def cluster_rows(rows: NDArray[np.float32], n_clusters: int, rng: np.random.Generator) -> Labels:
    """Label (N, D) rows from 0 to `n_clusters` - 1, with none left out. N >= `n_clusters`."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    sample = rows[rng.choice(len(rows), fitted_rows(len(rows), n_clusters), replace=False)]
    model = KMeans(n_clusters, n_init=1, copy_x=False, random_state=rng.integers(2**31))
    with one_core(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Too few distinct rows: see below.
        labels: Labels = model.fit(sample).predict(rows).astype(np.int32)
    _fill_empty(labels, n_clusters)
    return labels


def _fill_empty(labels: Labels, n_clusters: int) -> None:
    """Give each empty cluster one row, from a cluster that has others."""
    empty = np.flatnonzero(np.bincount(labels, minlength=n_clusters) == 0)
    if len(empty):
        firsts = np.unique(labels, return_index=True)[1]
        labels[np.delete(np.arange(len(labels)), firsts)[: len(empty)]] = empty
