"""A sequence of feature vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Singles
from reelcut.errors import ReelcutError
from reelcut.sources.gaps import bridge_gaps
from reelcut.sources.selection import Selection
from reelcut.sources.timeline import Timeline

_BLOCK = 1 << 18  # Values checked at a time, so that a memory map is never copied whole.


@dataclass(frozen=True, eq=False)
class FeatureSource:
    """Checked features."""

    values: NDArray[Any]
    """(K, P), finite, of any real type and strides. It may be a memory map. Gaps are bridged."""
    timeline: Timeline
    known: Singles | None = None
    """(K,): where there are gaps, how much of each row is its own, from 0 to 1."""


def feature_source(
    values: NDArray[Any],
    selection: Selection,
    *,
    path: Path | None = None,
    labels: NDArray[Any] | None = None,
    starts: Doubles | None = None,
    **of_table: Any,
) -> FeatureSource:
    """Check a (K, P) or (K,) array, select its rows and bridge NaN and masked values.

    `of_table` has the timeline's fields that only a table fills.
    """
    name = str(path or "the source")
    if values.dtype.kind not in "buif":
        raise ReelcutError(f"{name} has type {values.dtype}; features must be real numbers")
    if values.size == 0:
        raise ReelcutError(f"{name} is empty: its shape is {values.shape}")
    rows, times = selection.rows(len(values), starts, name)
    values = (values[:, None] if values.ndim == 1 else values)[rows.start : rows.stop]
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    step, n_missing = max(1, _BLOCK // values.shape[1]), 0
    for first in range(0, len(values) if values.dtype.kind == "f" else 0, step):
        if not np.isfinite(block := values[first : first + step]).all():
            n_missing += int(np.isnan(block).sum())
            for row, column in np.argwhere(np.isinf(block)):
                raise ReelcutError(
                    f"{name} has infinity in row {rows.start + first + row}, column {column} "
                    "(counting from 0); make it NaN if the value is missing"
                )
    if n_missing == values.size:
        raise ReelcutError(f"{name} has no values: all are missing")
    known = None
    if n_missing:
        values = np.array(values, np.float32 if values.itemsize <= 4 else np.float64, order="F")
        known = bridge_gaps(values)
    timeline = Timeline(
        n_frames=len(values),
        path=path and path.absolute(),
        first_frame=rows.start,
        times=times,
        rate=selection.rate,
        names=None if labels is None else _names(labels[rows.start : rows.stop]),
        n_missing=n_missing,
        **of_table,
    )
    return FeatureSource(values, timeline, known)


def _names(labels: NDArray[Any]) -> tuple[str, ...]:
    cells = labels.astype(str) if labels.dtype.kind in "mM" else labels
    names = ["" if cell != cell else str(cell) for cell in cells.tolist()]
    counts = labels.dtype.kind == "f" and not (np.modf(labels)[0] > 0).any()
    return tuple(name.removesuffix(".0") for name in names) if counts else tuple(names)
