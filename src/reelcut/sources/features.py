"""A sequence of feature vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles
from reelcut.errors import ReelcutError
from reelcut.limits import check_length
from reelcut.sources.selection import Selection
from reelcut.sources.timeline import Timeline

_BLOCK = 1 << 18  # Values checked at a time, so that a memory map is never copied whole.


@dataclass(frozen=True, eq=False)
class FeatureSource:
    """Checked features."""

    values: NDArray[Any]
    """(K, P), finite, of any real type and strides. It may be a memory map."""
    timeline: Timeline


def feature_source(
    values: NDArray[Any],
    selection: Selection,
    *,
    path: Path | None = None,
    names: Sequence[str] | None = None,
    starts: Doubles | None = None,
) -> FeatureSource:
    """Check a (K, P) or (K,) array and select its rows."""
    name = str(path or "the source")
    if values.dtype.kind not in "buif":
        raise ReelcutError(f"{name} has type {values.dtype}; features must be real numbers")
    if values.size == 0:
        raise ReelcutError(f"{name} is empty: its shape is {values.shape}")
    check_length(len(values), name)
    rows, times = selection.rows(len(values), starts, name)
    values = (values[:, None] if values.ndim == 1 else values)[rows.start : rows.stop]
    step = max(1, _BLOCK // values.shape[1])
    for first in range(0, len(values) if values.dtype.kind == "f" else 0, step):
        finite = np.isfinite(values[first : first + step])
        if not finite.all():
            row, column = np.argwhere(~finite)[0]
            raise ReelcutError(
                f"{name} has NaN or infinity in row {rows.start + first + row}, column {column} "
                "(counting from 0); fill or drop such rows"
            )
    timeline = Timeline(
        n_frames=len(values),
        path=path and path.absolute(),
        first_frame=rows.start,
        times=times,
        rate=selection.rate,
        names=None if names is None else tuple(names[rows.start : rows.stop]),
    )
    return FeatureSource(values, timeline)
