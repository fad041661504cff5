"""The measures, straight from their definitions."""

import math
from collections import Counter
from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment


def matches(found, truth, tolerance):
    near = np.abs(np.subtract.outer(found, truth)) <= tolerance
    return int(near[linear_sum_assignment(near, maximize=True)].sum())


def region_measures(labels, truth, penalty=None):
    """`truth` is {frame: (H, W)}, with 0 as background and 255 as void."""
    true = {(t, *at): int(v) for t, frame in truth.items() for at, v in np.ndenumerate(frame)}
    found = {at: int(labels[at]) for at in true}
    overlap = Counter((true[at], found[at]) for at in true if true[at] != 255)
    regions, clusters = (sorted({pair[side] for pair in overlap}) for side in (0, 1))
    objects = [region for region in regions if region != 0]
    size, volume = Counter(true.values()), Counter(found.values())
    visible = [at for at in true if true[at] != 255]

    majority = {c: max(regions, key=lambda r: overlap[r, c]) for c in clusters}
    claim = {r: max(clusters, key=lambda c: overlap[r, c]) for r in regions}
    assigned = dict(majority)
    for c in claim.values():
        assigned[c] = max((r for r in regions[::-1] if claim[r] == c), key=lambda r: overlap[r, c])
    errors = [
        100 * sum(overlap[r, c] for c in clusters if assigned[c] != r) / size[r] for r in regions
    ]

    def cost(at):
        pair = true[at], assigned[found[at]]
        return pair[0] != pair[1] if penalty is None else penalty[pair]

    def iou(region):
        ours = {at for at in visible if majority[found[at]] == region}
        theirs = {at for at in visible if true[at] == region}
        return len(ours & theirs) / len(ours | theirs)

    def on_boundary(voxels, at):
        steps = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
        return any(voxels.get(tuple(at + step), voxels[at]) != voxels[at] for step in steps)

    def mean(values):
        return fmean(values) if values else math.nan

    edge = [at for at in true if true[at] in objects and on_boundary(true, at)]
    return {
        "overall_error": 100 * fmean(map(cost, visible)),
        "average_error": fmean(errors),
        "over_segmentation": len(set(clusters) - set(claim.values())),
        "extracted_objects": max(sum(error < 10 for error in errors) - 1, 0),
        "achievable_iou": mean([iou(r) for r in objects]),
        "boundary_recall": mean([on_boundary(found, at) for at in edge]),
        "undersegmentation_error": mean(
            [sum(volume[c] for c in clusters if overlap[r, c]) / size[r] - 1 for r in objects]
        ),
        "accuracy": mean(
            [
                sum(overlap[r, c] for c in clusters if 2 * overlap[r, c] >= volume[c]) / size[r]
                for r in objects
            ]
        ),
        "n_labels": len(set(labels.ravel().tolist())),
    }
