"""Black bars around a picture."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.policy import kernel


@kernel()
def dark_margins(image: NDArray[np.uint8], black: int, dimmer: int) -> tuple[int, int]:
    """How many rows are dark at both top and bottom, and how many columns at both sides.

    `image` is (H, 3 W), RGB interleaved. Dark is no value above `black`, nor above the image's
    brightest divided by `dimmer`. An image that is dark all over has no margins.
    """
    height, length = image.shape
    rows, columns = np.zeros(height, np.uint8), np.zeros(length, np.uint8)
    brightest = np.uint8(0)
    for y in range(height):
        row, peak = image[y], np.uint8(0)
        for i in range(length):
            peak = max(peak, row[i])
            columns[i] = max(columns[i], row[i])
        rows[y], brightest = peak, max(brightest, peak)
    if brightest == 0:
        return 0, 0
    limit = min(black, np.int64(brightest) // dimmer)
    top = left = 0
    while max(rows[top], rows[height - 1 - top]) <= limit:
        top += 1
    while max(columns[left], columns[length - 1 - left]) <= limit:
        left += 1
    return top, left // 3
