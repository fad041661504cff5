"""Sharpen flow by letting each cell try its neighbours' motion against the pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.arrays import Floats, Indices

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

    pixel_starts: Indices
    xs: Indices
    ys: Indices
    neighbour_starts: Indices
    neighbours: Indices
    bonds: Floats
    """How strongly the cell is tied to each neighbour."""


@kernel(fastmath=True)
def _mismatch(
    planes: Floats, other: Floats, xs: Indices, ys: Indices, start: int, stop: int, shift: Floats
) -> np.float32:
    """The mean colour difference between some pixels and `other`, `shift` (dx, dy) away."""
    _, height, width = planes.shape
    whole_x, whole_y = np.floor(shift[0]), np.floor(shift[1])
    right, down = shift[0] - whole_x, shift[1] - whole_y
    total = count = np.float32(0)
    for pixel in range(start, stop, STRIDE):
        x, y = xs[np.uint32(pixel)], ys[np.uint32(pixel)]
        to_x, to_y = x + int(whole_x), y + int(whole_y)
        count += np.float32(1)
        if not (-1 <= to_x < width and -1 <= to_y < height):
            total += np.float32(0.5) * WORST_PIXEL
            continue
        x0, x1 = np.uint32(max(to_x, 0)), np.uint32(min(to_x + 1, width - 1))
        y0, y1 = np.uint32(max(to_y, 0)), np.uint32(min(to_y + 1, height - 1))
        difference = np.float32(0)
        for k in range(3):
            top = other[k, y0, x0] + right * (other[k, y0, x1] - other[k, y0, x0])
            bottom = other[k, y1, x0] + right * (other[k, y1, x1] - other[k, y1, x0])
            difference += abs(top + down * (bottom - top) - planes[k, y, x])
        total += min(difference, WORST_PIXEL)
    return total / count


@kernel(inline=True)
def _gap(shifts: Floats, first: int, second: int) -> np.float32:
    """How far apart two motions are, up to `BREAK`."""
    before = abs(shifts[first, 0] - shifts[second, 0]) + abs(shifts[first, 1] - shifts[second, 1])
    after = abs(shifts[first, 2] - shifts[second, 2]) + abs(shifts[first, 3] - shifts[second, 3])
    gap: np.float32 = min(np.float32(0.5) * (before + after), BREAK)
    return gap


@kernel(fastmath=True)
def adopt_shifts(
    frames: tuple[Floats, Floats, Floats],
    mesh: Mesh,
    order: Indices,
    camera_pull: np.float32,
    shifts: Floats,
    errors: Floats,
) -> None:
    """Visit cells in `order`; each takes the best of its own, a neighbour's or the camera's shift.

    `frames` are (3, H, W): the cells' own and two others. `shifts` (2 n, 4) holds each cell's
    (dx, dy) to both others, then the camera's at each cell. The best has the least sum of
    mismatch, gaps to the neighbours times their bonds, and gap to the camera times `camera_pull`
    a pixel. `errors` holds each cell's mismatch per pixel, and starts negative.
    """
    planes, before, after = frames
    pixel_starts, xs, ys, neighbour_starts, neighbours, bonds = mesh
    for visit in range(len(order)):
        cell = order[visit]
        camera = np.uint32(len(errors) + cell)
        start, stop = pixel_starts[cell], pixel_starts[cell + 1]
        first, last = neighbour_starts[cell], neighbour_starts[cell + 1]
        size, least = np.float32(stop - start), np.float32(np.inf)
        for trial in range(first - 1, last + 1):
            is_own = trial < first
            donor = cell if is_own else neighbours[trial] if trial < last else camera
            if not is_own and _gap(shifts, cell, donor) < SAME:
                continue
            cost = camera_pull * size * _gap(shifts, camera, donor)  # type: ignore[arg-type]
            for place in range(first, last):
                cost += bonds[place] * _gap(shifts, neighbours[place], donor)
            if cost >= least:
                continue
            error = errors[cell]
            if not is_own or error < 0:
                one = _mismatch(planes, before, xs, ys, start, stop, shifts[donor, :2])
                two = _mismatch(planes, after, xs, ys, start, stop, shifts[donor, 2:])
                error = min(one, two) + WORSE_SHARE * abs(one - two)
            if cost + size * error < least:
                least, errors[cell] = cost + size * error, error
                for k in range(4):
                    shifts[cell, k] = shifts[donor, k]


@kernel()
def list_origins(
    cells: Indices,
    flow: NDArray[np.int32],
    earlier: Indices,
    firsts: Indices,
    seconds: Indices,
    counts: Floats,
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
            firsts[run], seconds[run], counts[run, 0] = cell, origin, length
            last_cell, last_origin = cell, origin
    return found
