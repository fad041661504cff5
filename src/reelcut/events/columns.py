"""Read a feature matrix in chunks, centred and at a safe magnitude."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CHUNK_VALUES = 1 << 16  # A chunk and its copies stay in the cache.
_MIN_CHUNK_ROWS = 16
_ROUNDING_STEPS = 4  # A column that spans no more steps of its type than this is constant.


class Columns:
    """The columns of (K, P) features of any real type, strides and magnitude, never copied whole.

    Attributes:
        varying: (P,), false for constant columns, which read as 0.
        shares: (P,), each column's share of the total variance.
        correlations: (P,), each column's correlation with itself a frame later.
    """

    def __init__(self, values: NDArray[Any]) -> None:
        self._values = values
        self.n_frames, self.n_columns = values.shape
        self._rows = max(_CHUNK_VALUES // self.n_columns, _MIN_CHUNK_ROWS)
        # Halves, because the span of two finite numbers can overflow.
        low, high = values.min(axis=0).astype(float) / 2, values.max(axis=0).astype(float) / 2
        self._centre, radius = low + high, high - low
        precision = np.finfo(np.float32 if values.dtype == np.float32 else np.float64)
        self.varying = radius > _ROUNDING_STEPS / 2 * precision.eps * np.abs(self._centre)
        self._unit = np.where(self.varying, radius, np.inf)

        self._mean = np.zeros(self.n_columns)
        self._gain = np.ones(self.n_columns)
        mean, scatter, steps = np.zeros((3, self.n_columns))
        for start, chunk in self.chunks():  # Chan's update, which never cancels.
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
            chunk = np.array(self._values[first : start + self._rows], np.float64, order="C")
            chunk -= self._centre
            chunk /= self._unit
            chunk -= self._mean
            chunk *= self._gain
            yield first, chunk
