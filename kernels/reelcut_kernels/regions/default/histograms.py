"""Colour histograms that change smoothly with colour."""

import numpy as np

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel


@kernel()
def add_to_bins(groups: Unsigned, places: Singles, weights: Singles, histograms: Singles) -> None:
    """Share each weight among the eight bins around its place, in its group's 3-D histogram.

    `places` is (3, items), in bins, from 0 to just under the last.
    """
    for item in range(len(groups)):
        x, y, z = places[0, item], places[1, item], places[2, item]
        for i in range(int(x), int(x) + 2):
            for j in range(int(y), int(y) + 2):
                for k in range(int(z), int(z) + 2):
                    share = (1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k))
                    histograms[groups[item], i, j, k] += np.float32(share) * weights[item]
