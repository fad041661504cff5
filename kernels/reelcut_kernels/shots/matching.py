"""Block matching between two pictures, each (P, `HEIGHT`, `WIDTH`) for P planes.

The size is fixed, so that the loops unroll.
"""

import numpy as np

from reelcut_kernels.arrays import Bytes, Singles
from reelcut_kernels.policy import kernel

HEIGHT, WIDTH = 48, 64
BLOCK = 8
ROWS, COLUMNS = HEIGHT // BLOCK, WIDTH // BLOCK
REACH = 2
"""How many pixels a block is moved each way."""
CAMERA_REACH = HEIGHT // 4, 3 * WIDTH // 8
"""How many pixels the whole picture is moved each way."""

_PADDED_HEIGHT, _PADDED_WIDTH = HEIGHT + 2 * REACH, WIDTH + 2 * REACH


@kernel()
def residuals(first: Bytes, second: Bytes, enough: float) -> Singles:
    """Each block's mean absolute difference from its best match in `second`: (ROWS, COLUMNS).

    Blocks are searched around no motion and, unless that leaves a mean under `enough`, around the
    camera's motion too.
    """
    least = np.full((ROWS, COLUMNS), np.inf, np.float32)
    dy = dx = int(np.int64(0))  # For a literal 0, Numba would compile the search a second time.
    _search(first, second, dy, dx, least)
    if mean_of(least.ravel()) >= enough:
        dy, dx = camera_shift(first, second)
        if dy or dx:
            _search(first, second, dy, dx, least)
    return least


@kernel()
def mean_of(values: Singles) -> float:
    """A kernel that calls NumPy's own imports SciPy whenever it is loaded."""
    total = 0.0
    for value in values:
        total += value
    return total / len(values)


@kernel()
def camera_shift(first: Bytes, second: Bytes) -> tuple[int, int]:
    """The even (dy, dx) at which `second[0, y + dy, x + dx]` differs least from `first[0, y, x]`.

    The mean is taken over the overlap, at half size. Ties go to the shortest shift.
    """
    height, width = HEIGHT // 2, WIDTH // 2
    ours, theirs = _halved(first[0]), _halved(second[0])
    moved, inside = np.empty(height * width, np.uint8), np.empty(height * width, np.uint8)
    best, best_y, best_x = np.inf, 0, 0
    for dx in range(-(CAMERA_REACH[1] // 2), CAMERA_REACH[1] // 2 + 1):
        # With the columns that wrap round masked, each vertical shift is one long loop.
        source = theirs[width + dx :]
        for i in range(height * width):
            moved[i] = source[i]
            inside[i] = 255 if 0 <= i % width + dx < width else 0
        for dy in range(-(CAMERA_REACH[0] // 2), CAMERA_REACH[0] // 2 + 1):
            a, b = ours[(1 + max(0, -dy)) * width :], moved[max(0, dy) * width :]
            total = np.int32(0)
            for i in range((height - abs(dy)) * width):
                total = np.int32(total + np.uint8(apart(a[i], b[i]) & inside[i]))
            cost = total / ((height - abs(dy)) * (width - abs(dx))) + 1e-9 * (dy * dy + dx * dx)
            if cost < best:
                best, best_y, best_x = cost, dy, dx
    return 2 * best_y, 2 * best_x


@kernel(inline=True)
def apart(first: np.uint8, second: np.uint8) -> np.uint8:
    """The absolute difference, in the form that compiles to byte arithmetic."""
    return np.uint8(max(first, second) - min(first, second))


@kernel()
def _halved(plane: Bytes) -> Bytes:
    """The means of 2 x 2 pixels, flat, between two spare rows."""
    half = np.zeros((HEIGHT // 2 + 2, WIDTH // 2), np.uint8)
    for y in range(HEIGHT // 2):
        upper, lower, row = plane[2 * y], plane[2 * y + 1], half[y + 1]
        for x in range(WIDTH // 2):
            row[x] = (
                np.int32(upper[2 * x]) + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]
            ) // 4
    return half.ravel()


@kernel()
def _search(first: Bytes, second: Bytes, dy: int, dx: int, least: Singles) -> None:
    """Lower `least` by the matches within `REACH` of one shift."""
    ours, padded = first.ravel(), _moved(second, dy, dx).ravel()
    sums, scale = np.empty(WIDTH, np.uint16), np.float32(1 / (len(first) * BLOCK * BLOCK))
    for row in range(ROWS):
        for place in range((2 * REACH + 1) ** 2):
            down, right = divmod(place, 2 * REACH + 1)
            for x in range(WIDTH):
                sums[x] = 0
            for plane in range(len(first)):
                a = ours[(plane * HEIGHT + row * BLOCK) * WIDTH :]
                b = padded[(plane * _PADDED_HEIGHT + row * BLOCK + down) * _PADDED_WIDTH + right :]
                for x in range(WIDTH):
                    total = sums[x]
                    for y in range(BLOCK):
                        total = np.uint16(total + apart(a[y * WIDTH + x], b[y * _PADDED_WIDTH + x]))
                    sums[x] = total
            for column in range(COLUMNS):
                total = np.uint16(0)
                for x in range(BLOCK):
                    total = np.uint16(total + sums[BLOCK * column + x])
                least[row, column] = min(least[row, column], total * scale)


@kernel()
def _moved(planes: Bytes, dy: int, dx: int) -> Bytes:
    """The planes as seen from (dy, dx), with `REACH` more pixels all round. Their edges repeat."""
    height, width = _PADDED_HEIGHT, _PADDED_WIDTH
    view = np.empty((len(planes), height, width), np.uint8)
    left, right = max(0, REACH - dx), min(width, WIDTH + REACH - dx)
    for plane in range(len(planes)):
        for y in range(height):
            source, target = planes[plane, min(max(y + dy - REACH, 0), HEIGHT - 1)], view[plane, y]
            target[:left], target[right:] = source[0], source[WIDTH - 1]
            source, target = source[left + dx - REACH :], target[left:]
            for x in range(right - left):
                target[x] = source[x]
    return view
