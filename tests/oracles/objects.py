"""Slow, obvious versions of the kernels and pooling of the method that finds moving objects."""

import itertools

import numpy as np
from scipy.ndimage import map_coordinates


def shortest_paths(firsts, seconds, steps, starts):
    """Floyd-Warshall. Returns the cost [start, end] of every path, its start's included."""
    costs = np.where(np.eye(len(starts)), 0, np.inf)
    for first, second, step in zip(firsts, seconds, steps, strict=True):
        costs[first, second] = costs[second, first] = min(costs[first, second], step)
    for via in range(len(starts)):
        costs = np.minimum(costs, costs[:, via, None] + costs[via])
    return starts[:, None] + costs


def cut_cost(inside, firsts, seconds, bonds, gains):
    return bonds @ (inside[firsts] != inside[seconds]) - gains @ inside


def least_cut_cost(firsts, seconds, bonds, gains):
    choices = map(np.array, itertools.product([False, True], repeat=len(gains)))
    return min(cut_cost(inside, firsts, seconds, bonds, gains) for inside in choices)


def carried(targets, origins, bonds, rest, total, values):
    """The sum over all paths, where each target divides `total` among its bonds and its rest."""
    matrix = np.zeros((len(values), len(values)))
    np.add.at(matrix, (targets, origins), bonds)
    matrix *= total / (matrix.sum(axis=1) + rest)[:, None]
    return np.linalg.solve(np.eye(len(values)) - matrix, values)


def borders(firsts, seconds, lengths, contrasts, colours, velocities, scales):
    """Bonds, shears and steps."""
    gaps, jumps = (np.linalg.norm(x[firsts] - x[seconds], axis=1) for x in (colours, velocities))
    speeds = np.linalg.norm(velocities, axis=1)
    shears = jumps / (scales.slow + np.minimum(speeds[firsts], speeds[seconds]) / 4)
    likeness = np.exp(-(gaps + contrasts / lengths) / 2 / scales.colour - shears / scales.shear)
    return lengths * (likeness + scales.weakest), shears, np.maximum(gaps - scales.plain, 0)


def mismatches(image, other, cells, shifts):
    sums = np.zeros((3, len(shifts)))
    for y, x in np.ndindex(cells.shape):
        if y % 2 == x % 2 == 0:
            for side, (dx, dy) in enumerate(shifts[cells[y, x]].reshape(2, 2)):
                places = [[y + dy] * 3, [x + dx] * 3, range(3)]
                seen = map_coordinates(other.astype(float), places, order=1, mode="nearest")
                sums[side, cells[y, x]] += abs(seen - image[y, x]).mean()
            sums[2, cells[y, x]] += 1
    return sums


def medians(images, covered):
    middle, spread = np.zeros(images.shape[1:]), np.zeros(covered.shape[1:])
    for y, x in np.ndindex(spread.shape):
        seen = np.sort(images[covered[:, y, x] == 0, y, x].astype(float), axis=0)
        if count := len(seen):
            middle[y, x] = seen[count // 2]
            spread[y, x] = (seen[count // 2 :] - seen[: count - count // 2]).min(axis=0).mean() / 2
    return middle, spread


def compared(image, scene, noise):
    ratio = ((image * scene).sum(axis=2) + 75) / ((scene**2).sum(axis=2) + 75)
    change = np.interp(abs(image - scene).mean(axis=2) / noise, [2, 6], [0, 1])
    return change, ratio, scene.mean(axis=2) / noise
