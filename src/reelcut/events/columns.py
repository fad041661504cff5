"""Read a feature matrix in chunks, centred and at a safe magnitude."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles

_CHUNK_VALUES = 1 << 16  # A chunk and its copies stay in the cache.
_MIN_CHUNK_ROWS = 16
_FENCE = 2.0  # In spans of a column's middle nine tenths. Further out, values count for less.
_FENCE_SAMPLE = 1024
_ROUNDING_STEPS = 4  # A column that spans no more steps of its type than this is constant.


class Columns:
    """The columns of (K, P) features of any real type, strides and magnitude, never copied whole.

    If `robust`, values far outside a column's usual range are drawn in by a logarithm, and do not
    count towards its spread. A fill value such as 999999 then leaves the others as they were.

    Attributes:
        varying: (P,), false for constant columns, which read as 0.
        shares: (P,), each column's share of the total variance.
        correlations: (P,), each column's correlation with itself a frame later.
    """

    def __init__(self, values: NDArray[Any], *, robust: bool = False) -> None:
        self._values = values
        self.n_frames, self.n_columns = values.shape
        self._rows = max(_CHUNK_VALUES // self.n_columns, _MIN_CHUNK_ROWS)
        # Halves, because the span of two finite numbers can overflow.
        low, high = (end.astype(float) / 2 for end in _ranges(values, self._rows))
        self._fences = _fences(values, low, high) if robust else None
        if self._fences is not None:
            low, high = np.maximum(low, self._fences[0]), np.minimum(high, self._fences[1])
        self._centre, radius = low + high, high - low
        precision = np.finfo(np.float32 if values.dtype == np.float32 else np.float64)
        self.varying = radius > _ROUNDING_STEPS / 2 * precision.eps * np.abs(self._centre)
        self._unit = np.where(self.varying, radius, np.inf)

        self._mean = np.zeros(self.n_columns)
        self._gain = np.ones(self.n_columns)
        mean, scatter, steps = np.zeros((3, self.n_columns))
        for start, chunk in self.chunks():  # Chan's update, which never cancels.
            if self._fences is not None:
                np.clip(chunk, -1, 1, out=chunk)
            own, share = chunk.mean(axis=0), len(chunk) / (start + len(chunk))
            chunk -= own
            moves = np.diff(chunk, axis=0)
            steps += np.einsum("ij,ij->j", moves, moves) * (len(chunk) / max(len(moves), 1))
            scatter += np.einsum("ij,ij->j", chunk, chunk) + (own - mean) ** 2 * start * share
            mean += (own - mean) * share
        self.correlations = 1 - steps / np.where(self.varying, 2 * scatter, 1)
        deviation = np.sqrt(scatter / self.n_frames)
        self._mean, self._gain = mean, 1 / np.where(self.varying, deviation, np.inf)
        variance = (deviation * (radius / (radius[self.varying].max(initial=0) or 1))) ** 2
        self.shares = variance / (variance.sum() or 1)

    def chunks(self, overlap: int = 0) -> Iterator[tuple[int, NDArray[np.float64]]]:
        """Yield each chunk's first row and its standardised values.

        A chunk starts `overlap` rows before the last one's end.
        """
        for start in range(0, self.n_frames, self._rows):
            first = max(start - overlap, 0)
            rows = self._values[first : start + self._rows]
            chunk = np.subtract(rows, self._centre, dtype=np.float64, order="C")
            with np.errstate(over="ignore"):
                chunk /= self._unit
            if self._fences is not None:
                far = np.nonzero(np.abs(chunk) > 1)
                logs = np.log(np.minimum(np.abs(chunk[far]), 1e300))
                chunk[far] = np.copysign(1 + np.log1p(logs), chunk[far])
            chunk -= self._mean
            chunk *= self._gain
            yield first, chunk


def _ranges(values: NDArray[Any], n_rows: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each column's least and greatest value. Whole chunks compare far faster than single rows."""
    low, high = np.array(values[:n_rows]), np.array(values[:n_rows])
    for start in range(n_rows, len(values), n_rows):
        chunk = values[start : start + n_rows]
        np.minimum(low[: len(chunk)], chunk, out=low[: len(chunk)])
        np.maximum(high[: len(chunk)], chunk, out=high[: len(chunk)])
    return low.min(axis=0), high.max(axis=0)


def _fences(values: NDArray[Any], low: Doubles, high: Doubles) -> Doubles | None:
    """Half of each column's lowest and highest plausible value, if `low` or `high` pass any."""
    count = min(len(values), _FENCE_SAMPLE)
    rows = np.sort(np.random.default_rng(0).choice(len(values), count, replace=False))
    ends, tail = np.empty((2, len(low))), (count + 10) // 20
    for start in range(0, len(low), width := _CHUNK_VALUES // count):
        sample = np.sort(values[rows, start : start + width].astype(float), axis=0)
        ends[:, start : start + width] = sample[[tail, -1 - tail]] / 2
    with np.errstate(over="ignore"):
        reach = np.where(ends[1] > ends[0], _FENCE * (ends[1] - ends[0]), np.inf)
        fences: Doubles = ends + np.stack([-reach, reach])
    return fences if (low < fences[0]).any() or (high > fences[1]).any() else None
