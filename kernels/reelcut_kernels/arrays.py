"""The array types that kernels take. This module imports no Numba."""

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int64]
Unsigned = NDArray[np.uint32]
"""Numba indexes with these without first testing for a negative."""
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
