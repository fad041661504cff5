"""The pages of a TIFF file: as stored for labels, and as shown for frames and photos."""

import logging
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import PHOTOMETRIC

from reelcut.errors import DamagedError, ReelcutError
from reelcut.limits import check_size
from reelcut.sources.arrays import StackFrames
from reelcut.sources.frames import Frame
from reelcut.sources.pixels import upright
from reelcut.sources.selection import Selection

_TIME_AXES = "TZIQ"  # ImageJ calls a plain stack's pages slices; I and Q are unnamed axes.
_BAD_TAG = "invalid data type"  # An error or a warning, by tifffile's version.
_MAX_CHANNELS = 5  # Of a usual microscope.


class TiffPages:
    """One page for each time point, read when it is asked for."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with _complaints() as complaints, self._reading(0):
            file = tifffile.TiffFile(path)
            self._size = file.filehandle.size
            self.close = weakref.finalize(self, file.close)
            # Counting the pages finds a chain that loops, which iterating would follow for ever.
            pages = islice(file.pages, len(file.pages))
            self._pages = [page for page in pages if not page.aspage().is_reduced]
            self.first = first = self._pages[0].aspage()
            # Reading a series compares the pages with what the file's description promises.
            series = file.series[0]
            n_tags = [len(page.aspage().tags) for page in self._pages[1:][-2:]]
        # tifffile only logs a broken chain of pages. It drops a badly typed tag, which does no
        # harm, unless the last page's tags were wiped, and its link to the next page with them.
        wiped = n_tags != sorted(n_tags)
        self._broken = any(wiped or _BAD_TAG not in text for text in complaints)
        check_size((first.imagelength, first.imagewidth), str(path))
        axes = [series.axes[n] for n in range(series.ndim - first.ndim) if series.shape[n] > 1]
        self.count, self._mapped = len(self._pages), None
        positions = sum(one.keyframe.shape == first.shape for one in file.series)
        named = file.is_ome or "T" in series.axes  # Other series are pages that were appended.
        if (named and positions > 1) or len(axes) > 1 or not all(_is_time(a, file) for a in axes):
            raise ReelcutError(
                f"{path} has {positions} series with axes {series.axes} and shape {series.shape}; "
                "save one channel, one plane and one position for each time point, with axes TYX"
            )
        if series.is_truncated and not self._broken:  # ImageJ writes one page for over 4 GB.
            with self._reading(0):
                self._mapped = tifffile.memmap(path, mode="r").reshape(-1, *first.shape)
            self.count = len(self._mapped)
        self._broken |= self.count * first.size < series.size

    def check_end(self) -> None:
        """Refuse a file that should have more pages."""
        if self._broken:
            raise DamagedError(f"{self._path} is damaged or ends early at frame {self.count}")

    def stored(self, index: int) -> NDArray[Any]:
        """A page's own values."""
        if self._mapped is not None:
            return np.asarray(self._mapped[index])
        if (shape := self._pages[index].shape) != self.first.shape:
            raise ReelcutError(f"frame {index} of {self._path} is {shape}, not {self.first.shape}")
        with self._reading(index):
            page = self._pages[index]
            # From 2026.11.12 on, tifffile fills what is missing with zeros.
            if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > self._size:
                raise EOFError("the file ends within it")
            return page.asarray(maxworkers=1)

    def picture(self, index: int) -> NDArray[Any]:
        """A page as upright grey or RGB, at its own depth."""
        picture = self.stored(index)
        with self._reading(index):
            page = self._pages[index if self._mapped is None else 0].keyframe or self.first
            if page.axes.startswith("S"):
                picture = np.moveaxis(picture, 0, -1)
            return upright(_grey_or_rgb(picture, page), orientation_of(page))

    @contextmanager
    def _reading(self, index: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A broken file raises almost anything in tifffile's parser.
            raise DamagedError(f"{self._path} is damaged at frame {index} ({error})") from None


class TiffFrames(StackFrames):
    """A TIFF stack as frames."""

    def __init__(self, path: Path, selection: Selection) -> None:
        self._pages = TiffPages(path)
        super().__init__(self._pages.picture, self._pages.count, selection, path)

    def _read(self) -> Iterator[Frame]:
        for frame in super()._read():
            if self.selection.partial:
                self._pages.stored(frame.index)  # Fail here, where the frames before are kept.
            yield frame
        if self._rows.stop == self._pages.count:
            self._pages.check_end()


def orientation_of(page: tifffile.TiffPage) -> int:
    """A page's orientation, which is upright if the tag is badly typed."""
    value = page.tags.valueof("Orientation")
    return int(value) if isinstance(value, int) else 1


def _is_time(axis: str, file: tifffile.TiffFile) -> bool:
    """Whether an axis can be time. By default, tifffile marks an ImageJ stack as channels.

    It writes that one version of ImageJ, and from 2026.11.26 on a composite mode too.
    """
    about = file.imagej_metadata or {}
    unlabelled = about.get("ImageJ") == "1.11a" and not {"LUTs", "Labels"} & about.keys()
    return axis in _TIME_AXES or (unlabelled and about.get("channels", 0) > _MAX_CHANNELS)


def _grey_or_rgb(picture: NDArray[Any], page: tifffile.TiffPage) -> NDArray[Any]:
    kind, white = page.photometric, 1 if picture.dtype.kind == "f" else 2**page.bitspersample - 1
    if picture.shape[2:] == (2,) and not any(page.extrasamples):
        picture = picture[..., [0, 1, 0]]  # Two channels, as magenta and green.
    elif picture.shape[2:] == (2,) or (picture.ndim == 3 and kind == PHOTOMETRIC.CIELAB):
        picture = picture[..., 0]  # Grey without its alpha, or the lightness.
    if kind == PHOTOMETRIC.PALETTE and page.colormap is not None:
        colours = page.colormap.T  # Some writers store 8 bits where the format asks for 16.
        return np.asarray(
            (colours >> 8 * (colours.max() > 255)).astype(np.uint8)[picture.astype(np.intp)]
        )
    if kind == PHOTOMETRIC.YCBCR and "JPEG" not in tifffile.COMPRESSION(page.compression).name:
        return np.asarray(cv2.cvtColor(picture[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB))
    if kind == PHOTOMETRIC.SEPARATED and picture.shape[2] >= 4:
        light = white - picture.astype(np.float32)
        return np.asarray(light[..., :3] * light[..., 3:4] / white, picture.dtype)
    if page.bitspersample < 8:
        picture, white = picture * np.uint8(255 // white), 255
    if kind == PHOTOMETRIC.MINISWHITE:
        return white - picture if picture.dtype.kind in "uf" else ~picture
    return picture


@contextmanager
def _complaints() -> Iterator[list[str]]:
    errors: list[str] = []

    def swallow(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR or _BAD_TAG in record.getMessage():
            errors.append(record.getMessage())
        return False

    tifffile.logger().addFilter(swallow)
    try:
        yield errors
    finally:
        tifffile.logger().removeFilter(swallow)
