"""Weigh the edges between cells."""

from typing import NamedTuple

import numpy as np

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.decay import decay
from reelcut_kernels.policy import kernel


class Scales(NamedTuple):
    """A bond falls by e over `colour` and over `shear`, down to the share `weakest`."""

    colour: np.float32
    shear: np.float32
    weakest: np.float32
    slow: np.float32
    """The unit of shear between cells at rest."""
    plain: np.float32
    """The step in colour that shading explains."""
    jolt: np.float32
    """The change of velocity along a link, in units of `slow` plus the speed, that halves it."""


@kernel(inline=True)
def _distance(
    ones: Singles, one: np.uint32, others: Singles, other: np.uint32, n: int
) -> np.float32:
    square = np.float32(0)
    for k in range(n):
        gap = ones[one, k] - others[other, k]
        square += gap * gap
    return np.float32(np.sqrt(square))


@kernel(fastmath=True)
def weigh_borders(
    ends: tuple[Unsigned, Unsigned],
    sums: tuple[Singles, ...],
    cells: tuple[Singles, Singles, Singles],
    scales: Scales,
    out: tuple[Singles, Singles, Singles],
) -> None:
    """Fill in each border's bond, its jump in velocity, and its step in colour beyond shading.

    `sums` are the borders' lengths and contrasts, and `cells` are colours, velocities and speeds.
    """
    (firsts, seconds), (lengths, contrasts), (colours, velocities, speeds) = ends, sums, cells
    bonds, shears, steps = out
    for edge in range(len(firsts)):
        one, other = firsts[edge], seconds[edge]
        unit = scales.slow + np.float32(0.25) * min(speeds[one], speeds[other])
        steps[edge] = _distance(colours, one, colours, other, 3)
        shears[edge] = _distance(velocities, one, velocities, other, 2) / unit
    for edge in range(len(firsts)):  # Apart from the look-ups, so that it vectorises.
        contrast = np.float32(0.5) * (steps[edge] + contrasts[edge] / lengths[edge])
        likeness = decay(contrast / scales.colour + shears[edge] / scales.shear)
        bonds[edge] = lengths[edge] * (likeness + scales.weakest)
        steps[edge] = max(steps[edge] - scales.plain, np.float32(0))


@kernel(fastmath=True)
def weigh_links(
    ends: tuple[Unsigned, Unsigned],
    pixels: Singles,
    now: tuple[Singles, Singles, Singles],
    then: tuple[Singles, Singles, Singles],
    scales: Scales,
    bonds: Singles,
) -> None:
    """Fill in the bond of each link between two frames' colours, velocities and speeds."""
    (firsts, seconds), weights = ends, np.empty_like(pixels)
    for edge in range(len(firsts)):
        one, other = firsts[edge], seconds[edge]
        unit = scales.jolt * (scales.slow + min(now[2][one], then[2][other]))
        jolt = _distance(now[1], one, then[1], other, 2) / unit
        weights[edge] = pixels[edge] / (np.float32(1) + jolt * jolt)
        bonds[edge] = _distance(now[0], one, then[0], other, 3)
    for edge in range(len(firsts)):
        bonds[edge] = weights[edge] * (decay(bonds[edge] / scales.colour) + scales.weakest)
