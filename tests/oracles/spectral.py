"""The published regions method and its baselines, on dense float64 matrices."""

from itertools import combinations

import cv2
import numpy as np

MIN_SCALE = 4
MIN_DEGREE = 0.1


def affinity(images, flows, radius):
    lab = [cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) for image in images]
    colours = np.array(lab, float).reshape(-1, 3)
    t, y, x = np.indices(np.shape(images)[:3]).reshape(3, -1)
    dx, dy = np.reshape(flows, (-1, 2)).T
    squared = ((colours[:, None] - colours) ** 2).sum(axis=-1)
    apart = (y[:, None] - y) ** 2 + (x[:, None] - x) ** 2
    near = (t[:, None] == t) & (apart > 0) & (apart <= radius**2)
    back = (
        (t[:, None] - 1 == t)
        & (abs(np.rint(y - dy)[:, None] - y) <= 1)
        & (abs(np.rint(x - dx)[:, None] - x) <= 1)
    )
    nearest = [sorted(row[linked])[:7] for row, linked in zip(squared, near, strict=True)]
    sigma = np.sqrt([max([MIN_SCALE**2, *distances]) for distances in nearest])
    return np.exp(-squared / np.outer(sigma, sigma)) * (near | back | back.T)


def inverse_root_degrees(matrix):
    return np.maximum(matrix.sum(axis=1), MIN_DEGREE) ** -0.5


def normalised_eigenpairs(matrix, rank):
    scale = inverse_root_degrees(matrix)
    values, vectors = np.linalg.eigh(scale[:, None] * matrix * scale)
    return values[::-1][:rank], vectors[:, ::-1][:, :rank]


def exact_embedding(matrix, rank):
    return normalised_eigenpairs(matrix, rank)[1]


def column_embedding(matrix, chosen, rank):
    columns = matrix[:, chosen]
    values, vectors = normalised_eigenpairs(columns[chosen], rank)
    extended = columns * inverse_root_degrees(columns[chosen]) @ vectors / values
    return exact_embedding(extended * values @ extended.T, rank)


def nystrom_embedding(matrix, chosen, rank):
    columns = matrix[:, chosen]
    return exact_embedding(columns @ np.linalg.inv(columns[chosen]) @ columns.T, rank)


def merge_by_colour(labels, images, threshold, at_least):
    labels = labels.copy()

    def histogram(cluster):
        counts, _ = np.histogramdd(images[labels == cluster], bins=16, range=[(0, 256)] * 3)
        return counts / counts.sum()

    def touch(a, b):
        steps = np.argwhere(labels == a)[:, None] - np.argwhere(labels == b)
        return (abs(steps).sum(axis=-1) == 1).any()

    while len(np.unique(labels)) > at_least:
        pairs = [pair for pair in combinations(np.unique(labels), 2) if touch(*pair)]
        distance, a, b = min((np.linalg.norm(histogram(a) - histogram(b)), a, b) for a, b in pairs)
        if distance >= threshold:
            break
        labels[labels == b] = a
    return labels


def same_partition(a, b):
    pairs = set(zip(a.ravel().tolist(), b.ravel().tolist(), strict=True))
    return len(pairs) == len(np.unique(a)) == len(np.unique(b))


def subspace_distance(a, b):
    """The sine of the largest angle between two orthonormal bases."""
    return np.linalg.norm(a - b @ (b.T @ a), ord=2)
