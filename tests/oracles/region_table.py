"""A region's row, straight from its mask."""

import numpy as np


def region_row(region, labels, images, flows):
    mask = labels == region
    t, y, x = np.nonzero(mask)
    later = mask.copy()
    later[t.min()] = False
    moves = np.column_stack([flows[later], np.hypot(*flows[later][:, 2:].T)])
    motion = moves.mean(axis=0) if later.any() else [np.nan] * 5
    headings = ("motion_x", "motion_y", "own_motion_x", "own_motion_y", "own_speed")
    return {
        "first_frame": t.min(),
        "last_frame": t.max(),
        "area": mask.sum(),
        "mean_area": mask.sum() / (t.max() - t.min() + 1),
        "x_min": x.min(),
        "y_min": y.min(),
        "x_max": x.max(),
        "y_max": y.max(),
        **dict(zip(("red", "green", "blue"), images[mask].mean(axis=0), strict=True)),
        **dict(zip(headings, motion, strict=True)),
    }
