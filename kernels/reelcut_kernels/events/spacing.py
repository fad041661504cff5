"""Keep boundaries apart."""

import numpy as np
from numpy.typing import NDArray

from reelcut_kernels.arrays import Indices
from reelcut_kernels.policy import kernel


@kernel()
def keep_apart(
    ranked: Indices, earliest: Indices, blocked: NDArray[np.bool_], kept: NDArray[np.bool_]
) -> None:
    """Add to `kept` each frame of `ranked` that leaves no event short of its `earliest` end."""
    for i, frame in enumerate(ranked):
        if kept[i] or not blocked[frame]:
            kept[i] = True
            for t in range(frame, min(earliest[frame], len(blocked))):
                blocked[t] = True
            t = frame - 1
            while t >= 0 and earliest[t] > frame:
                blocked[t] = True
                t -= 1
