"""Find steps from one frame to the next that stand out from the motion around them."""

import math

import numpy as np

from reelcut.arrays import Singles

SMALL_STEP = 0.04  # In total variances. A glitch below this is no jump, however calm its setting.
RIDGE = 0.1  # Sets how much of a step is left when its neighbours point the same way.
MIN_SPREAD = 0.3  # Wide white noise has almost equal steps, and must not make small ones count.
SMOOTH_GAIN = 1.4  # Turns count in full from a frame-to-frame correlation of 1 / this.
NOISE_TURN = 2.5  # White noise does not score more, so any excess counts in full.
FREE_STEPS = 1000  # Among more steps than this, a turn has to stand out further.
LEAP = 10.0  # A squared step this many times its neighbours' is rare in noise of any width.
LEAP_SIDE = 6  # How many neighbours on each side that is.
MAX_LEAP = 6.0  # Beyond this, a leap is certain, and only the size of the change should matter.

_SAMPLE = 1 << 15


def jump_scores(products: Singles) -> Singles:
    """Score the step into each frame, (K + 1,). Everyday motion scores 0, a clear jump over 3.

    `products` is from the kernel `step_products`, for features of total variance 1.
    """
    scores = np.zeros(len(products) + 1, np.float32)
    steps = products[1:]
    if len(steps) > 1:
        scores[1:-1] = _leaps(steps[:, 0]) - 1
    moving = np.flatnonzero(steps[:, 0])
    if len(moving) > 0.75 * len(steps):  # Otherwise frames repeat, and every step would stand out.
        moving = np.arange(len(steps))
    if len(moving) > 2:
        # In white noise, a step says nothing that the means on both sides do not say better.
        smoothness = np.clip(SMOOTH_GAIN * (1 - steps[:, 0].mean() / 2), 0, 1)
        turns = _turns(steps[moving])
        turns = np.maximum(smoothness * (turns - 1), turns - 1 - NOISE_TURN)
        scores[moving + 1] = np.maximum(scores[moving + 1], turns)
    return np.maximum(scores, 0)


def _sample(values: Singles) -> Singles:
    return values[:: len(values) // _SAMPLE | 1]


def _turns(steps: Singles) -> Singles:
    """How far a step goes in a new direction, in standard deviations of a log ratio.

    Only what the steps before and after do not explain counts, so neither fast motion nor a
    flash is a turn. It is compared with the same for the two steps on either side.
    """
    steps = np.pad(steps, ((1, 1), (0, 0)))
    own, before, after = steps[1:-1, 0], steps[:-2, 0], steps[2:, 0]
    with_before, with_after, across = steps[1:-1, 1], steps[2:, 1], steps[2:, 2]
    ridge = RIDGE / 2 * (before + after) + np.float32(1e-9)
    before, after = before + ridge, after + ridge
    explained = after * with_before**2 + before * with_after**2
    explained -= 2 * across * with_before * with_after
    novel = np.maximum(own - explained / (before * after - across**2), 0)

    # A splice moves all columns at once, and a sensor's glitch only a few.
    breadth = steps[1:-1, 3] ** 2 / (own + np.float32(1e-30))
    novel *= breadth / (np.median(_sample(breadth)) or 1)

    padded = np.pad(novel, 2, mode="reflect")
    around = (padded[:-4] + padded[1:-3] + padded[3:-1] + padded[4:]) / 4
    ratios = np.log((_sample(novel) + 1e-4) / (_sample(around) + 1e-4))
    spread = max(1.48 * np.median(np.abs(ratios - np.median(ratios))), MIN_SPREAD)
    turns: Singles = np.log((novel + SMALL_STEP) / (around + SMALL_STEP)) / spread
    # More steps give more chances, and the largest of n normal scores is about sqrt(2 ln n).
    turns -= max(math.sqrt(2 * math.log(len(turns))) - math.sqrt(2 * math.log(FREE_STEPS)), 0)
    turns[[0, -1]] = 0  # With one neighbour, an outlier looks like a turn.
    return turns


def _leaps(squares: Singles) -> Singles:
    """How far a step exceeds those on its busier side, for features too few to have directions."""
    padded = np.pad(squares, LEAP_SIDE, mode="reflect")
    sides = np.convolve(padded, np.full(LEAP_SIDE, 1 / LEAP_SIDE, np.float32), "valid")
    busier = np.maximum(sides[: -LEAP_SIDE - 1], sides[LEAP_SIDE + 1 :])
    usual = np.maximum(busier, 2 * np.median(_sample(squares)))
    leaps: Singles = np.minimum(squares / (LEAP * usual + SMALL_STEP), 1 + MAX_LEAP)
    return leaps
