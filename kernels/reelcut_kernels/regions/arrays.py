"""The array types of this folder's kernels. All are C-contiguous."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
"""Unsigned, so that Numba indexes with them without first testing for a negative."""
Bytes = NDArray[np.uint8]
