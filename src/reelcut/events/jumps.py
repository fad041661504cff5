"""Find steps from one frame to the next that stand out from the motion around them."""

import numpy as np
from numpy.typing import NDArray

RIDGE = 0.1  # How much of a step is left when its neighbours point the same way.
SMALL_STEP = 0.07  # In total variances. A glitch below this is no jump, however calm its setting.
MIN_SPREAD = 0.3  # Wide white noise has almost equal steps, and must not make small ones count.
USUAL_SCORE = 1.0  # Scores up to this many spreads are everyday motion, and become 0.

_SPREAD_SAMPLE = 1 << 15


def jump_scores(products: NDArray[np.float64]) -> NDArray[np.float32]:
    """Score the step into each frame, in robust standard deviations of such scores. (K + 1,).

    `products[t, lag]` is the inner product of steps t and t - lag, for features of variance 1.
    Only what the steps before and after do not explain counts, so neither fast motion nor a
    flash is a jump. It is compared with the same for the two steps on either side.
    """
    scores = np.zeros(len(products) + 1, np.float32)
    if len(products) < 3:
        return scores
    steps = np.pad(products[1:].astype(np.float32), ((1, 1), (0, 0)))
    own, before, after = steps[1:-1, 0], steps[:-2, 0], steps[2:, 0]
    with_before, with_after, across = steps[1:-1, 1], steps[2:, 1], steps[2:, 2]
    ridge = RIDGE / 2 * (before + after) + np.float32(1e-9)
    before, after = before + ridge, after + ridge
    explained = after * with_before**2 + before * with_after**2
    explained -= 2 * across * with_before * with_after
    novel = np.maximum(own - explained / (before * after - across**2), 0)

    padded = np.pad(novel, 2, mode="reflect")
    around = (padded[:-4] + padded[1:-3] + padded[3:-1] + padded[4:]) / 4
    sample = slice(None, None, len(novel) // _SPREAD_SAMPLE | 1)
    ratios = np.log((novel[sample] + 1e-4) / (around[sample] + 1e-4))
    spread = max(1.48 * np.median(np.abs(ratios - np.median(ratios))), MIN_SPREAD)
    scores[1:-1] = np.log((novel + SMALL_STEP) / (around + SMALL_STEP)) / spread - USUAL_SCORE
    return np.maximum(scores, 0)
