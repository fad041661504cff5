"""Bring any picture to upright 8-bit RGB at a given size."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Image, Size
from reelcut.errors import DamagedError, ReelcutError
from reelcut.images import resized

_SAMPLED_FRAMES = 100
_WHITES = (255, 1023, 4095, 16383, 65535)  # Sensors store 8 to 16 bits.
OVERSHOOT = 0.25  # Resampling and noise push floats this far past 0-1.


class DisplayRange(NamedTuple):
    """The values of deep pictures that are shown as black and as white."""

    black: float
    white: float


def check_picture(shape: tuple[int, ...], dtype: np.dtype[Any], name: str) -> None:
    """Refuse what is not a grey, RGB or RGBA picture."""
    if len(shape) < 2 or shape[2:] not in {(), (1,), (3,), (4,)}:
        raise ReelcutError(f"{name} has shape {shape}; a frame must be (H, W, 3) or (H, W)")
    if dtype.kind not in "buif":
        raise ReelcutError(f"{name} has type {dtype}; use uint8, uint16, or float in 0-1")


def is_deep(dtype: np.dtype[Any]) -> bool:
    """Whether a type needs `DisplayRange`."""
    return dtype not in (np.uint8, np.bool_)


def full_range(dtype: np.dtype[Any]) -> DisplayRange:
    """The range that a type has by convention."""
    return DisplayRange(0, 1 if dtype.kind in "bf" else 65535 if dtype.itemsize == 2 else 255)


def measure_range[Key](picture: Callable[[Key], NDArray[Any]], keys: Sequence[Key]) -> DisplayRange:
    """One range for all the deep pictures of a source, unmoved by hot pixels and odd frames.

    It is the least usual depth that holds the values, unless they fill too little of it.
    """
    ranges, dtype = [], np.dtype(np.uint16)
    for key in keys[:: len(keys) // _SAMPLED_FRAMES + 1]:
        with suppress(DamagedError):  # It is reported when the frame is read.
            dtype = (pixels := picture(key)).dtype
            ranges.append(_extremes(pixels))
    if not ranges:
        return full_range(dtype)
    odd = (len(ranges) + 42) // 50  # Such as a flash or a dropped frame: 2%, and 1 of 8.
    lows, highs = np.sort(ranges, axis=0).T.tolist()
    low, high = lows[odd], highs[-1 - odd]
    white = next((white for white in _WHITES if high <= white), high)
    if dtype.kind == "f" and high <= 1 + OVERSHOOT:
        white = 1
    # Floats in 0-1 and wide copies of bytes are already on a picture's scale, unless near black.
    least = 1 / 32 if white == 1 or (white == 255 and dtype.itemsize != 2) else 1 / 4
    if high == low or (high - low >= least * white and low >= -OVERSHOOT * white * (white == 1)):
        return DisplayRange(0, white)
    return DisplayRange(low, high)


def _extremes(picture: NDArray[Any]) -> tuple[float, float]:
    """The darkest and brightest spots, but no further than four times the spread of the rest."""
    step = max(picture.shape[:2]) // 1024 + 1
    values = np.nan_to_num(np.atleast_3d(picture)[::step, ::step, :3].astype(np.float64))
    offset = float(np.median(values[::8, ::8]))  # A large one would leave float32 no digits.
    with np.errstate(over="ignore"):
        pixels = np.nan_to_num((values - offset).astype(np.float32))
    if min(pixels.shape[:2]) >= 8:
        pixels = np.asarray(cv2.medianBlur(pixels, 3))
    dark, bright = np.quantile(pixels.ravel()[:: pixels.size // 10_000 | 1], [0.01, 0.99])
    reach = 4 * (bright - dark) or np.inf
    low, high = max(pixels.min(), dark - reach), min(pixels.max(), bright + reach)
    return offset + float(low), offset + float(high)


def upright(picture: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Turn and mirror a picture as its EXIF or TIFF orientation says."""
    if is_sideways(orientation):
        picture = picture.swapaxes(0, 1)
    rows = -1 if orientation in {3, 4, 7, 8} else 1
    return picture[::rows, :: -1 if orientation in {2, 3, 6, 7} else 1]


def is_sideways(orientation: int) -> bool:
    """Whether an orientation swaps width and height."""
    return 5 <= orientation <= 8


def to_image(picture: NDArray[Any], size: Size, shown: DisplayRange | None, name: str) -> Image:
    """Convert a checked picture. `shown` applies if it is deep."""
    if picture.ndim == 3:
        picture = picture[..., 0] if picture.shape[2] == 1 else picture[..., :3]
    if picture.dtype != np.uint8:
        if picture.dtype.kind == "f" and not np.isfinite([picture.min(), picture.max()]).all():
            raise ReelcutError(f"{name} holds NaN or infinity")
        black, white = shown if shown and is_deep(picture.dtype) else full_range(picture.dtype)
        scaled = np.subtract(picture, black, dtype=np.result_type(picture, np.float32))
        scaled *= 255 / (white - black)
        picture = np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)
    image = resized(np.ascontiguousarray(picture), size)
    return image if image.ndim == 3 else np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2RGB))
