"""Colours, sizes and encodings that all pictures share."""

import colorsys

import cv2
import numpy as np

from reelcut.arrays import Image

# Steps of the golden ratio keep the hues of any run of ids far apart.
_HUE_STEP = 0.618033988749895
_SHADES = (
    (0.70, 0.95),
    (0.55, 0.80),
    (0.42, 1.00),
)  # Saturation and value; black text shows on all.

PALETTE: Image = np.array(
    [
        [round(255 * part) for part in colorsys.hsv_to_rgb((0.58 + n * _HUE_STEP) % 1, *shade)]
        for n in range(256)
        for shade in [_SHADES[n // 5 % len(_SHADES)]]
    ],
    np.uint8,
)
"""Id `n` of a region has the colour `PALETTE[n % 256]`."""


def png(picture: Image) -> bytes:
    """A picture as a PNG file."""
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def jpeg(picture: Image, quality: int) -> bytes:
    """A picture as a JPEG file."""
    flipped = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", flipped, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
