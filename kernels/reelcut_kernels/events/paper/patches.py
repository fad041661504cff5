"""Distances between the patches of a sequence, a few rows at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Singles
from reelcut_kernels.decay import decay
from reelcut_kernels.policy import kernel


class Patches(NamedTuple):
    padded: Singles
    """(P, K + 2 half): the features, one column a frame, mirrored at both ends."""
    half: int
    """A patch is this many frames on each side of its centre, without the centre."""
    reach: int
    """Only frames at most this far apart are compared."""


@kernel(fastmath=True)
def patch_distances(patches: Patches, top: int, left: int, ring: Singles, out: Singles) -> None:
    """Fill `out[i, j]` with the distance between the patches of frames top + i and left + j.

    Each distance between two frames is computed once and used by 2M patch pairs, so an entry
    costs O(P + M). `ring` is scratch space of (2M + 1, at least the width of `out` + 2M).
    """
    padded, span = patches.padded, 2 * patches.half + 1
    height, width = out.shape
    for row in range(height + span - 1):
        frames = ring[row % span]
        for j in range(width + span - 1):
            frames[j] = 0
        # Several terms a sweep, because the loads and stores of the sums are the cost.
        for feature in range(0, len(padded) - 2, 3):
            a, b, c = padded[feature, left:], padded[feature + 1, left:], padded[feature + 2, left:]
            x, y, z = padded[feature : feature + 3, top + row]
            for j in range(width + span - 1):
                frames[j] += (
                    (x - a[j]) * (x - a[j]) + (y - b[j]) * (y - b[j]) + (z - c[j]) * (z - c[j])
                )
        for feature in range(len(padded) // 3 * 3, len(padded)):
            x, a = padded[feature, top + row], padded[feature, left:]
            for j in range(width + span - 1):
                frames[j] += (x - a[j]) * (x - a[j])
        first = row - span + 1
        if first < 0:
            continue
        total = out[first]
        for j in range(width):
            total[j] = 0
        for offset in range(patches.half):
            a = ring[(first + offset) % span, offset:]
            b = ring[(row - offset) % span, span - 1 - offset :]
            for j in range(width):
                total[j] += a[j] + b[j]


@kernel()
def count_digits(
    bits: NDArray[np.uint32], reach: int, high: int, counts: NDArray[np.int64]
) -> None:
    """One pass of a radix selection over the entries up to `reach` right of the diagonal.

    With `high` < 0, count their upper 16 bits. Otherwise count the lower 16 bits of those whose
    upper 16 are `high`.
    """
    for i in range(len(bits)):
        row = bits[i, i + 1 : i + 1 + reach]
        if high < 0:
            for j in range(len(row)):
                counts[row[j] >> 16] += 1
        else:
            for j in range(len(row)):
                if row[j] >> 16 == high:
                    counts[row[j] & 0xFFFF] += 1


@kernel(fastmath=True)
def to_similarities(rows: Singles, diagonal: int, reach: int, rate: np.float32) -> None:
    """Turn distances d into exp(-rate d), scaled so that each row sums to 1.

    Row i's own frame is column `diagonal` + i. Entries more than `reach` from it become 0.
    """
    for i in range(len(rows)):
        row = rows[i]
        first, last = max(diagonal + i - reach, 0), min(diagonal + i + reach + 1, len(row))
        for j in range(first):
            row[j] = 0
        for j in range(last, len(row)):
            row[j] = 0
        inside, total = row[first:last], 0.0
        for j in range(len(inside)):
            # The floor keeps products clear of subnormal numbers, which are slow.
            inside[j] = decay(min(inside[j] * rate, np.float32(40)))
            total += inside[j]
        scale = np.float32(1 / total)
        for j in range(len(inside)):
            inside[j] *= scale


@kernel(fastmath=True)
def add_moments(rows: Singles, sums: NDArray[np.float64], squares: NDArray[np.float64]) -> None:
    """Add each column's sum and sum of squares."""
    for i in range(len(rows)):
        for j in range(rows.shape[1]):
            value = np.float64(rows[i, j])
            sums[j] += value
            squares[j] += value * value
