"""Describe each frame by where in the sequence the patches most like its own lie."""

from collections.abc import Callable
from functools import partial

import numpy as np

from reelcut.arrays import Doubles, Indices, Mask, Singles
from reelcut.events.default.settings import Settings
from reelcut_kernels.events.default.costs import N_COMPONENTS, N_COSINES, STRIDE
from reelcut_kernels.events.default.recurrences import nearest_landmarks, patch_steps

N_PATTERNED = 4  # The components in which patches and cycles are compared.

_SHORTEST = 8
_TAPS = 16  # A longer patch is averaged down to this many samples.
_PER_PATCH = 4  # Patches this much closer than their length have much the same neighbours.
_LEAST_PATCHES = 8  # A length is used if the sequence holds this many patches end to end.
_MOST_LANDMARKS = 4096  # Long or wide sequences get fewer,
_PAIRS = 1 << 26  # to keep frames times landmarks times components squared near this,
_LEAST_LANDMARKS = 512  # but no fewer than this over all components.
_TIE = 1e-5  # Of a patch's squared norm: distances that single precision cannot tell apart.
_SCORES_AT_ONCE = 1 << 18  # They stay in the cache.


def nonlocal_patterns(points: Singles, known: Mask, settings: Settings) -> Singles:
    """The paper's rows of patch similarities, made sparse and summed against a few cosines.

    (K, D) -> (ceil(K / STRIDE), 2 N_COSINES) in O(K) time. A row is 1 at the patch's nearest
    neighbours. If nothing changes, those lie anywhere, whatever the noise or the rhythm, and
    the sums have a mean of 0 and a known spread. A change of pattern keeps them on their side.
    The last columns are the cosines at the frame itself, which say what side that is.
    Only `known` frames count: a gap is bridged with copies, which would find their originals.
    """
    is_wide, points = points.shape[1] == N_COMPONENTS, points[:, :N_PATTERNED]
    (count, width), rng = points.shape, np.random.default_rng(0)
    patterns = np.zeros((-(-count // STRIDE), 2 * N_COSINES), np.float32)
    lengths = _SHORTEST << np.arange(12)
    lengths = lengths[lengths <= min(settings.longest_patch, count // _LEAST_PATCHES)]
    if not points.any() or not len(lengths):
        return patterns
    n_marks = min(max(_PAIRS // (count * width), _LEAST_LANDMARKS) // width, _MOST_LANDMARKS)
    marks = rng.choice(np.flatnonzero(known), min(n_marks, known.sum()), replace=False)
    cosines, totals = _cosines(marks, count), np.zeros((count + 1, width))
    totals[1:] = points
    np.cumsum(totals, axis=0, out=totals)

    sums = np.zeros((0, N_COSINES), np.float32)
    for length in lengths[::-1].tolist():
        stride = max(length // _PER_PATCH, STRIDE)
        frames = np.arange(0, count, stride)
        frames += rng.integers(stride, size=len(frames))  # Or they could lock on a rhythm.
        patches = partial(_patches, totals, length=length, without_slope=is_wide)
        own = _neighbour_sums(patches, frames, marks, length, cosines, settings.n_neighbours)
        if len(sums):
            own += np.repeat(sums, -(-len(own) // len(sums)), axis=0)[: len(own)]
        sums = own
    own_rows = known[::STRIDE, None]
    sums *= own_rows
    sums -= (sums.sum(axis=0, dtype=float) / max(own_rows.sum(), 1)).astype(np.float32)
    patterns[:, :N_COSINES] = sums * own_rows
    patterns[:, N_COSINES:] = _cosines(np.arange(len(sums)) * STRIDE + STRIDE // 2, count)
    patterns[:, N_COSINES:] *= np.float32(settings.own_side / count**0.5)
    patterns *= np.float32(settings.pattern**0.5)
    return patterns


def _cosines(frames: Indices, count: int) -> Singles:
    """Cosine j has a height of 1 / √j, since most events are long. Their total power is 1."""
    orders = np.arange(1, N_COSINES + 1, dtype=np.float32)
    angles = np.outer(((frames + 0.5) * (np.pi / count)).astype(np.float32), orders)
    cosines: Singles = np.cos(angles, out=angles)
    cosines *= np.sqrt(2 / orders / (1 / orders).sum())
    return cosines


def _neighbour_sums(
    patches_at: Callable[[Indices], Singles],
    frames: Indices,
    marks: Indices,
    length: int,
    cosines: Singles,
    n_groups: int,
) -> Singles:
    """The mean `cosines` of each frame's nearest mark in each group, over the root of `length`."""
    rng = np.random.default_rng(length)

    def extended(patches: Singles, offsets: Singles | int, tie: float) -> Singles:
        """A random direction in two more columns shares out the matches among equal patches."""
        angles = rng.random(len(patches), np.float32) * np.float32(2 * np.pi)
        extra = np.broadcast_arrays(np.float32(offsets), tie * np.cos(angles), tie * np.sin(angles))
        return np.hstack([patches, np.stack(extra, axis=1)])

    # The nearest landmark has the highest inner product, less half its squared norm.
    landmarks = patches_at(marks)
    halves = np.einsum("ij,ij->i", landmarks, landmarks) / 2
    landmarks = extended(landmarks, -halves, _TIE * float(np.median(halves)) + 1e-12)
    sums, places = np.empty((len(frames), N_COSINES), np.float32), marks.astype(np.int32)
    for start in range(0, len(frames), step := max(_SCORES_AT_ONCE // len(marks), 128)):
        some = frames[start : start + step]
        scores = landmarks @ extended(patches_at(some), 1, 1).T
        found = np.zeros((n_groups, len(some)), np.int32)
        nearest_landmarks(scores, some.astype(np.int32), places, length, found)
        sums[start : start + step] = cosines.take(found, axis=0).sum(axis=0)
    sums *= np.float32(1 / (n_groups * length**0.5))
    return sums


def _patches(totals: Doubles, frames: Indices, *, length: int, without_slope: bool) -> Singles:
    """The steps within each frame's patch. So a drift changes no patch.

    The leading components of many random walks are slow waves, whose slope says where a patch lies.
    """
    starts = np.clip(frames - length // 2, 0, len(totals) - 1 - length)
    patches = np.empty((len(frames), min(length, _TAPS) - 1, totals.shape[1]), np.float32)
    patch_steps(totals, starts, max(length // _TAPS, 1), patches)
    if without_slope:
        patches -= (np.einsum("ijk->ik", patches) / np.float32(patches.shape[1]))[:, None]
    return patches.reshape(len(frames), -1)
