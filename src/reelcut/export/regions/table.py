"""The table of regions, gathered as the frames stream by."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.export.text import delimiter_of
from reelcut.regions.result import LabelledFrame
from reelcut.sources.timeline import Timeline
from reelcut_kernels.export import tally

Columns = dict[str, NDArray[Any]]

# Rows become Python objects this many at a time, so that millions of regions take little memory.
_ROWS_AT_ONCE = 10_000


class RegionTable:
    """Each region's span, area, box, mean colour and mean motion. Memory is O(regions)."""

    def __init__(self) -> None:
        self._extents = np.zeros((0, 6), np.int64)
        self._sums = np.zeros((0, 7))
        self._n_frames = 0

    def add(self, frame: LabelledFrame, n_regions: int) -> None:
        """Count the next frame, whose ids are all below `n_regions`."""
        if n_regions > len(self._sums):
            more = ((0, 2 * n_regions - len(self._sums)), (0, 0))
            self._extents, self._sums = np.pad(self._extents, more), np.pad(self._sums, more)
        (height, width), (small_height, small_width) = frame.labels.shape, frame.image.shape[:2]
        self._motion_scale = (width / small_width, height / small_height)
        columns = (2 * np.arange(width) + 1) * small_width // (2 * width)
        labels, image, flow = _plain(frame.labels), _plain(frame.image), _plain(frame.flow)
        tally.tally_frame(self._n_frames, labels, image, flow, columns, self._extents, self._sums)
        self._n_frames += 1

    def columns(self, timeline: Timeline) -> Columns:
        """One value a region under each heading. Motion is NaN for a region of one frame."""
        regions = np.flatnonzero(self._sums[:, tally.AREA])
        extents, sums = self._extents[regions].T, self._sums[regions].T
        first, last, area = extents[tally.FIRST], extents[tally.LAST], sums[tally.AREA]
        columns = {"region": regions, "first_frame": first, "last_frame": last}
        if timeline.times is not None:
            columns["start_time"] = timeline.times[first].round(6)
            columns["end_time"] = timeline.times[last + 1].round(6)
        moved = np.where(sums[tally.MOVED] > 0, sums[tally.MOVED], np.nan)
        return columns | {
            "area": area.astype(np.int64),
            "mean_area": (area / (last - first + 1)).round(1),
            "x_min": extents[tally.LEFT],
            "y_min": extents[tally.TOP],
            "x_max": extents[tally.RIGHT],
            "y_max": extents[tally.BOTTOM],
            "red": (sums[tally.RED] / area).round(1),
            "green": (sums[tally.GREEN] / area).round(1),
            "blue": (sums[tally.BLUE] / area).round(1),
            "motion_x": (sums[tally.DX] / moved * self._motion_scale[0]).round(3) + 0.0,
            "motion_y": (sums[tally.DY] / moved * self._motion_scale[1]).round(3) + 0.0,
        }


def write_table(path: Path, columns: Columns, *, partial: bool) -> None:
    """Write the table as CSV, with an empty cell for an unknown value."""
    if partial:
        columns = columns | {"partial": np.full(len(columns["region"]), "true")}
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter_of(path))
        writer.writerow(columns)
        for start in range(0, len(columns["region"]), _ROWS_AT_ONCE):
            block = (column[start : start + _ROWS_AT_ONCE] for column in columns.values())
            cells = (np.ma.masked_where(part != part, part).tolist() for part in block)
            writer.writerows(zip(*cells, strict=True))


def _plain(array: NDArray[Any]) -> NDArray[Any]:
    """One array type for the kernel, whatever came in, so that it compiles once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
