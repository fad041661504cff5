"""Slow, obvious versions of the shot kernels. Images are (H, W, 3) and planes (P, H, W)."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def camera_shift(first, second, reach_y, reach_x):
    """The cost of a shift at full size, and the least cost."""
    first, second = (
        each[0].reshape(24, 2, 32, 2).sum(axis=(1, 3), dtype=int) // 4 for each in (first, second)
    )

    def cost(shift):
        dy, dx = shift[0] // 2, shift[1] // 2
        y, x = np.indices(first.shape)
        inside = (y + dy >= 0) & (y + dy < 24) & (x + dx >= 0) & (x + dx < 32)
        y, x = y[inside], x[inside]
        return np.abs(first[y, x] - second[y + dy, x + dx]).mean(), dy**2 + dx**2

    shifts = product(range(-reach_y, reach_y + 1, 2), range(-reach_x, reach_x + 1, 2))
    return cost, min(map(cost, shifts))


def residuals(first, second, centres, reach=2, block=8):
    _, height, width = first.shape
    found = []
    for (dy, dx), y, x in product(centres, *[range(-reach, reach + 1)] * 2):
        rows = np.clip(np.arange(height) + dy + y, 0, height - 1)
        columns = np.clip(np.arange(width) + dx + x, 0, width - 1)
        differences = np.abs(second[:, rows][:, :, columns].astype(int) - first).mean(axis=0)
        found.append(differences.reshape(-1, block, width // block, block).mean(axis=(1, 3)))
    return np.min(found, axis=0)


def structure(image, noise, radius=3):
    """In units of the local deviation, with the texture."""

    def local_mean(plane):
        windows = sliding_window_view(np.pad(plane, radius, "edge"), (2 * radius + 1,) * 2)
        return windows.mean(axis=(2, 3))

    light = image @ [0.3, 0.59, 0.11]
    light -= local_mean(light)
    deviation = local_mean(np.abs(light))
    return light / (deviation + noise + 0.2 * deviation.mean()), deviation.mean()


def without_captions(blocks):
    cleared = blocks.copy()
    cleared[4:] = np.maximum(blocks[4:] - np.median(blocks[4:], axis=1, keepdims=True), 0)
    return min(np.sort(blocks.mean(axis=1))[:-1].mean(), cleared.mean(axis=1).sum() / 4)


def common_light(first, second, black):
    ours, theirs = (
        each.reshape(6, 2, 8, 2, 3).mean(axis=(1, 3, 4)) + black for each in (first, second)
    )
    return max(
        0, *(np.sort(ratios, axis=None)[12] for ratios in np.log([ours / theirs, theirs / ours]))
    )


def pushes(first, middle, last):
    """The squared error of each (axis, swapped, offset)."""
    errors = {}
    for axis, swapped in product((0, 1), (False, True)):
        strip = np.concatenate([last, first] if swapped else [first, last], axis).astype(int)
        side = middle.shape[axis]
        for offset in range(side):
            if 3 / 8 <= offset / side <= 5 / 8:
                view = strip.take(range(offset, offset + side), axis)
                errors[axis, swapped, offset] = np.square(view - middle).sum()
    return errors


def model_errors(first, middle, last):
    push = min(pushes(first, middle, last).values())
    first, last = first.astype(int), last.astype(int)
    old, new = np.square(middle - first), np.square(middle - last)
    mix = np.square(middle - (first + last) / 2).sum()
    across = np.square(first - last).sum()
    return across, min(old.sum(), new.sum()), mix, np.minimum(old, new).sum(), push


def windows_around(times, reaches):
    return {
        (
            max(sum(times < times[middle] - reach) - 1, 0),
            middle,
            sum(times < times[middle + 1] + reach) - 1,
        )
        for middle, reach in product(range(1, len(times) - 1), reaches)
        if 4 * times[middle] // reach != 4 * times[middle - 1] // reach
    }


def dark_margins(image, black, dimmer):
    bright = image.max(axis=2) > min(black, int(image.max()) // dimmer)
    if not bright.any():
        return 0, 0
    lines = bright.any(axis=1), bright.any(axis=0)
    return tuple(min(line.argmax(), line[::-1].argmax()) for line in lines)


def soft_histogram(pixels, bins, chroma_step):
    light = pixels @ [0.299, 0.587, 0.114]
    red, blue = pixels[:, 0] - light, pixels[:, 2] - light
    centres = [np.linspace(0, 255, bins[0])]
    centres += [chroma_step * (np.arange(count) - (count - 1) / 2) for count in bins[1:]]
    weights = [
        [np.interp(values, axis, hat) for hat in np.eye(len(axis))]
        for values, axis in zip((light, red, blue), centres, strict=True)
    ]
    return np.einsum("in,jn,kn->ijk", *weights) / len(pixels)
