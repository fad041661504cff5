"""Robust linear regression, for the camera's motion."""

import math

from reelcut_kernels.arrays import Doubles
from reelcut_kernels.policy import kernel

# Squared misfits are taken to lie between these powers of two.
FINEST, COARSEST = -14.0, 18.0
# Halvings of that range, which find a median to 1%.
HALVINGS = 11
# Added to the diagonal, since a thin frame lacks rank.
RIDGE = 1e-3


@kernel(fastmath=True)
def reweigh(
    rows: Doubles, n_terms: int, trust: Doubles, model: Doubles, scratch: Doubles, system: Doubles
) -> None:
    """Improve `model` (terms, k) by one round of Geman-McClure reweighted least squares.

    `rows` is (terms + k, points): the terms, then the values to fit. Only the first `n_terms` are
    used. The scale is the median squared misfit. `scratch` is (2, points), and `system` is scratch
    of shape (terms, terms + k).
    """
    (known, k), count, weights, row = model.shape, len(trust), scratch[0], scratch[1]
    for point in range(count):
        weights[point] = 0
    for column in range(k):
        for point in range(count):
            row[point] = rows[known + column, point]
        for term in range(n_terms):
            factor = model[term, column]
            for point in range(count):
                row[point] -= factor * rows[term, point]
        for point in range(count):
            weights[point] += row[point] * row[point]
    low, high = FINEST, COARSEST
    for _ in range(HALVINGS):
        middle, below = (low + high) / 2, 0
        bound = math.exp(middle * math.log(2))
        for point in range(count):
            below += weights[point] < bound
        low, high = (low, middle) if 2 * below > count else (middle, high)
    scale = math.exp(high * math.log(2))
    for point in range(count):
        spread = 1 + weights[point] / scale
        weights[point] = trust[point] / (spread * spread)
    for term in range(n_terms):
        for other in range(known + k):
            total = RIDGE * (term == other)
            for point in range(count):
                total += weights[point] * rows[term, point] * rows[other, point]
            system[term, other] = total
    for term in range(n_terms):  # Gauss-Jordan. The matrix is positive definite.
        for other in range(n_terms):
            factor = system[other, term] / system[term, term] * (other != term)
            for column in range(known + k):
                system[other, column] -= factor * system[term, column]
    for term in range(n_terms):
        for column in range(k):
            model[term, column] = system[term, known + column] / system[term, term]
