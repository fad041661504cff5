"""A text table, a Parquet file or a DataFrame as features."""

import glob
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from reelcut.errors import ReelcutError
from reelcut.sources.cells import AMBIGUOUS, is_number, is_word, read_cells
from reelcut.sources.columns import Column, assign_roles, seconds
from reelcut.sources.features import FeatureSource, feature_source
from reelcut.sources.files import connect
from reelcut.sources.selection import Selection
from reelcut.sources.text_tables import TextTable

_EVENT_LISTS = ({"start", "key_frame", "group"}, {"scene number", "start frame"})
_LIKELY = 0.6  # DeepLabCut's own cutoff for a tracked point.


def read_text_table(path: Path, selection: Selection) -> FeatureSource:
    table = TextTable(path, selection.encoding)
    selection.check_whole(len(table.lines) - table.lines.count(""), str(path))
    if not any(table.lines):
        raise ReelcutError(f"{path} is empty: it has no columns of numbers")
    row_numbers, *arrays = _arrays(table)
    table.lines.clear()
    # R gives its row names no cell in the header, and pandas an empty one.
    shift = [""] * all(row[-1] for row in table.sample)
    header = {n: row if row[len(arrays) - 1 :] else shift + row for n, row in table.header.items()}
    # Of names, units and DeepLabCut's three rows, take those that tell the columns apart.
    named = [n for n, row in header.items() if len(set(row)) == len(row) > 1][:1]
    named = named or [n for n, row in header.items() if len(set(row[1:])) > 1] or [*header][-1:]
    names = (" ".join(cells).strip() for cells in zip(*map(header.get, named), strict=True))
    above = chain(zip(names, *header.values(), strict=True), repeat([""]))
    columns = [Column(name, a, cells) for a, (name, *cells) in zip(arrays, above, strict=False)]
    columns[0] = columns[0]._replace(is_index={table.header[n][0] for n in named} == {""})
    used = (n for n in (header if named[1:] else named) if any(map(is_word, header[n])))
    return _source(columns, selection, path, row_numbers, sorted(table.skipped - {*used}))


def read_parquet(path: Path, selection: Selection) -> FeatureSource:
    pattern = glob.escape(str(path.absolute()))
    try:
        with connect() as database:
            table = database.read_parquet(pattern, hive_partitioning=False)
            selection.check_whole(len(table), str(path))
            columns = [_column(*stored) for stored in table.fetchnumpy().items()]
    except duckdb.Error as error:
        raise ReelcutError(f"{path} is damaged or not Parquet ({str(error)[:200]})") from None
    return _source(columns, selection, path, 1 + np.arange(len(columns[0].values)))


def read_data_frame(table: Any, selection: Selection) -> FeatureSource:
    """Read a pandas or Polars DataFrame. A pandas index counts as a last column, of labels."""
    pandas = hasattr(table, "iloc")
    columns = [_column(*one) for one in (table if pandas else table.to_dict()).items()]
    if pandas and not np.array_equal(table.index, np.arange(len(table))):
        columns.append(_column(table.index.name or "index", table.index)._replace(is_index=True))
    return _source(columns, selection, None, np.arange(len(table)))


