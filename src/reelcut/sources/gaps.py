"""Fill the gaps in features with more of what lies beside them.

A straight line would be a quiet stretch at the level of two noisy values, and so an event.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles, Indices, Singles

_LONG = 12  # Rows. Beside a shorter gap there is too little to tell a trend or a rhythm.
_MIN_FLANK = 6  # Fewer rows cannot show a change.
_NEIGHBOURS = 8  # Columns on each side that a column may follow.
_STEP = 16.0  # A copy from beyond a step differs by more than this many usual squared steps.
_MATCHED_ROWS = 32  # Compared to find a flank's period.


class _Side(NamedTuple):
    """What a flank predicts for each row of a gap, going in."""

    line: Doubles
    wobble: Doubles
    error: Doubles
    """The variance of the line at the gap's middle."""
    n_rows: int


def bridge_gaps(values: NDArray[Any]) -> Singles:
    """Fill the NaN of (K, P) features in place, in O(K P) time.

    Correlated columns stay so: those that are missing together are filled together, and the others
    follow their neighbours. Returns each row's share of known values, as a part of the fullest's.
    """
    missing, together = np.isnan(values), defaultdict(list)
    for column in np.flatnonzero(missing.any(axis=0)).tolist():
        together[np.packbits(missing[:, column]).tobytes()].append(column)
    for columns in together.values():
        values[:, columns] = _bridged(values[:, columns])
    for columns in together.values():
        near = range(
            max(columns[0] - _NEIGHBOURS, 0), min(columns[0] + _NEIGHBOURS + 1, values.shape[1])
        )
        others, gap = sorted(set(near).difference(columns)), missing[:, columns[0]]
        whole = np.flatnonzero(~gap & ~missing[:, others].any(axis=1))
        if not others or len(whole) < 10 * len(others):
            continue
        rows = values[whole[:: len(whole) // 2000 + 1]]
        own, theirs = np.diff(rows[:, columns], axis=0), np.diff(rows[:, others], axis=0)
        weights = np.linalg.lstsq(theirs, own)[0]
        if np.abs(own - theirs @ weights).mean() < np.abs(own).mean() / 2:
            followed = values[:, others] @ weights
            rest = np.where(gap[:, None], np.nan, values[:, columns] - followed)
            values[np.ix_(gap, columns)] = (followed + _bridged(rest))[gap]
    counts = values.shape[1] - missing.sum(axis=1)
    return np.asarray(counts / counts.max(), np.float32)


def _bridged(part: NDArray[Any]) -> NDArray[Any]:
    """Fill columns that are missing in the same rows."""
    known, missing = np.flatnonzero(~np.isnan(part[:, 0])), np.flatnonzero(np.isnan(part[:, 0]))
    if len(known) == 0:
        return np.zeros_like(part)
    # From 0 to about 1, so that no square overflows and a constant stays exactly one.
    origin = part[known[0]].astype(np.float64)
    scale = np.abs(part[known] / 2 - origin / 2).max(axis=0)
    scaled = (part / 2 - origin / 2) / np.where(scale > 0, scale, 1)
    _bridge_short(scaled, known, missing)
    edges = np.concatenate([[-1], known, [len(part)]])
    long = np.flatnonzero(np.diff(edges) > _LONG)
    starts, stops = edges[long] + 1, edges[long + 1]
    for first, start, stop, last in zip(
        [0, *stops], starts, stops, [*starts[1:], len(part)], strict=False
    ):
        if start - first + last - stop >= _MIN_FLANK:
            scaled[start:stop] = _bridge_long(
                scaled[first:start][::-1], scaled[stop:last], stop - start
            )
    part[missing] = origin + 2 * scale * scaled[missing]
    return part


def _bridge_short(part: Doubles, known: Indices, missing: Indices) -> None:
    """Mirror each gap's nearer side where a column is noise; interpolate where it is smooth."""
    for column in part.T:
        column[missing] = np.interp(missing, known, column[known])
    if len(known) <= 2:
        return
    place = np.searchsorted(known, missing)
    before, after = known[np.maximum(place - 1, 0)], known[np.minimum(place, len(known) - 1)]
    is_early = missing - before <= after - missing
    nearer = part[np.where(is_early, before, after)]
    mirrored = np.where(is_early, place - 1 - (missing - before), place + (after - missing))
    copies = part[known[mirrored.clip(0, len(known) - 1)]]
    # Two rows apart, noise differs as much as one row apart, and a random walk twice as much.
    one, two = (np.abs(part[known[lag:]] - part[known[:-lag]]).mean(axis=0) ** 2 for lag in (1, 2))
    noise = np.clip(2 - two / np.where(one > 0, one, 1), 0, 1) * (after - before <= _LONG)[:, None]
    copies = np.where((copies - nearer) ** 2 > _STEP * one, nearer, copies)
    part[missing] += noise * (copies - part[missing])


def _bridge_long(left: Doubles, right: Doubles, length: int) -> Doubles:
    """Carry both flanks, given from the gap outwards, to a meeting point.

    If they disagree there, a change is hidden in the gap. It is a step, or a ramp as long as the
    flanks are too short to say.
    """
    if len(left) == 0 or len(right) == 0:
        side = _carry_on(left if len(left) else right, length)
        return (side.line + side.wobble)[:: 1 if len(left) else -1]
    one, other = _carry_on(left, length), _carry_on(right, length)
    rows = np.array([one.n_rows, other.n_rows])
    middle = other.line[length - 1 - length // 2] - one.line[length // 2]
    agree = (middle**2 <= _penalty(length, len(middle)) * (one.error + other.error)).all()
    # The longer flank fills more, but a step goes in the middle unless a flank is very short.
    shares = rows**2 if agree else np.minimum(4 * rows, length)
    split = length * shares[0] // shares.sum()
    apart = other.line[length - 1 - split] - one.line[split]
    ramp = max(length - rows.sum(), agree * 2 * min(split, length - split))
    along = np.clip((np.arange(length) + 1 - (length - ramp) * split // length) / (ramp + 1), 0, 1)
    filled = np.concatenate(
        [(one.line + one.wobble)[:split], (other.line + other.wobble - apart)[::-1][split:]]
    )
    return np.asarray(filled + along[:, None] * apart)


def _carry_on(flank: Doubles, length: int) -> _Side:
    """Continue the level, any lasting trend, and the rhythm of a flank's steady start."""
    flank = _steady(flank[: max(2 * length, 4 * _MATCHED_ROWS)])
    size, middle = len(flank), (len(flank) - 1) / 2
    level, times = flank.mean(axis=0), np.arange(size) - middle
    spread = max(float(times @ times), 1.0)
    slope = times @ flank / spread
    noise = _long_run_variance(flank - level - np.outer(times, slope))
    trends = 2 * size >= length and (slope**2 * spread > _penalty(size, len(slope)) * noise).any()
    slope *= trends
    rest = flank - level - np.outer(times, slope)
    return _Side(
        line=level - np.outer(middle + np.arange(1, length + 1), slope),
        wobble=_more_of(rest, length),
        error=noise * (1 / size + (middle + length / 2) ** 2 / spread),
        n_rows=size,
    )


def _more_of(rest: Doubles, length: int) -> Doubles:
    """Rows to come before residuals: their last periods again, or else their mirror image."""
    size, count = len(rest), min(len(rest) // 3, _MATCHED_ROWS)
    lags = np.arange(size // 3 + 1, size - count + 1)
    unit = rest / np.maximum(rest.std(axis=0), 1e-10)
    misfits = sum(((unit[lags + row] - unit[row]) ** 2).mean(axis=1) for row in range(count))
    if count >= _MIN_FLANK and np.min(misfits) < count / 2:  # Unrelated rows differ by 2.
        return rest[-np.arange(1, length + 1) % int(lags[np.argmin(misfits)])]
    return np.pad(rest, ((0, max(length - size, 0)), (0, 0)), "symmetric")[:length]


def _steady(flank: Doubles) -> Doubles:
    """The start of a flank, up to the first step in its level."""
    while (size := len(flank)) > _MIN_FLANK:
        times, counts = np.arange(size) - (size - 1) / 2, np.arange(1, size)
        rest = flank - flank.mean(axis=0) - np.outer(times, times @ flank / (times @ times))
        # How much a step after each row explains, beyond the straight line.
        norms = counts * (size - counts) / size - np.cumsum(times)[:-1] ** 2 / (times @ times)
        gains = np.cumsum(rest, axis=0)[:-1] ** 2 / norms[:, None]
        scatter = np.maximum((rest**2).sum(axis=0), 1e-20)
        explained = (gains / scatter).mean(axis=1)
        best = int(np.argmax(explained))
        step = (np.arange(size) <= best) - (best + 1) / size
        step -= times * (times @ step) / (times @ times)
        noise = _long_run_variance(rest - np.outer(step, step @ rest / norms[best]))
        if explained[best] < 1 / 2 and (gains[best] <= _penalty(size, len(noise)) * noise).all():
            break
        flank = flank[: best + 1]
    return flank


def _long_run_variance(rest: Doubles) -> Doubles:
    """The variance of a long mean times its length, for first-order autoregressive residuals."""
    scatter, steps = (rest**2).sum(axis=0), (np.diff(rest, axis=0) ** 2).sum(axis=0)
    inflation = np.maximum(4 * scatter / np.maximum(steps, 1e-300) - 1, 1)
    return np.asarray(np.maximum(scatter / max(len(rest) - 3, 1) * inflation, 1e-20))


def _penalty(n_rows: int, n_columns: int) -> float:
    """A squared deviation that noise hardly reaches in any row and column."""
    return float(8 + 2 * np.log(n_rows * n_columns))
