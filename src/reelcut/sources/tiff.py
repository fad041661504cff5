"""A multi-page TIFF file as frames."""

import logging
import math
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from reelcut.errors import DamagedError, ReelcutError
from reelcut.limits import check_size
from reelcut.sources.arrays import StackFrames
from reelcut.sources.frames import Frame
from reelcut.sources.selection import Selection


class TiffFrames(StackFrames):
    """Pages are read one at a time."""

    def __init__(self, path: Path, selection: Selection) -> None:
        self.path = path
        with _complaints() as complaints, self._reading(0):
            file = tifffile.TiffFile(path)
            weakref.finalize(self, file.close)
            pages = [page for page in file.pages if not page.aspage().is_reduced]
            first = pages[0].aspage()
            # Reading a series compares the pages with what the file's description promises.
            series = file.series[0]
        # tifffile only logs a broken chain of pages.
        self._broken = bool(complaints)
        check_size((first.imagelength, first.imagewidth), self.name)
        stacked = [n for n in series.shape[: series.ndim - first.ndim] if n > 1]
        if len(stacked) > 1:
            raise ReelcutError(
                f"{path} has axes {series.axes} of shape {series.shape}; "
                "save one channel and one plane for each time point"
            )
        self._pages, self._first = pages, first
        count, self._mapped = len(pages), None
        if (
            series.is_truncated and not self._broken
        ):  # ImageJ writes one page for a whole stack of over 4 GB.
            with self._reading(0):
                self._mapped = tifffile.memmap(path, mode="r").reshape(-1, *first.shape)
            count = math.prod(stacked)
        super().__init__(self._page, count, selection, path)

    def _read(self, rough: bool) -> Iterator[Frame]:
        for frame in super()._read(rough):
            if self.selection.partial:
                self._page(frame.index)  # Fail here, where the frames before can still be kept.
            yield frame
        if self._broken and self._rows.stop >= len(self._pages):
            raise DamagedError(f"{self.name} is damaged or ends early at frame {len(self._pages)}")

    def _page(self, index: int) -> NDArray[Any]:
        first = self._first
        if self._mapped is not None:
            picture = self._mapped[index]
        elif (shape := self._pages[index].shape) != first.shape:
            raise ReelcutError(f"frame {index} of {self.name} is {shape}, not {first.shape}")
        else:
            with self._reading(index):
                picture = self._pages[index].asarray(maxworkers=1)
        if first.axes.startswith("S"):
            picture = np.moveaxis(picture, 0, -1)
        if first.photometric == tifffile.PHOTOMETRIC.PALETTE and first.colormap is not None:
            with self._reading(index):
                picture = (first.colormap.T >> 8).astype(np.uint8)[picture]
        return np.asarray(picture)

    @contextmanager
    def _reading(self, index: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A broken file raises almost anything in tifffile's parser.
            raise DamagedError(f"{self.name} is damaged at frame {index} ({error})") from None


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    errors: list[logging.LogRecord] = []

    def swallow(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            errors.append(record)
        return False

    tifffile.logger().addFilter(swallow)
    try:
        yield errors
    finally:
        tifffile.logger().removeFilter(swallow)
