"""A colour histogram with soft bins, which a small change of colour changes little."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.policy import kernel


@kernel()
def soft_histogram(
    pixels: NDArray[np.uint8], chroma_step: float, shares: NDArray[np.float32]
) -> None:
    """Add each of the (N, 3) RGB `pixels`, with weight 1 / N, to its eight nearest bins.

    The axes of `shares` are brightness from 0 to 255, then red and blue less the brightness, in
    steps of `chroma_step` around 0. A colour beyond the outer bins goes to them.
    """
    n_lights, n_reds, n_blues = shares.shape
    for i in range(len(pixels)):
        light = 0.299 * pixels[i, 0] + 0.587 * pixels[i, 1] + 0.114 * pixels[i, 2]
        y, up_y = _place(light * ((n_lights - 1) / 255), n_lights)
        r, up_r = _place((pixels[i, 0] - light) * (1 / chroma_step) + (n_reds - 1) / 2, n_reds)
        b, up_b = _place((pixels[i, 2] - light) * (1 / chroma_step) + (n_blues - 1) / 2, n_blues)
        for dy in range(2):
            for dr in range(2):
                weight = (up_y if dy else 1 - up_y) * (up_r if dr else 1 - up_r) / len(pixels)
                shares[y + dy, r + dr, b] += weight * (1 - up_b)
                shares[y + dy, r + dr, b + 1] += weight * up_b


@kernel(inline=True)
def _place(position: float, n_bins: int) -> tuple[int, float]:
    """The bin below a position, and the share that goes to the bin above."""
    position = min(max(position, 0.0), n_bins - 1.0)
    below = min(int(position), n_bins - 2)
    return below, position - below
