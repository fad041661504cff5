"""Sharpen flow by letting each cell try its neighbours' motion against the pixels."""

import numpy as np

from reelcut_kernels.arrays import Mask, Singles, Unsigned
from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.default.pixels import (
    SAMPLES,
    Mesh,
    Words,
    bilinear,
    blend,
    channel,
    square_at,
)

# Colour units at which a pixel simply does not match, so that a few cannot outvote the rest.
WORST_PIXEL = np.float32(15)
# A cell that is covered in one direction shows in the other, so the worse one counts less.
WORSE_SHARE = np.float32(0.3)
# Pixels of difference in motion beyond which two cells are simply on different objects.
BREAK = np.float32(2)
# Motions closer than this many pixels are not worth a trial: the gradient step settles them.
SAME = np.float32(0.25)


@kernel(inline=True)
def _mismatch(
    samples: Words,
    cell: np.uint32,
    other: Words,
    size: tuple[int, int],
    units: tuple[np.float32, ...],
    shift: tuple[np.float32, np.float32],
) -> np.float32:
    """The mean colour difference between a cell's sample and a flat frame, `shift` away."""
    across, down, weights = bilinear(shift[0], shift[1])
    total = np.float32(0)
    for sample in range(SAMPLES):
        x, y, word = samples[cell, 0, sample], samples[cell, 1, sample], samples[cell, 2, sample]
        inside, square = square_at(other, size, x + across, y + down)
        difference = units[0] * abs(blend(square, weights, 0) - channel(word, 0))
        difference += units[1] * abs(blend(square, weights, 1) - channel(word, 1))
        difference += units[2] * abs(blend(square, weights, 2) - channel(word, 2))
        capped = difference if difference < WORST_PIXEL else WORST_PIXEL
        total += capped if inside else np.float32(0.5) * WORST_PIXEL
    return total / np.float32(SAMPLES)


@kernel()
def _gap(shifts: Singles, first: np.uint32, second: np.uint32) -> np.float32:
    """How far apart two motions are, up to `BREAK`."""
    before = abs(shifts[first, 0] - shifts[second, 0]) + abs(shifts[first, 1] - shifts[second, 1])
    after = abs(shifts[first, 2] - shifts[second, 2]) + abs(shifts[first, 3] - shifts[second, 3])
    gap: np.float32 = min(np.float32(0.5) * (before + after), BREAK)
    return gap


@kernel(fastmath=True)
def adopt_shifts(
    frames: tuple[Words, Words],
    units: Singles,
    mesh: Mesh,
    order: Unsigned,
    camera_pull: np.float32,
    shifts: Singles,
    errors: Singles,
    settled: Mask,
) -> None:
    """Visit cells in `order`; each takes the best of its own, a neighbour's or the camera's shift.

    `shifts` (2 n, 4) holds each cell's (dx, dy) to both `frames`, then the camera's at each cell.
    The best has the least sum of mismatch, gaps to the neighbours times their bonds, and gap to the
    camera times `camera_pull` a pixel. `errors` holds each cell's mismatch per pixel, and starts
    negative. A cell stays `settled`, and is passed over, until a neighbour moves.
    """
    sizes, samples, starts, neighbours, bonds = mesh
    shape, before, after = frames[0].shape, frames[0].ravel(), frames[1].ravel()
    scales = units[0], units[1], units[2]
    for visit in range(len(order)):
        cell = order[visit]
        if settled[cell]:
            continue
        camera = np.uint32(len(errors) + cell)
        first, last = np.int64(starts[cell]), np.int64(starts[cell + 1])
        size, least = sizes[cell], np.float32(np.inf)
        tried = best = cell
        for trial in range(first - 1, last + 1):
            is_own = trial < first
            donor = cell if is_own else neighbours[np.uint64(trial)] if trial < last else camera
            if not is_own and min(_gap(shifts, best, donor), _gap(shifts, tried, donor)) < SAME:
                continue
            tried = donor
            cost = camera_pull * size * _gap(shifts, camera, donor)
            for place in range(first, last):
                cost += bonds[np.uint64(place)] * _gap(shifts, neighbours[np.uint64(place)], donor)
            if cost >= least:
                continue
            error = errors[cell]
            if not is_own or error < 0:
                one = _mismatch(
                    samples, cell, before, shape, scales, (shifts[donor, 0], shifts[donor, 1])
                )
                if cost + size * WORSE_SHARE * one >= least:
                    continue
                two = _mismatch(
                    samples, cell, after, shape, scales, (shifts[donor, 2], shifts[donor, 3])
                )
                error = min(one, two) + WORSE_SHARE * abs(one - two)
            if cost + size * error < least:
                least, errors[cell], best = cost + size * error, error, donor
        settled[cell] = True
        if best != cell:
            for k in range(4):
                shifts[cell, k] = shifts[best, k]
            for place in range(first, last):
                settled[neighbours[np.uint64(place)]] = False


@kernel()
def list_origins(
    mesh: Mesh, flow: Singles, earlier: Unsigned, tally: Unsigned, pairs: Unsigned, counts: Singles
) -> int:
    """List the `pairs` of a cell and an `earlier` one that its sample came from.

    `flow` is each cell's (dx, dy) since then. `counts` get the pixels that the samples stand for.
    The lists hold one more than the samples. `tally` is scratch, zeros for each earlier cell.
    Returns how many pairs there are.
    """
    height, width = earlier.shape
    found, samples = np.uint64(0), mesh.samples
    for cell in range(len(flow)):
        dx, dy, first = int(np.rint(flow[cell, 0])), int(np.rint(flow[cell, 1])), found
        for sample in range(SAMPLES):
            x, y = samples[cell, 0, sample] - dx, samples[cell, 1, sample] - dy
            x, y = min(max(x, 0), width - 1), min(max(y, 0), height - 1)
            origin = earlier[np.uint64(y), np.uint64(x)]
            seen = tally[origin]
            pairs[1, found], tally[origin] = origin, seen + 1
            found += np.uint64(seen == 0)
        for pair in range(first, found):
            origin = pairs[1, pair]
            pairs[0, pair], counts[pair] = cell, tally[origin] * mesh.sizes[cell] / SAMPLES
            tally[origin] = 0
    return int(found)
