"""What is measured once on each picture."""

import numpy as np

from reelcut_kernels.arrays import Bytes, Singles
from reelcut_kernels.policy import kernel
from reelcut_kernels.shots.matching import HEIGHT, WIDTH, apart

RADIUS = 3
"""A pixel is compared with those this near."""
MIDDLE, UNIT = 128, 40
"""In a structure, the byte of a plain area, and the step for one usual local deviation."""

_PLAIN_SHARE = 0.2
_AREA, _SIDE = HEIGHT * WIDTH, 2 * RADIUS + 1


@kernel()
def split_planes(image: Bytes) -> Bytes:
    """(HEIGHT, WIDTH, 3) RGB as planes of green, red and blue. Green is nearest to brightness."""
    pixels, planes = image.ravel(), np.empty((3, _AREA), np.uint8)
    green, red, blue = planes[0], planes[1], planes[2]
    for i in range(_AREA):
        red[i], green[i], blue[i] = pixels[3 * i], pixels[3 * i + 1], pixels[3 * i + 2]
    return planes.reshape(3, HEIGHT, WIDTH)


@kernel(fastmath=True)
def structure_of(planes: Bytes, noise: float) -> tuple[Bytes, float, float]:
    """The brightness less its local mean, over its local deviation: light hardly changes it.

    `noise` levels and a share of its mean are added to the deviation, so that plain areas stay
    plain. Returns the structure (1, HEIGHT, WIDTH), its energy (the mean distance from `MIDDLE`)
    and the texture (the mean deviation, in levels).
    """
    green, red, blue = planes[0].ravel(), planes[1].ravel(), planes[2].ravel()
    light = np.empty(_AREA, np.float32)
    for i in range(_AREA):
        light[i] = (
            np.float32(0.3) * red[i] + np.float32(0.59) * green[i] + np.float32(0.11) * blue[i]
        )
    around = _local_mean(light)
    for i in range(_AREA):
        light[i] -= around[i]
        around[i] = abs(light[i])
    deviation = _local_mean(around)
    texture = np.float32(0)
    for i in range(_AREA):
        texture += deviation[i]
    floor = np.float32(noise + _PLAIN_SHARE * texture / _AREA)
    structure, total = np.empty(_AREA, np.uint8), np.int32(0)
    for i in range(_AREA):
        value = np.float32(MIDDLE + 0.5) + np.float32(UNIT) * light[i] / (deviation[i] + floor)
        structure[i] = np.int32(min(max(value, np.float32(0)), np.float32(255)))
    for i in range(_AREA):
        total = np.int32(total + apart(structure[i], np.uint8(MIDDLE)))
    return structure.reshape(1, HEIGHT, WIDTH), total / _AREA, float(texture / _AREA)


@kernel()
def moments_of(planes: Bytes, image: Bytes) -> tuple[float, float, float]:
    """The level and contrast of the planes, and the detail of the (HEIGHT, WIDTH, 3) image.

    The first two are the planes' mean and their mean standard deviation. Detail is the mean squared
    step to the next pixel across, plus that to the next one down.
    """
    level = contrast = 0.0
    for plane in planes.reshape(3, _AREA):
        total = squares = np.int32(0)
        for i in range(_AREA):
            value = np.int32(plane[i])
            total, squares = np.int32(total + value), np.int32(squares + value * value)
        level += total / _AREA
        contrast += np.sqrt(max(squares / _AREA - (total / _AREA) ** 2, 0.0))
    here = image.ravel()
    right, below, total = here[3:], here[3 * WIDTH :], np.int32(0)
    for i in range(len(below)):
        across, down = np.int32(apart(here[i], right[i])), np.int32(apart(here[i], below[i]))
        total = np.int32(total + across * across + down * down)
    return level / 3, contrast / 3, float(total / len(below))


@kernel(fastmath=True)
def _local_mean(values: Singles) -> Singles:
    """Over the square within `RADIUS` of each pixel of a flat plane. Edges repeat."""
    padded = np.empty((HEIGHT + 2 * RADIUS, WIDTH + 2 * RADIUS), np.float32)
    for y in range(HEIGHT + 2 * RADIUS):
        source, target = values[min(max(y - RADIUS, 0), HEIGHT - 1) * WIDTH :], padded[y]
        for x in range(RADIUS):
            target[x], target[RADIUS + WIDTH + x] = source[0], source[WIDTH - 1]
        for x in range(WIDTH):
            target[RADIUS + x] = source[x]
    flat, length = padded.ravel(), WIDTH + 2 * RADIUS
    tall, means = np.empty(HEIGHT * length, np.float32), np.empty(_AREA, np.float32)
    for i in range(HEIGHT * length):
        total = np.float32(0)
        for step in range(_SIDE):
            total += flat[i + step * length]
        tall[i] = total
    for y in range(HEIGHT):
        source, target = tall[y * length :], means[y * WIDTH :]
        for x in range(WIDTH):
            total = np.float32(0)
            for step in range(_SIDE):
                total += source[x + step]
            target[x] = total * np.float32(1 / _SIDE**2)
    return means
