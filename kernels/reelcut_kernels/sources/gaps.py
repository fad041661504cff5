"""Fill the gaps of a column with more of what lies beside them."""

import numpy as np

from reelcut_kernels.arrays import Doubles
from reelcut_kernels.policy import kernel

_MIN_FLANK = 4  # Fewer values cannot show a change.


@kernel()
def bridge_gaps(column: Doubles) -> Doubles:
    """Fill each run of NaN so that level, noise and rhythm carry on through it. O(K log K).

    A straight line alone would be a quiet stretch at the level of two noisy values, and so an
    event. Instead each side's steady flank is mirrored into the gap. The level goes from one
    flank's mean to the other's over as much of the gap as the flanks are too short to fill: a
    drift drifts on, and a change that the gap hides falls in its middle.
    """
    known = np.flatnonzero(~np.isnan(column))
    filled = np.zeros(len(column))
    if len(known) == 0:
        return filled
    filled[known] = column[known]
    least, most = column[known].min(), column[known].max()
    for after in range(len(known) + 1):
        start = known[after - 1] + 1 if after > 0 else 0
        stop = known[after] if after < len(known) else len(column)
        length = stop - start
        if length == 0:
            continue
        first = np.searchsorted(known, start - length)
        last = np.searchsorted(known, stop + length)
        left = _steady(column[known[first:after][::-1]])
        right = _steady(column[known[after:last]])
        # Each side fills half, so that all columns agree, unless its flank is too short for that.
        left_share, right_share = min(4 * len(left), length), min(4 * len(right), length)
        split = length * left_share // (left_share + right_share)
        left_level = left.mean() if len(left) else right.mean()
        right_level = right.mean() if len(right) else left_level
        ramp = max(length - len(left) - len(right), 0)
        ramp_start = (length - ramp) * left_share // (left_share + right_share)
        for place in range(length):
            along = min(max((place + 1 - ramp_start) / (ramp + 1), 0.0), 1.0)
            if place < split:
                wobble = _mirrored(left, place) - left_level
            else:
                wobble = _mirrored(right, length - 1 - place) - right_level
            value = left_level + along * (right_level - left_level) + wobble
            filled[start + place] = min(max(value, least), most)  # A constant stays one.
    return filled


@kernel()
def _mirrored(flank: Doubles, place: int) -> float:
    place %= 2 * len(flank)
    return float(flank[min(place, 2 * len(flank) - 1 - place)])


@kernel()
def _steady(flank: Doubles) -> Doubles:
    """The start of a flank, up to the first change of level."""
    while len(flank) > _MIN_FLANK:
        size = len(flank)
        centred = flank - flank.mean()
        total, best, split = 0.0, 0.0, 0
        for count in range(1, size):
            total += centred[count - 1]
            gain = total * total * size / (count * (size - count))
            if gain > best:
                best, split = gain, count
        scatter = (centred * centred).sum()
        steps = ((flank[1:] - flank[:-1]) ** 2).sum()
        rest = scatter - best
        # The long-run variance of what the split leaves, as if it were first-order autoregressive.
        long_run = rest / size * max(4 * rest / max(steps, 1e-300) - 1, 1.0)
        # A change explains most of the flank, or passes Schwarz's penalty.
        if not (best > scatter / 2 or best > 3 * np.log(size) * long_run):
            break
        flank = flank[:split]
    return flank
