"""Slow, obvious versions of the thumbnail kernels. Pictures are (H, W, 3)."""

from itertools import product

import numpy as np


def best_shift(first, second, reach_y, reach_x):
    height, width = first.shape[:2]

    def cost(shift):
        dy, dx = shift
        y, x = np.indices((height, width))
        inside = (y + dy >= 0) & (y + dy < height) & (x + dx >= 0) & (x + dx < width)
        y, x = y[inside], x[inside]
        return np.abs(first[y, x].astype(int) - second[y + dy, x + dx]).mean(), dy**2 + dx**2

    shifts = product(range(-reach_y, reach_y + 1), range(-reach_x, reach_x + 1))
    return cost, min(map(cost, shifts))


def block_differences(first, padded, block):
    height, width = first.shape[:2]
    windows = np.lib.stride_tricks.sliding_window_view(padded, first.shape)
    differences = np.abs(windows.astype(int) - first)
    by_block = differences.reshape(-1, height // block, block, width // block, block, 3)
    return by_block.sum(axis=(2, 4, 5)).min(axis=0)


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