def _arrays(table: TextTable) -> list[NDArray[Any]]:
    """The frames' line numbers, and then each column."""
    mark, frames, blocks = _thousands_mark(table), table.frames(), []
    columns = zip(*table.sample, strict=False)
    kinds = np.dtype([("", "d" if any(map(is_number, cells)) else "O") for cells in columns])
    text = (t.replace(".", "?").replace(",", ".") if mark == "." else t for t in table.lines)
    with suppress(ValueError):  # Where each line is a plain row, NumPy is three times as fast.
        plain = np.loadtxt(text, kinds, None, table.separator.strip(" ") or None, quotechar='"')
        lines = 1 + np.flatnonzero(list(map(bool, table.lines)))
        if plain.shape == lines.shape and not (mark == "." and kinds.hasobject):
            arrays = (plain[name] for name in kinds.names or ())
            return [lines, *(read_cells(a, mark) if a.dtype == object else a for a in arrays)]
    while block := list(islice(frames, min(64 + 2**19 // table.width, 512))):
        numbers, rows = zip(*block, strict=True)
        blocks.append([numbers, *(read_cells(cells, mark) for cells in zip(*rows, strict=True))])
    return list(map(np.concatenate, zip(*blocks, strict=True)))


def _thousands_mark(table: TextTable) -> str:
    """The mark that groups digits, as the numbers that can be read in only one way show."""
    columns = [list(filter(is_number, cells)) for cells in zip_longest(*table.sample, fillvalue="")]
    plain = [cell for column in columns for cell in column if not AMBIGUOUS.fullmatch(cell)]
    marks = {max(",.", key=c.rfind) for c in plain if 1 in (c.count(","), c.count("."))}
    widths = [*map(len, table.header.values()), table.width]
    if not marks and table.separator == "," and widths == [1, 2]:
        raise ReelcutError(
            f"{table.path} has one heading over rows like {','.join(table.sample[-1])!r}, which "
            "could be one number or two; use decimal points, or give each column a heading"
        )
    for column in () if marks or table.separator == "," else columns:
        unsure = [c for c in column if "," in c or ("." in c and table.separator == ";")]
        if unsure and any(cell.isdecimal() and int(cell) for cell in column):
            raise ReelcutError(
                f"{table.path} has {unsure[0]!r}, which could be a fraction or a number of "
                "thousands; save it with no grouping of digits"
            )
    return "." if marks == {","} else "," if marks == {"."} or table.separator == "," else ""


def _column(name: object, series: Any) -> Column:
    header = list(map(str, name if isinstance(name, tuple) else [name]))
    values = np.asarray(series, "datetime64[us]" if getattr(series.dtype, "tz", None) else None)
    if np.ma.is_masked(series) or values.dtype.kind not in "buifmM":
        values = read_cells(list(map(str, series)))  # A masked value prints as dashes.
    return Column(" ".join(header[-2:]), values, header)


def _source(
    columns: list[Column],
    selection: Selection,
    path: Path | None,
    row_numbers: NDArray[Any],
    skipped: Sequence[int] = (),
) -> FeatureSource:
    name = str(path or "the DataFrame")
    titles = [column.heading or str(place) for place, column in enumerate(columns, 1)]
    if selection.columns is None and any(map({*map(str.lower, titles)}.issuperset, _EVENT_LISTS)):
        raise ReelcutError(
            f"{name} is a list of events, not features; "
            f"pass it with its source: reelcut events VIDEO --cuts {name}"
        )
    _hide_unsure_points(columns)
    features, labels = assign_roles(columns, selection.columns, name)
    for index in features:
        numeric = (values := columns[index].values).dtype.kind in "buif"
        for row in np.flatnonzero(np.isinf(values)) if numeric else range(len(values)):
            if not isinstance(values[row], float) or np.isinf(values[row]):
                raise ReelcutError(
                    f"{name}: row {row_numbers[row]}, column {index + 1} ({titles[index]!r}) holds "
                    f"{str(values[row])[:40]!r}, which is not a finite number; "
                    "mend it, or choose other columns with --columns"
                )
    clocks = {index: times for index in labels if (times := seconds(columns[index])) is not None}
    clock = max(clocks, key=lambda index: np.count_nonzero(np.diff(clocks[index])), default=None)
    full = (index for index in labels if 2 * len(columns[index].filled) > len(row_numbers))
    label = next(full, None) if clock is None else clock
    return feature_source(
        np.column_stack([columns[index].values for index in features]),
        selection,
        path=path,
        labels=None if label is None else columns[label].values,
        starts=None if clock is None else clocks[clock],
        columns=tuple(titles[index] for index in features),
        time_column=None if clock is None or selection.fps else titles[clock],
        skipped_lines=tuple(skipped),
    )


def _hide_unsure_points(columns: list[Column]) -> None:
    """Of DeepLabCut's x, y and likelihood, keep x and y, with gaps where they are unlikely."""
    for index, (x, y, sure) in enumerate(zip(columns, columns[1:], columns[2:], strict=False)):
        ends = x.heading[-1:], y.heading[-1:], sure.heading[-10:]
        if ends == ("x", "y", "likelihood") and sure.values.dtype != object:
            gapped = [np.where(sure.values >= _LIKELY, one.values, np.nan) for one in (x, y)]
            columns[index : index + 2] = x._replace(values=gapped[0]), y._replace(values=gapped[1])
            columns[index + 2] = sure._replace(is_index=True)
