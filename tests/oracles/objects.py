"""Slow, obvious versions of the kernels and pooling of the method that finds moving objects."""

import itertools

import numpy as np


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


def carried(targets, origins, weights, rows):
    """The sum over all paths, for edges that are listed by rising target and point upward."""
    matrix = np.eye(len(rows))
    np.subtract.at(matrix, (targets, origins), weights)
    return np.linalg.solve(matrix, rows)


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
