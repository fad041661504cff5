"""Slow, obvious versions of the kernels behind the default regions method."""

from collections import defaultdict
from itertools import product

import numpy as np
from scipy import ndimage


def nearest_centres(planes, centres, step, stiffness):
    """Each pixel's distances to the centres around its grid square, by centre number."""
    rows, columns, _ = centres.shape
    distances = {}
    for y, x in np.ndindex(planes.shape[1:]):
        distances[y, x] = {
            row * columns + column: np.sum((planes[:, y, x] - centres[row, column, 1:4]) ** 2)
            + stiffness * np.sum(([x, y] - centres[row, column, 4:]) ** 2)
            for row, column in np.ndindex(rows, columns)
            if abs(row - y // step) <= 1 and abs(column - x // step) <= 1
        }
    return distances


def parts(labels):
    """The 4-connected parts of a label image, numbered in reading order."""
    out = np.zeros(labels.shape, int)
    for value in np.unique(labels):
        own, _ = ndimage.label(labels == value)
        out[own > 0] = own[own > 0] + out.max()
    return in_order(out)


def in_order(labels):
    """Renumber from 0 in order of first appearance."""
    numbers = {}
    flat = [numbers.setdefault(value, len(numbers)) for value in np.ravel(labels).tolist()]
    return np.reshape(flat, np.shape(labels))


def borders(planes, labels):
    """{(low, high): (pairs of facing pixels, the sum of their colour distances)}."""
    sums = defaultdict(lambda: np.zeros(2))
    for (y, x), (down, right) in product(np.ndindex(labels.shape), [(0, 1), (1, 0)]):
        if y + down < labels.shape[0] and x + right < labels.shape[1]:
            pair = tuple(sorted((int(labels[y, x]), int(labels[y + down, x + right]))))
            if pair[0] != pair[1]:
                sums[pair] += 1, np.linalg.norm(planes[:, y, x] - planes[:, y + down, x + right])
    return dict(sums)


def planes(lab):
    """(3, H, W): each byte of the words times its unit."""
    return np.array([(lab.words >> 8 * k & 255) * lab.units[k] for k in range(3)], float)


def spaced(labels, cell, count):
    """The ys and xs of `count` of a cell's pixels, one from the middle of each equal share."""
    ys, xs = np.nonzero(labels == cell)
    chosen = ((np.arange(count) + 0.5) * len(ys) / count).astype(int)
    return ys[chosen], xs[chosen]


def origins(labels, flow, earlier, count):
    """{(cell, the earlier cell that some of its pixels came from): the pixels they stand for}."""
    counts = defaultdict(int)
    for cell, shift in enumerate(np.rint(flow[:, ::-1]).astype(int)):
        for place in np.transpose(spaced(labels, cell, count)):
            source = np.clip(place - shift, 0, np.array(labels.shape) - 1)
            counts[cell, int(earlier[tuple(source)])] += np.sum(labels == cell) / count
    return dict(counts)


def sample(plane, ys, xs):
    """Bilinear, with the edge repeated."""
    return ndimage.map_coordinates(plane.astype(float), [ys, xs], order=1, mode="nearest")


def mismatch(planes, other, ys, xs, shift, worst):
    """The mean of each pixel's capped colour difference. One that leaves the frame costs half."""
    to_y, to_x = ys + float(shift[1]), xs + float(shift[0])
    differences = sum(
        abs(sample(theirs, to_y, to_x) - ours[ys, xs])
        for ours, theirs in zip(planes, other, strict=True)
    )
    inside = (to_y >= 0) & (to_y < planes.shape[1] - 1) & (to_x >= 0) & (to_x < planes.shape[2] - 1)
    return np.where(inside, np.minimum(differences, worst), worst / 2).mean()


def brightness_equations(light, slopes, other, ys, xs, shift, noise, gradient_noise):
    """The matrix and right-hand side of weighted least squares for one cell's shift."""
    matrix, side = np.zeros((2, 2)), np.zeros(2)
    for y, x in zip(ys, xs, strict=True):
        to_y, to_x = y + float(shift[1]), x + float(shift[0])
        if 0 <= to_y < light.shape[0] - 1 and 0 <= to_x < light.shape[1] - 1:
            slope = np.array([slopes[0][y, x], slopes[1][y, x]], float)
            change = sample(other, [to_y], [to_x])[0] - light[y, x]
            weight = 1 / (noise + change**2 + gradient_noise * slope @ slope)
            matrix += weight * np.outer(slope, slope)
            side += weight * slope * (slope @ shift - change)
    return matrix, side


def reweighted(terms, values, trust, model, ridge):
    """One round of Geman-McClure regression, whose scale is the median squared misfit."""
    squares = ((values - terms @ model) ** 2).sum(axis=1)
    weighted = terms.T * trust / (1 + squares / np.median(squares)) ** 2
    return np.linalg.solve(weighted @ terms + ridge * np.eye(len(model)), weighted @ values)


def relax(matrices, sides, bonds, shifts, sweeps, knee, damping):
    """Block Gauss-Seidel, to and fro, with a dense matrix of bonds."""
    shifts = shifts.astype(float)
    for sweep in range(sweeps):
        for cell in range(len(shifts))[:: -1 if sweep % 2 else 1]:
            pulls = bonds[cell] / (knee + abs(shifts - shifts[cell]).sum(axis=1))
            shifts[cell] = np.linalg.solve(
                matrices[cell] + (damping + pulls.sum()) * np.eye(2),
                sides[cell] + damping * shifts[cell] + pulls @ shifts,
            )
    return shifts


def grouped_edges(firsts, seconds, sums, groups):
    """{(low, high): the sum of the edges between those two groups}."""
    out = defaultdict(float)
    for first, second, row in zip(groups[firsts], groups[seconds], sums, strict=True):
        if first != second:
            out[min(first, second), max(first, second)] += row
    return dict(out)


def cost_terms(graph, edge, settings):
    """The terms of the merge cost for one edge, in double precision."""
    firsts, seconds, sums = graph.edges
    nodes, ends = graph.nodes, [firsts[edge], seconds[edge]]
    fields = (field[ends].astype(float) for field in nodes)
    sizes, colours, squares, errors, rims, histograms, areas, moved = fields
    links, affinity, shear, _ = (field[edge] for field in sums)
    ward, means = sizes.prod() / sizes.sum(), colours / sizes[:, None]
    velocities = moved / np.maximum(areas, 1)[:, None]
    gap = sum(
        n * m / (n + m) * np.sum((velocities[0, :, time] - velocities[1, :, time]) ** 2)
        for time, (n, m) in enumerate(areas.T)
        if n and m
    )
    slower = min((areas * (velocities**2).sum(axis=1)).sum(axis=1) / sizes)
    within = np.sum(squares / sizes - (means**2).sum(axis=1))
    between = np.sum((means[0] - means[1]) ** 2)
    surface = min(sums.links[(firsts == end) | (seconds == end)].sum() for end in ends)
    noise = min(*errors / sizes, nodes.errors.sum() / nodes.sizes.sum())
    reach = np.minimum(rims / areas.shape[1] / np.sqrt(sizes / areas.shape[1]), 1)
    return {
        "size": np.log(ward / nodes.sizes.sum()),
        "affinity": np.log(affinity / links),
        "contact": np.log(links / surface),
        "motion": np.log(
            gap / ward / (1 + settings.relative_motion * slower) + settings.motion_floor
        ),
        "shear": np.log(shear / links + settings.shear_floor),
        "colour": np.linalg.norm(np.subtract(*np.sqrt(histograms / sizes[:, None]))),
        "crispness": np.log(
            max(between / (within + settings.colour_noise) / settings.crisp_ratio, 1)
        ),
        "plainness": np.log(np.clip((between + within) / (noise**2 + 1e-6), 0.01, 1)),
        "enclosure": abs(reach[0] - reach[1]),
    }


def merge_nearest_means(values, pairs, count):
    """Merge the linked groups whose means are nearest, one pair at a time."""
    groups = np.arange(len(values))
    while len(set(groups)) > count:
        linked = {(groups[a], groups[b]) for a, b in pairs if groups[a] != groups[b]}
        kept, gone = min(
            linked, key=lambda p: abs(values[groups == p[0]].mean() - values[groups == p[1]].mean())
        )
        groups[groups == gone] = kept
    return in_order(groups)


def soft_histogram(places, weights, shape):
    """Each bin takes the product of three tent functions of its distance from a place."""
    bins = np.indices(shape)[..., None]
    return np.maximum(1 - abs(bins - places[:, None, None, None]), 0).prod(axis=0) @ weights


def snap(image, colours, pixels, smoothness, cells, regions):
    """Try every move of each pixel in turn, and count parts to see whether it is allowed.

    Also returns the neighbours that each move leaves behind.
    """
    left = []
    cells, regions = np.pad(cells.astype(int), 1), np.pad(regions.astype(int) + 1, 1)
    for y, x in np.transpose(np.unravel_index(pixels, image.shape[:2])) + 1:
        ring = regions[y - 1 : y + 2, x - 1 : x + 2].copy()
        own, ring[1, 1] = ring[1, 1], 0
        arcs, _ = ndimage.label(ring == own)
        if len({arcs[0, 1], arcs[1, 2], arcs[2, 1], arcs[1, 0]} - {0}) != 1:
            continue
        places = {}
        sides = [(y - 1, x), (y, x + 1), (y + 1, x), (y, x - 1)]
        for place in [(y, x), *sides]:
            if regions[place]:
                places.setdefault(regions[place], place)
        costs = {
            place: abs(image[y - 1, x - 1] - colours[cells[place]]).sum()
            - smoothness * np.sum(ring == region)
            for region, place in places.items()
        }
        best = min(costs, key=costs.get)
        cells[y, x], regions[y, x] = cells[best], regions[best]
        if regions[y, x] != own:
            left += [(v - 1) * image.shape[1] + u - 1 for v, u in sides if regions[v, u] == own]
    return regions[1:-1, 1:-1] - 1, left
