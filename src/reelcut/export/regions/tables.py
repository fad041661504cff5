"""Regions as rows of text: one for each region, or one for each region and frame."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from reelcut.export.files import Draft
from reelcut.export.regions.stream import Numbered, Sink, Stream
from reelcut.export.text import delimiter_of
from reelcut.regions.table import Columns, RegionTable

# Rows become Python objects this many at a time, so that millions of regions take little memory.
_ROWS_AT_ONCE = 10_000


@contextmanager
def table_writer(draft: Draft, stream: Stream) -> Iterator[Sink]:
    """A row for each region, written at the end."""
    table = RegionTable()
    yield lambda item: table.add(item.measures)
    columns = table.columns(stream.timeline())
    if draft.damage:
        columns["partial"] = np.full(len(columns["region"]), "true")
    with _rows(draft.path, headed=True) as write:
        write(columns)


@contextmanager
def tracks_writer(draft: Draft, stream: Stream) -> Iterator[Sink]:
    """A row for each id and frame but the background's. A .txt file is MOTChallenge text."""
    is_mot = draft.path.suffix.lower() == ".txt"
    with _rows(draft.path, headed=not is_mot) as write:

        def add(item: Numbered) -> None:
            columns = _track_columns(item, stream)
            write(_as_mot(columns) if is_mot else columns)

        yield add


def _track_columns(item: Numbered, stream: Stream) -> Columns:
    ids, areas, lows, highs, centroids = item.measures.shapes
    columns: Columns = {"frame": np.full(len(ids), item.number)}
    if item.frame.time is not None:
        columns["time"] = np.full(len(ids), round(item.frame.time, 6))
    columns["id"] = ids
    columns["x_min"], columns["y_min"] = (lows + stream.corner).T
    columns["x_max"], columns["y_max"] = (highs + stream.corner).T
    columns["centroid_x"], columns["centroid_y"] = (centroids + stream.corner).round(2).T
    columns["area"] = areas
    return {name: column[ids >= stream.has_background] for name, column in columns.items()}


def _as_mot(tracks: Columns) -> Columns:
    """MOTChallenge counts frames and pixels from 1, and has -1 for unknown world coordinates."""
    ones = np.ones_like(tracks["id"])
    return {
        "frame": tracks["frame"] + 1,
        "id": tracks["id"],
        "bb_left": tracks["x_min"] + 1,
        "bb_top": tracks["y_min"] + 1,
        "bb_width": tracks["x_max"] - tracks["x_min"] + 1,
        "bb_height": tracks["y_max"] - tracks["y_min"] + 1,
        "conf": ones,
        **dict.fromkeys("xyz", -ones),
    }


@contextmanager
def _rows(path: Path, *, headed: bool) -> Iterator[Callable[[Columns], None]]:
    """Append columns as rows, with an empty cell for an unknown value."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter_of(path))

        def write(columns: Columns) -> None:
            nonlocal headed
            if headed:
                writer.writerow(columns)
                headed = False
            for start in range(0, max(map(len, columns.values())), _ROWS_AT_ONCE):
                block = (column[start : start + _ROWS_AT_ONCE] for column in columns.values())
                cells = (np.ma.masked_where(part != part, part).tolist() for part in block)
                writer.writerows(zip(*cells, strict=True))

        yield write
