"""Sharpen flow by letting each cell try its neighbours' motion against the pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel

# Colour units at which a pixel simply does not match, so that a few cannot outvote the rest.
WORST_PIXEL = np.float32(15)
# A cell that is covered in one direction shows in the other, so the worse one counts less.
WORSE_SHARE = np.float32(0.3)
# Pixels of difference in motion beyond which two cells are simply on different objects.
BREAK = np.float32(2)
# Motions closer than this many pixels are not worth a trial: the gradient step settles them.
SAME = np.float32(0.25)
# Every second pixel of a cell is enough to compare motions.
STRIDE = 2


class Mesh(NamedTuple):
    """A frame's cells. Cell c's part of a list is list[starts[c] : starts[c + 1]]."""

    pixel_starts: Unsigned
    xs: Unsigned
    ys: Unsigned
    neighbour_starts: Unsigned
    neighbours: Unsigned
    bonds: Singles
    """How strongly the cell is tied to each neighbour."""


# No fastmath here: it turns these short loops into vector gathers, which take a third longer.
@kernel()
def _mismatch(
    own: Singles,
    theirs: Singles,
    size: tuple[int, int],
    xs: Unsigned,
    ys: Unsigned,
    span: tuple[int, int],
    shift: tuple[np.float32, np.float32],
) -> np.float32:
    """The mean colour difference between a span of pixels and another frame, `shift` away.

    The frames are (3, H W).
    """
    (height, width), (start, stop) = size, span
    whole_x, whole_y = np.floor(shift[0]), np.floor(shift[1])
    right, down = shift[0] - whole_x, shift[1] - whole_y
    left, up = np.float32(1) - right, np.float32(1) - down
    total = count = np.float32(0)
    for pixel in range(start, stop, STRIDE):
        x, y = xs[np.uint32(pixel)], ys[np.uint32(pixel)]
        to_x, to_y = x + int(whole_x), y + int(whole_y)
        count += np.float32(1)
        if not (0 <= to_x < width - 1 and 0 <= to_y < height - 1):
            total += np.float32(0.5) * WORST_PIXEL
            continue
        here, top = np.uint64(y * width + x), np.uint64(to_y * width + to_x)
        bottom, one = top + np.uint64(width), np.uint64(1)
        difference = np.float32(0)
        for k in range(3):
            there = up * left * theirs[k, top] + up * right * theirs[k, top + one]
            there += down * left * theirs[k, bottom] + down * right * theirs[k, bottom + one]
            difference += abs(there - own[k, here])
        total += min(difference, WORST_PIXEL)
    return total / count


@kernel(inline=True)
def _gap(shifts: Singles, first: np.uint32, second: np.uint32) -> np.float32:
    """How far apart two motions are, up to `BREAK`."""
    before = abs(shifts[first, 0] - shifts[second, 0]) + abs(shifts[first, 1] - shifts[second, 1])
    after = abs(shifts[first, 2] - shifts[second, 2]) + abs(shifts[first, 3] - shifts[second, 3])
    gap: np.float32 = min(np.float32(0.5) * (before + after), BREAK)
    return gap


@kernel()
def adopt_shifts(
    frames: tuple[Singles, Singles, Singles],
    mesh: Mesh,
    order: Unsigned,
    camera_pull: np.float32,
    shifts: Singles,
    errors: Singles,
) -> None:
    """Visit cells in `order`; each takes the best of its own, a neighbour's or the camera's shift.

    `frames` are (3, H, W): the cells' own and two others. `shifts` (2 n, 4) holds each cell's
    (dx, dy) to both others, then the camera's at each cell. The best has the least sum of
    mismatch, gaps to the neighbours times their bonds, and gap to the camera times `camera_pull`
    a pixel. `errors` holds each cell's mismatch per pixel, and starts negative.
    """
    shape = frames[0].shape[1], frames[0].shape[2]
    own, before, after = (
        frames[0].reshape(3, -1),
        frames[1].reshape(3, -1),
        frames[2].reshape(3, -1),
    )
    pixel_starts, xs, ys, neighbour_starts, neighbours, bonds = mesh
    for visit in range(len(order)):
        cell = order[visit]
        camera = np.uint32(len(errors) + cell)
        span = pixel_starts[cell], pixel_starts[cell + 1]
        first, last = neighbour_starts[cell], neighbour_starts[cell + 1]
        size, least = np.float32(span[1] - span[0]), np.float32(np.inf)
        tried = cell
        for trial in range(first - 1, last + 1):
            is_own = trial < first
            donor = cell if is_own else neighbours[trial] if trial < last else camera
            if not is_own and min(_gap(shifts, cell, donor), _gap(shifts, tried, donor)) < SAME:
                continue
            tried = donor
            cost = camera_pull * size * _gap(shifts, camera, donor)
            for place in range(first, last):
                cost += bonds[place] * _gap(shifts, neighbours[place], donor)
            if cost >= least:
                continue
            error = errors[cell]
            if not is_own or error < 0:
                one = _mismatch(
                    own, before, shape, xs, ys, span, (shifts[donor, 0], shifts[donor, 1])
                )
                if cost + size * WORSE_SHARE * one >= least:
                    continue
                two = _mismatch(
                    own, after, shape, xs, ys, span, (shifts[donor, 2], shifts[donor, 3])
                )
                error = min(one, two) + WORSE_SHARE * abs(one - two)
            if cost + size * error < least:
                least, errors[cell] = cost + size * error, error
                for k in range(4):
                    shifts[cell, k] = shifts[donor, k]


@kernel()
def list_origins(
    cells: Unsigned,
    flow: NDArray[np.int32],
    earlier: Unsigned,
    firsts: Unsigned,
    seconds: Unsigned,
    counts: Singles,
) -> int:
    """List (cell, the earlier frame's cell that it came from, pixels) for runs of pixels.

    `flow` is each cell's (dx, dy) since `earlier`. The lists hold H W. Returns how many are used.
    """
    height, width = cells.shape
    found, length, last_cell, last_origin = 0, 0, -1, -1
    for y in range(height):
        for x in range(width):
            cell = cells[y, x]
            from_x = min(max(x - flow[cell, 0], 0), width - 1)
            from_y = min(max(y - flow[cell, 1], 0), height - 1)
            origin = earlier[np.uint32(from_y), np.uint32(from_x)]
            continues = (cell == last_cell) & (origin == last_origin)
            found, length = found + 1 - continues, length * continues + 1
            run = np.uint32(found - 1)
            firsts[run], seconds[run], counts[run] = cell, origin, length
            last_cell, last_origin = cell, origin
    return found
