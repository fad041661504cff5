"""The part of a frame's motion that the camera causes."""

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.settings import DEFAULTS, Settings
from reelcut_kernels.regions.default import fitting

# A few hundred cells fix twelve numbers as well as thousands do.
SAMPLE = 600
# Rounds of reweighting for the affine model, and then for the quadratic one.
ROUNDS = 4


def camera_shifts(
    cells: Cells, shifts: Singles, *, curved: bool, settings: Settings = DEFAULTS
) -> Singles:
    """The smooth field that most cells follow, at each cell. `shifts` is (cells, 2 k).

    A robust (Geman-McClure) affine fit. `curved` goes on to a quadratic one, which also holds
    the perspective of a turning camera.
    """
    height, width = cells.labels.shape
    x, y = cells.centres[:, 0] * (2 / width) - 1, cells.centres[:, 1] * (2 / height) - 1
    terms = np.array([np.ones_like(x), x, y, x * x, x * y, y * y])
    some = slice(None, None, max(len(x) // SAMPLE, 1))
    rows = np.ascontiguousarray(np.concatenate([terms[:, some], shifts[some].T]), np.float64)
    trust = cells.sizes[some] * (settings.centre_weight + np.maximum(rows[3], rows[5]))
    model, middle = np.zeros((len(terms), shifts.shape[1])), len(trust) // 2
    model[0] = np.partition(rows[len(terms) :], middle)[:, middle]
    scratch, system = np.empty((2, len(trust))), np.empty((len(terms), len(rows)))
    for n_terms in [3] * ROUNDS + [6] * (ROUNDS * curved):
        fitting.reweigh(rows, n_terms, trust, model, scratch, system)
    return np.asarray(terms.T @ model.astype(np.float32))
