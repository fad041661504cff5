"""Read label volumes from TIFF stacks and folders of PNGs, a frame at a time."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
lazy import PIL.Image

from reelcut.arrays import Doubles
from reelcut.errors import ReelcutError
from reelcut.metrics.tally import LabelFrame
from reelcut.sources.files import read_text
lazy from reelcut.sources.tiff import TiffPages

_LAST_NUMBER = re.compile(r"(\d+)\D*$")


class PngFolder(Mapping[int, LabelFrame]):
    """Label images by the frame number in their names, such as 00009.png or frame_9.png."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paths: dict[int, Path] = {}
        for path in sorted(folder.iterdir()):
            number = _LAST_NUMBER.search(path.stem)
            if path.suffix.lower() != ".png" or path.name.startswith(".") or not number:
                continue
            if (other := self._paths.setdefault(int(number[1]), path)) != path:
                raise ReelcutError(f"{other} and {path} have the same frame number; remove one")
        if not self._paths:
            raise ReelcutError(f"{folder} holds no PNGs named by frame number, such as 00000.png")

    def __len__(self) -> int:
        return len(self._paths)

    def __iter__(self) -> Iterator[int]:
        return iter(self._paths)

    def __getitem__(self, number: int) -> LabelFrame:
        return _read_png(self._paths[number])

    def in_order(self) -> Iterator[LabelFrame]:
        """Every frame from 0. A result, unlike the truth, may not skip any."""
        if missing := set(range(len(self))) - self._paths.keys():
            raise ReelcutError(
                f"{self._folder} has no PNG for frame {min(missing)}; a result needs every frame "
                "from 0 (the result comes first, then the truth)"
            )
        return (self[number] for number in range(len(self)))


class TiffStack:
    """The stored values of each page."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __iter__(self) -> Iterator[LabelFrame]:
        pages = TiffPages(self._path)
        pages.check_end()
        for pixels in map(pages.stored, range(pages.count)):
            # tifffile may store a stack of three or four frames as the planes of one page.
            yield from pixels if pages.first.axes.startswith("S") else [pixels]


Volume = PngFolder | Iterable[LabelFrame]


def read_penalty(path: Path) -> Doubles:
    """A matrix of numbers, a row to a line."""
    lines = read_text(path).split("\n")
    try:
        with warnings.catch_warnings(action="error"):  # An empty file only warns.
            return np.loadtxt(lines, ndmin=2)
    except (ValueError, UserWarning) as error:
        raise ReelcutError(f"{path} must be a square matrix of numbers ({error})") from error


def _read_png(path: Path) -> LabelFrame:
    """Grey levels or palette indices. Grey that was saved as colour counts as grey."""
    try:
        with PIL.Image.open(path, formats=["PNG"]) as image:
            pixels = np.asarray(image)
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError) as error:
        raise ReelcutError(f"{path} is not a readable PNG ({error})") from error
    if pixels.ndim == 2:
        return pixels
    if pixels.shape[2] >= 3 and (pixels[..., 1:3] != pixels[..., :1]).any():
        raise ReelcutError(f"{path} is in colour; save the ids as a grey or palette PNG")
    return pixels[..., 0]
