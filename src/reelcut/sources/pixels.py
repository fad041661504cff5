"""Bring any picture to 8-bit RGB at a given size."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image, Size
from reelcut.errors import ReelcutError
from reelcut.images import resized

# Resampling and noise push floats a little past 0-1. Values further out are on another scale.
_OVERSHOOT = 0.25


def check_picture(shape: tuple[int, ...], dtype: np.dtype[Any], name: str) -> None:
    """Refuse what is not a grey, RGB or RGBA picture."""
    if len(shape) < 2 or shape[2:] not in {(), (1,), (3,), (4,)}:
        raise ReelcutError(f"{name} has shape {shape}; a frame must be (H, W, 3) or (H, W)")
    if dtype.kind not in "buif":
        raise ReelcutError(f"{name} has type {dtype}; use uint8, uint16, or float in 0-1")


def white_level(pictures: Iterable[NDArray[Any]]) -> int:
    """White in wide integers, which often hold only a sensor's 10, 12 or 14 bits."""
    peak = max(int(picture.max()) for picture in pictures)
    return next((2**bits - 1 for bits in (8, 10, 12, 14) if peak < 2**bits), 65535)


def is_wide(dtype: np.dtype[Any]) -> bool:
    """Whether a type needs `white_level`."""
    return dtype.kind in "ui" and dtype.itemsize > 1


def to_image(picture: NDArray[Any], size: Size, white: int, name: str) -> Image:
    """Convert a checked picture. `white` applies to wide integers."""
    if picture.ndim == 3:
        picture = picture[..., 0] if picture.shape[2] == 1 else picture[..., :3]
    if picture.dtype != np.uint8:
        picture = _to_bytes(picture, white, name)
    image = resized(np.ascontiguousarray(picture), size)
    return image if image.ndim == 3 else np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2RGB))


def _to_bytes(picture: NDArray[Any], white: int, name: str) -> Image:
    low, high = float(picture.min()), float(picture.max())
    if not np.isfinite([low, high]).all():
        raise ReelcutError(f"{name} holds NaN or infinity")
    if picture.dtype.kind in "bf":
        white, slack = 1, _OVERSHOOT
    else:
        white, slack = white if is_wide(picture.dtype) else 255, 0
    if low < -slack or high > white + slack:
        raise ReelcutError(
            f"{name} has {picture.dtype} values from {low:g} to {high:g}; "
            "use uint8, uint16, or float in 0-1"
        )
    scaled = np.multiply(picture, 255 / white, dtype=np.float32)
    return np.asarray(np.rint(scaled, out=scaled).clip(0, 255, out=scaled), np.uint8)
