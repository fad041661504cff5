"""The connected parts of a label image, and the borders between labels.

Lists are always written to and only sometimes grown, since a branch on labels cannot be predicted.
"""

import numpy as np

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.default.pixels import Words, channel


@kernel()
def split_parts(labels: Unsigned, parts: Unsigned, pairs: Unsigned) -> tuple[int, int]:
    """Give `parts` (H, W) provisional numbers, and list the `pairs` (2, H W) that are one part.

    Parts are 4-connected. Returns how many numbers and how many pairs were used.
    """
    height, width = labels.shape
    count = found = np.int64(0)
    for y in range(height):
        row, above, numbers, known = labels[y], labels[y - 1], parts[y], parts[y - 1]
        left = part = np.int64(-1)
        for x in range(width):
            label, upper = np.int64(row[x]), np.int64(known[x])
            is_beside, is_below = np.int64(label == left), np.int64((label == above[x]) & (y > 0))
            pairs[0, np.uint64(found)], pairs[1, np.uint64(found)] = part, upper
            found += is_beside & is_below & (part != upper)
            is_new = 1 ^ (is_beside | is_below)
            part = upper * is_below + count * is_new + (part & -(is_beside & ~is_below))
            numbers[x], left = part, label
            count += is_new
    return int(count), int(found)


@kernel(fastmath=True)
def list_borders(
    words: Words, units: Singles, labels: Unsigned, pairs: Unsigned, contrast: Singles, row: Singles
) -> int:
    """List the side-by-side pixels whose labels differ, and return how many.

    Each gets its two labels in `pairs` (2, 2 H W), and their colour distance in `contrast`. `row`
    is scratch of length W.
    """
    height, width = labels.shape
    count, scales = np.uint64(0), (units[0], units[1], units[2])
    for y in range(height):
        for down in range(2 if y + 1 < height else 1):
            right, length = 1 - down, width - 1 + down
            others, beside = words[y + down, right:], labels[y + down, right:]
            for x in range(length):
                square = np.float32(0)
                for k in range(3):
                    step = scales[k] * (channel(words[y, x], k) - channel(others[x], k))
                    square += step * step
                row[x] = np.sqrt(square)
            for x in range(length):
                first, second = labels[y, x], beside[x]
                pairs[0, count], pairs[1, count], contrast[count] = first, second, row[x]
                count += np.uint64(first != second)
    return int(count)
