"""The array types of every folder."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Bytes, Doubles, Indices, Mask, Singles, Unsigned

__all__ = ["Bytes", "Doubles", "Image", "Indices", "Labels", "Mask", "Singles", "Size", "Unsigned"]

Size = tuple[int, int]
"""Height and width."""
Image = Bytes
"""RGB, (height, width, 3), C-contiguous. It may be a view of the source, so never write to it."""
Labels = NDArray[np.int32]
"""A region id for each pixel."""
