"""Sub-pixel flow for cells: brightness constancy inside each, smoothness between them."""

import numpy as np

from reelcut_kernels.arrays import Singles
from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.default.matching import Mesh

# A pixel's expected squared error: sensor noise, plus a share of its squared gradient.
NOISE, GRADIENT_NOISE = np.float32(1), np.float32(0.1)
# Pixels of difference beyond which the pull between neighbours stops growing.
KNEE = np.float32(0.1)
# Holds a cell with no texture and no neighbours where it is.
DAMPING = np.float32(0.01)


@kernel()
def brightness_equations(
    light: Singles,
    slopes: tuple[Singles, Singles],
    other: Singles,
    mesh: Mesh,
    shifts: Singles,
    out: Singles,
) -> None:
    """Each cell's robust Lucas-Kanade equations, linearised at its shift (dx, dy) to `other`.

    `out` is (cells, 5): the matrix entries xx, xy and yy, then the right-hand side.
    """
    height, width = light.shape
    across, downward = slopes
    starts, xs, ys = mesh.pixel_starts, mesh.xs, mesh.ys
    for cell in range(len(out)):
        dx, dy = shifts[cell, 0], shifts[cell, 1]
        whole_x, whole_y = np.floor(dx), np.floor(dy)
        right, down = dx - whole_x, dy - whole_y
        xx = xy = yy = xt = yt = np.float32(0)
        for pixel in range(starts[cell], starts[cell + 1]):
            x, y = xs[pixel], ys[pixel]
            to_x, to_y = x + int(whole_x), y + int(whole_y)
            if 0 <= to_x < width - 1 and 0 <= to_y < height - 1:
                x0, y0 = np.uint32(to_x), np.uint32(to_y)
                x1, y1 = np.uint32(to_x + 1), np.uint32(to_y + 1)
                top = other[y0, x0] + right * (other[y0, x1] - other[y0, x0])
                bottom = other[y1, x0] + right * (other[y1, x1] - other[y1, x0])
                change = top + down * (bottom - top) - light[y, x]
                gx, gy = across[y, x], downward[y, x]
                weight = np.float32(1) / (
                    NOISE + change * change + GRADIENT_NOISE * (gx * gx + gy * gy)
                )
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
    starts, neighbours, bonds = mesh.neighbour_starts, mesh.neighbours, mesh.bonds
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
