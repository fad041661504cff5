"""The part of a frame's motion that the camera causes."""

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.cells import Cells
from reelcut.regions.default.settings import DEFAULTS, Settings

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
    x, y = (cells.centres * np.array([2 / width, 2 / height], np.float32) - 1).T
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    some = slice(None, None, max(len(x) // SAMPLE, 1))
    known, seen = terms[:, some].astype(np.float64), shifts[some].T.astype(np.float64)
    trust = cells.sizes[some] * (settings.centre_weight + np.maximum(known[3], known[5]))
    middle = len(trust) // 2
    misfit = seen - np.partition(seen, middle)[:, middle, None]
    for n_terms in [3] * ROUNDS + [6] * (ROUNDS * curved):
        squares = (misfit * misfit).sum(axis=0)
        scale = np.partition(squares, middle)[middle] + 1e-4
        weighted = known[:n_terms] * (trust / (1 + squares / scale) ** 2)
        normal = weighted @ known[:n_terms].T + 1e-3 * np.eye(n_terms)  # A thin frame lacks rank.
        model = np.linalg.solve(normal, weighted @ seen.T)
        misfit = seen - model.T @ known[:n_terms]
    return np.asarray(terms[:n_terms].T @ model.astype(np.float32))
