"""An exponential that vectorises. Without SVML, `math.exp` keeps a loop scalar."""

import numpy as np

from reelcut_kernels.policy import kernel


@kernel(inline=True)
def decay(x: np.float32) -> np.float32:
    """exp(-x) in float32 for x >= 0, within 1e-5 relative; exp(-80) beyond 80."""
    power = min(x, np.float32(80)) * np.float32(-1.4426950408889634)  # exp(-x) = 2 ** power
    whole = np.floor(power + np.float32(0.5))
    r = (power - whole) * np.float32(0.6931471805599453)  # |r| <= ln(2) / 2
    series = np.float32(1 / 120) + r * np.float32(1 / 720)
    series = np.float32(1 / 24) + r * series
    series = np.float32(1 / 6) + r * series
    series = np.float32(1 / 2) + r * series
    series = np.float32(1) + r * (np.float32(1) + r * series)
    scale = np.int32((np.int32(whole) + np.int32(127)) << np.int32(23)).view(np.float32)
    result: np.float32 = series * scale
    return result
