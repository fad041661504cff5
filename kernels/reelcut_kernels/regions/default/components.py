"""The connected parts of a label image, and the borders between labels."""

import numpy as np

from reelcut_kernels.arrays import Singles, Unsigned
from reelcut_kernels.policy import kernel
from reelcut_kernels.regions.default.forest import join


@kernel()
def split_parts(labels: Unsigned, parts: Unsigned, parents: Unsigned) -> int:
    """Give `parts` (H, W) provisional numbers whose sets in `parents` are the 4-connected parts.

    Returns how many numbers were used. `parents` starts as 0, 1, ... H W - 1.
    """
    height, width = labels.shape
    count = 0
    for y in range(height):
        row, above = labels[y], max(y - 1, 0)
        part = label = np.uint32(0)
        for x in range(width):
            continues = x > 0 and row[x] == label
            label = row[x]
            if y > 0 and labels[above, x] == label:
                if continues and part != parts[above, x]:
                    join(parents, part, parts[above, x])  # type: ignore[arg-type]
                part = parts[above, x]
            elif not continues:
                part = np.uint32(count)
                count += 1
            parts[y, x] = part
    return count


@kernel(fastmath=True)
def list_borders(
    planes: Singles, labels: Unsigned, firsts: Unsigned, seconds: Unsigned, contrast: Singles
) -> int:
    """List the pairs of side-by-side pixels whose labels differ, and return how many.

    Each gets its two labels, and their colour distance in `contrast`. The lists hold 2 H W.
    """
    height, width = labels.shape
    count = np.uint32(0)
    for y in range(height):
        for down in range(2 if y + 1 < height else 1):
            right = np.uint32(1 - down)
            for x in range(width - 1 + down):
                beside = np.uint32(x + right)
                dl = planes[0, y, x] - planes[0, y + down, beside]
                da = planes[1, y, x] - planes[1, y + down, beside]
                db = planes[2, y, x] - planes[2, y + down, beside]
                first, second = labels[y, x], labels[y + down, beside]
                # Always written and only sometimes kept, since a branch here cannot be predicted.
                firsts[count], seconds[count] = first, second
                contrast[count] = np.sqrt(dl * dl + da * da + db * db)
                count = np.uint32(count + (first != second))
    return int(count)
