"""Sub-pixel flow for cells: brightness constancy inside each, smoothness between them."""

import numpy as np

from reelcut_kernels.arrays import Singles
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

# A pixel's expected squared error: sensor noise, plus a share of its squared gradient.
NOISE, GRADIENT_NOISE = np.float32(1), np.float32(0.1)
# Pixels of difference beyond which the pull between neighbours stops growing.
KNEE = np.float32(0.1)
# Holds a cell with no texture and no neighbours where it is.
DAMPING = np.float32(0.01)


@kernel(fastmath=True)
def brightness_equations(
    mesh: Mesh, slopes: Words, other: Words, unit: np.float32, shifts: Singles, out: Singles
) -> None:
    """Each cell's robust Lucas-Kanade equations, linearised at its shift (dx, dy) to `other`.

    Brightness is the first channel times `unit`. `slopes` (H, W) has its Sobel responses, across in
    the low 16 bits and down in the high. `out` is (cells, 5): the matrix entries xx, xy and yy,
    then the right-hand side.
    """
    samples, frame, slope_unit = mesh.samples, other.ravel(), unit / np.float32(8)
    for cell in range(len(out)):
        dx, dy = shifts[cell, 0], shifts[cell, 1]
        across, down, weights = bilinear(dx, dy)
        share = mesh.sizes[cell] / np.float32(SAMPLES)
        xx = xy = yy = xt = yt = np.float32(0)
        for sample in range(SAMPLES):
            x, y = samples[cell, 0, sample], samples[cell, 1, sample]
            inside, square = square_at(frame, other.shape, x + across, y + down)
            change = unit * (blend(square, weights, 0) - channel(samples[cell, 2, sample], 0))
            slope = slopes[np.uint32(y), np.uint32(x)]
            gx = slope_unit * np.float32(np.int16(slope))
            gy = slope_unit * np.float32(np.int16(slope >> 16))
            weight = share if inside else np.float32(0)
            weight /= NOISE + change * change + GRADIENT_NOISE * (gx * gx + gy * gy)
            xx += weight * gx * gx
            xy += weight * gx * gy
            yy += weight * gy * gy
            xt += weight * gx * change
            yt += weight * gy * change
        out[cell, 0], out[cell, 1], out[cell, 2] = xx, xy, yy
        out[cell, 3], out[cell, 4] = xx * dx + xy * dy - xt, xy * dx + yy * dy - yt


@kernel()
def relax(
    equations: Singles, mesh: Mesh, stiffness: np.float32, sweeps: int, shifts: Singles
) -> None:
    """Gauss-Seidel sweeps, to and fro, on the equations plus total variation between cells."""
    starts, neighbours, bonds = mesh.starts, mesh.neighbours, mesh.bonds
    for sweep in range(sweeps):
        for visit in range(len(shifts)):
            cell = np.uint32(len(shifts) - 1 - visit if sweep % 2 else visit)
            dx, dy, total = shifts[cell, 0], shifts[cell, 1], DAMPING
            across, down = equations[cell, 3] + total * dx, equations[cell, 4] + total * dy
            for place in range(starts[cell], starts[cell + 1]):
                to_x, to_y = shifts[neighbours[place], 0], shifts[neighbours[place], 1]
                pull = stiffness * bonds[place] / (KNEE + abs(to_x - dx) + abs(to_y - dy))
                total += pull
                across += pull * to_x
                down += pull * to_y
            xx, xy, yy = equations[cell, 0] + total, equations[cell, 1], equations[cell, 2] + total
            determinant = max(xx * yy - xy * xy, total * total)
            shifts[cell, 0] = (yy * across - xy * down) / determinant
            shifts[cell, 1] = (xx * down - xy * across) / determinant
