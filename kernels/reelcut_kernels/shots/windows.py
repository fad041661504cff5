"""A quick screen for windows of pictures whose middle could be made from their two ends."""

import numpy as np

from reelcut_kernels.arrays import Bytes, Doubles, Indices
from reelcut_kernels.policy import kernel
from reelcut_kernels.shots.matching import apart


@kernel()
def windows_around(times: Doubles, start: int, stop: int, reaches: Doubles) -> Indices:
    """The (first, middle, last) of the windows whose middles run from `start` to before `stop`.

    A window's ends are the pictures shown a reach before its middle appears and after it goes.
    Middles are a quarter of the reach apart. `times` and `reaches` rise.
    """
    windows, count = np.empty(((stop - start) * len(reaches), 3), np.int64), 0
    for middle in range(max(start, 1), min(stop, len(times) - 1)):
        ends = middle, middle
        for reach in reaches:
            if 4 * times[middle] // reach == 4 * times[middle - 1] // reach:
                continue
            first = max(_count_below(times, times[middle] - reach) - 1, 0)
            last = _count_below(times, times[middle + 1] + reach) - 1
            if (first, last) != ends:
                windows[count, 0], windows[count, 1], windows[count, 2] = first, middle, last
                ends, count = (first, last), count + 1
    return windows[:count]


@kernel()
def model_errors(cells: Bytes, windows: Indices) -> Doubles:
    """Five sums of squared differences for each window of the (K, H, W, 3) `cells`: (5, N).

    The first is between the ends. The others are from the middle to the nearer end, to the ends'
    mean, to the patchwork that takes each value from the nearer end, and to the best push.
    """
    errors, flat = np.empty((5, len(windows))), cells.reshape(len(cells), -1)
    for index, (first, middle, last) in enumerate(windows):
        a, m, b = flat[first], flat[middle], flat[last]
        across = to_first = to_last = to_patchwork = np.int32(0)
        for i in range(len(m)):
            old, new = _squared(m[i], a[i]), _squared(m[i], b[i])
            to_first, to_last = np.int32(to_first + old), np.int32(to_last + new)
            to_patchwork = np.int32(to_patchwork + min(old, new))
            across = np.int32(across + _squared(a[i], b[i]))
        errors[0, index], errors[1, index] = across, min(to_first, to_last)
        errors[2, index], errors[3, index] = (to_first + to_last) / 2 - across / 4, to_patchwork
        errors[4, index] = best_push(cells[first], cells[middle], cells[last])[0]
    return errors


@kernel()
def best_push(first: Bytes, middle: Bytes, last: Bytes) -> tuple[int, int, bool, int]:
    """The view of two pictures laid side by side that is most like `middle`, about half of each.

    All are (H, W, 3). Returns the sum of squared differences, the axis along which the two are
    laid, whether `last` comes first, and where the view begins.
    """
    height, width = middle.shape[:2]
    target, columns = middle.ravel(), np.empty(middle.size, np.uint8)
    for y in range(height):
        row = columns[3 * width * y :]
        for i in range(3 * width):
            row[i] = i
    best = (1 << 62, 0, False, 0)
    for swapped in False, True:
        a, b = (last.ravel(), first.ravel()) if swapped else (first.ravel(), last.ravel())
        for axis, side, step in (0, height, 3 * width), (1, width, 3):
            for offset in range((3 * side + 7) // 8, 5 * side // 8 + 1):
                kept, entered = step * (side - offset), step * offset
                cost = _distance(a[entered:], target, columns, kept if axis else 3 * width)
                cost += _distance(target[kept:], b, columns, entered if axis else 3 * width)
                if cost < best[0]:
                    best = cost, axis, swapped, offset
    return best


@kernel()
def misfit(details: Doubles, times: Doubles) -> float:
    """The mean log ratio of a window's details to those of a steady mix of its ends, from 0.03 up.

    Unrelated pictures add in energy, and a picture and its own faint remnant in amplitude.
    """
    fading = min(details[0], details[-1]) < 0.04 * max(details[0], details[-1])
    total = 0.0
    for index, detail in enumerate(details):
        share = (times[index] - times[0]) / (times[-1] - times[0])
        old, new = (1 - share) * np.sqrt(details[0]), share * np.sqrt(details[-1])
        expected = (old + new) ** 2 if fading else old**2 + new**2
        total += abs(np.log((detail + 1) / (expected + 1)))
    return total / len(details) + 0.03


@kernel()
def _count_below(rising: Doubles, limit: float) -> int:
    """`np.searchsorted`, which in a kernel would make every run import `scipy.linalg`."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rising[middle] < limit else (low, middle)
    return low


@kernel(inline=True)
def _distance(first: Bytes, second: Bytes, columns: Bytes, stop: int) -> int:
    """The sum of squared differences along `first`, where `columns` is under `stop`."""
    total, limit = np.int32(0), np.uint8(stop)
    for i in range(len(first)):
        squared = _squared(first[i], second[i])
        total = np.int32(total + (squared if columns[i] < limit else np.int32(0)))
    return int(total)


@kernel(inline=True)
def _squared(first: np.uint8, second: np.uint8) -> np.int32:
    step = np.int32(apart(first, second))
    return np.int32(step * step)
