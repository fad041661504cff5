"""A colour histogram with soft bins, which a small change of colour changes little."""

import numpy as np

from reelcut_kernels.arrays import Bytes, Singles
from reelcut_kernels.policy import kernel


@kernel(fastmath=True)
def soft_histogram(pixels: Bytes, chroma_step: float, shares: Singles) -> None:
    """Add each of the (N, 3) RGB `pixels`, with weight 1 / N, to its eight nearest bins.

    The axes of `shares` are brightness from 0 to 255, then red and blue less the brightness, in
    steps of `chroma_step` around 0. A colour beyond the outer bins goes to them.
    """
    (n_lights, n_reds, n_blues), count, values = shares.shape, len(pixels), pixels.ravel()
    light, red, blue = (
        np.empty(count, np.float32),
        np.empty(count, np.float32),
        np.empty(count, np.float32),
    )
    for i in range(count):
        r, g, b = (
            np.float32(values[3 * i]),
            np.float32(values[3 * i + 1]),
            np.float32(values[3 * i + 2]),
        )
        light[i] = np.float32(0.299) * r + np.float32(0.587) * g + np.float32(0.114) * b
        red[i], blue[i] = r - light[i], b - light[i]
    lights = _weights(light, 255 / (n_lights - 1), 0.0, n_lights)
    reds = _weights(red, chroma_step, (n_reds - 1) / 2, n_reds)
    blues = _weights(blue, chroma_step, (n_blues - 1) / 2, n_blues)
    for y in range(n_lights):
        for u in range(n_reds):
            for v in range(n_blues):
                first, second, third, total = lights[y], reds[u], blues[v], np.float32(0)
                for i in range(count):
                    total += first[i] * second[i] * third[i]
                shares[y, u, v] += total / count


@kernel(fastmath=True)
def _weights(values: Singles, step: float, zero: float, n_bins: int) -> Singles:
    """The share of each value in each bin, (n_bins, N). The value 0 lies at bin `zero`."""
    weights, scale = np.empty((n_bins, len(values)), np.float32), np.float32(1 / step)
    for index in range(n_bins):
        row, centre = weights[index], np.float32(index)
        for i in range(len(values)):
            place = min(
                max(values[i] * scale + np.float32(zero), np.float32(0)), np.float32(n_bins - 1)
            )
            row[i] = max(np.float32(1) - abs(place - centre), np.float32(0))
    return weights
