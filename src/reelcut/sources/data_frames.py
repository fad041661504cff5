"""A pandas or Polars DataFrame as features."""

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.errors import ReelcutError
from reelcut.sources.columns import Column, Content, assign_roles, title
from reelcut.sources.features import FeatureSource, feature_source
from reelcut.sources.layout import content_of
from reelcut.sources.selection import Selection


def read_data_frame(table: Any, selection: Selection) -> FeatureSource:
    """Apply the rules for tables. A pandas index labels the rows if no column does."""
    name = "the DataFrame"
    if len(table) == 0:
        raise ReelcutError(f"{name} is empty")
    pandas = hasattr(table, "iloc")
    series = [column for _, column in table.items()] if pandas else table.get_columns()
    arrays = [_plain(column) for column in series]
    columns = [
        Column(str(one.name), _content(a), _falls(a)) for one, a in zip(series, arrays, strict=True)
    ]
    roles = assign_roles(columns, selection.columns, name)
    for index in roles.features:
        try:
            arrays[index] = (
                arrays[index].astype(float) if arrays[index].dtype == object else arrays[index]
            )
        except (TypeError, ValueError) as error:
            raise ReelcutError(
                f"{title(columns, index)} of {name} is not all numbers: {error}"
            ) from None
        if len(missing := np.flatnonzero(~np.isfinite(arrays[index]))):
            raise ReelcutError(
                f"{name} has NaN or infinity in row {missing[0]} (counting from 0), "
                f"{title(columns, index)}; fill or drop such rows"
            )
    labels = None if roles.label is None else arrays[roles.label]
    if labels is None and pandas and not np.array_equal(table.index, np.arange(len(table))):
        labels = _plain(table.index)
    return feature_source(
        np.column_stack([arrays[index] for index in roles.features]),
        selection,
        names=None if labels is None else [str(label) for label in labels],
        starts=None if labels is None else _seconds(labels, roles.seconds),
    )


def _plain(series: Any) -> NDArray[Any]:
    values = np.asarray(series)
    if values.dtype == object and isinstance(values[0], date):  # Dates with a time zone.
        return np.asarray(series, "datetime64[us]")
    return values


def _content(values: NDArray[Any]) -> Content:
    if values.dtype.kind in "buif":
        return "numbers"
    if values.dtype.kind in "mM":
        return "dates"
    return content_of([str(value) for value in values[:100]])


def _falls(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "uif" and bool((values[1:] < values[:-1]).any())


def _seconds(labels: NDArray[Any], in_seconds: bool) -> NDArray[np.float64] | None:
    if labels.dtype.kind in "mM":
        return np.asarray((labels - labels[0]) / np.timedelta64(1, "s"))
    return labels.astype(np.float64) if in_seconds and labels.dtype.kind in "uif" else None
