"""Bridging gaps, slowly and obviously."""

from itertools import groupby

import numpy as np


def steady(flank):
    if len(flank) <= 4:
        return flank
    size, scatter = len(flank), len(flank) * flank.var()
    rests = [n * flank[:n].var() + (size - n) * flank[n:].var() for n in range(1, size)]
    rest = min(rests)
    long_run = rest / size * max(4 * rest / (np.diff(flank) ** 2).sum() - 1, 1)
    if scatter - rest > min(scatter / 2, 3 * np.log(size) * long_run):
        return steady(flank[: 1 + np.argmin(rests)])
    return flank


def bridge_gaps(column):
    filled = column.copy()
    for is_gap, run in groupby(range(len(column)), lambda row: np.isnan(column[row])):
        rows = list(run)
        if not is_gap:
            continue
        length = len(rows)
        sides = column[: rows[0]][::-1][:length], column[rows[-1] + 1 :][:length]
        left, right = (steady(side[~np.isnan(side)]) for side in sides)
        shares = np.minimum([4 * len(left), 4 * len(right)], length)
        n_left = length * shares[0] // shares.sum()
        levels = [side.mean() for side in (left, right) if len(side)]
        flat = min(len(left) + len(right), length)
        first = flat * shares[0] // shares.sum() - 1
        last = first + 1 + length - flat
        level = np.interp(np.arange(length), [first, last], [levels[0], levels[-1]])
        halves = [
            np.pad(side - side.mean(), (0, length), "symmetric")[:count] if count else []
            for side, count in ((left, n_left), (right, length - n_left))
        ]
        filled[rows] = level + np.concatenate([halves[0], halves[1][::-1]])
    return filled.clip(np.nanmin(column), np.nanmax(column))
