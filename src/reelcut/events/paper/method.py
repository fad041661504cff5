"""The method of Dimiccoli and Wendt (2019), exactly, without a K x K array."""

import math
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles
from reelcut.errors import ReelcutError
from reelcut.events.columns import Columns
from reelcut.events.options import PaperEvents
from reelcut.progress import track
from reelcut_kernels.events.merge import merge_neighbours
from reelcut_kernels.events.paper import patches as kernels
from reelcut_kernels.events.paper.patches import Patches

MAX_PAIRS = 250_000**2  # Over two hours of video, and about a quarter of an hour's work.
_BLOCK_ROWS = 32
_SINGLE_TOLERANCE = 1e-6  # Similarities are float32, so residuals fall little further.
_DOUBLE_TOLERANCE = 1e-10
_DENSE_RATIO = 20  # With fewer rows for each eigenvector, one product with the identity is quicker.
_MAX_PRODUCTS = 400
_JITTER = 1e-5  # Its square must stand above rounding errors.


def published_features(columns: Columns, options: PaperEvents) -> Doubles:
    """The features that the paper merges, one row a frame."""
    embedded = principal_components(columns, options.n_components)
    if not options.local and len(embedded) > 1:
        embedded = nonlocal_features(embedded, options)
    return embedded


def published_ranking(features: Doubles) -> NDArray[np.int64]:
    """Every boundary, from the last that the paper's merging removes to the first."""
    return merge_neighbours(features.copy(), np.ones(len(features)), ward=False)[0]


def principal_components(columns: Columns, count: int) -> Doubles:
    """The leading components of the standardised features, (K, at most `count`)."""

    def covariance_times(vectors: Doubles) -> Doubles:
        product = np.zeros_like(vectors)
        for _, chunk in columns.chunks():
            product += chunk.T @ (chunk @ vectors)
        return product

    axes = leading_eigenvectors(covariance_times, columns.n_columns, count, _DOUBLE_TOLERANCE)
    return np.concatenate([chunk @ axes for _, chunk in columns.chunks()])


def nonlocal_features(frames: Doubles, options: PaperEvents) -> Doubles:
    """Describe each frame by how much its neighbourhood resembles every other one.

    Equations 1-2 of the paper, then the principal components of the standardised rows.
    (K, P) -> (K, n_nonlocal_components) in O(K² (M + P)) time and O(K) memory.
    """
    count = len(frames)
    patches = neighbour_patches(frames, options.half_patch, options.window)
    if count * min(2 * patches.reach + 1, count) > MAX_PAIRS:
        raise ReelcutError(
            f"the paper's method would compare each of {count:,} frames with too many others; "
            f"give it a window of at most {MAX_PAIRS // count - 1:,}, or use the default method"
        )
    # Where most patches are equal the bandwidth is 0, and only equal patches are similar.
    rate = np.float32(math.log(2) / max(median_distance(patches), 1e-10))

    def similarity_rows() -> Iterator[tuple[slice, NDArray[np.float32]]]:
        for top, left, block in _distance_blocks(patches, upper=False):
            kernels.to_similarities(block, top - left, patches.reach, rate)
            yield slice(left, left + block.shape[1]), block

    sums, squares = np.zeros(count), np.zeros(count)
    for span, block in similarity_rows():
        kernels.add_moments(block, sums[span], squares[span])
    mean = sums / count
    variance = squares / count - mean**2
    gain = 1 / np.sqrt(np.where(variance > (_SINGLE_TOLERANCE * mean) ** 2, variance, np.inf))

    def standardised_times(
        vectors: Doubles,
    ) -> Iterator[tuple[slice, NDArray[np.float32], Doubles]]:
        scaled = (vectors * gain[:, None]).astype(np.float32)
        offset = mean @ scaled
        for span, block in similarity_rows():
            yield span, block, block @ scaled[span] - offset

    def covariance_times(vectors: Doubles) -> Doubles:
        product, total = np.zeros(vectors.shape[::-1]), np.zeros(vectors.shape[1])
        for span, block, scores in standardised_times(vectors):
            product[:, span] += scores.T.astype(np.float32) @ block
            total += scores.sum(axis=0)
        return (product.T - np.outer(mean, total)) * gain[:, None]

    wanted = options.n_nonlocal_components
    axes = leading_eigenvectors(covariance_times, count, wanted, _SINGLE_TOLERANCE)
    return np.concatenate([scores for _, _, scores in standardised_times(axes)])


def leading_eigenvectors(
    times: Callable[[Doubles], Doubles], size: int, count: int, tolerance: float
) -> Doubles:
    """The top `count` eigenvectors, as columns, of a positive semi-definite matrix.

    LOBPCG needs a few products with many vectors, where ARPACK needs many products with one.
    `tolerance` bounds the residuals, as a share of the matrix's norm.
    """
    if size <= _DENSE_RATIO * count:
        return np.linalg.eigh(times(np.eye(size)))[1][:, ::-1][:, :count]
    from scipy.sparse.linalg import lobpcg

    rng = np.random.default_rng(0)

    def jittered(steps: Doubles) -> Doubles:
        """A matrix of low rank gives search directions that are dependent, which ends LOBPCG."""
        steps = steps / np.abs(steps).max(axis=0)
        return np.asarray(steps + _JITTER * rng.standard_normal(steps.shape))

    start = times(rng.standard_normal((size, count)))
    bound = tolerance * np.linalg.norm(start, axis=0).max() + np.finfo(float).tiny
    # It warns where eigenvalues tie, and there one answer is as right as another.
    with warnings.catch_warnings(action="ignore"):
        found = lobpcg(times, np.linalg.qr(start)[0], M=jittered, tol=bound, maxiter=_MAX_PRODUCTS)
    return np.asarray(found[1], np.float64)


def neighbour_patches(frames: Doubles, half_patch: int, window: int | None) -> Patches:
    """Lay (K, P) features out for the patch kernels."""
    padded = np.pad(frames, ((half_patch, half_patch), (0, 0)), mode="reflect")
    reach = len(frames) - 1 if window is None else min(window // 2, len(frames) - 1)
    return Patches(np.ascontiguousarray(padded.T, np.float32), int(half_patch), int(reach))


def median_distance(patches: Patches) -> float:
    """The exact median over all ordered pairs within reach, by counting their bits.

    Floats that are not negative sort as their bit patterns do, so two passes find any rank.
    """

    def running_counts(high: int) -> NDArray[np.int64]:
        counts = np.zeros(1 << 16, np.int64)
        for _, _, block in _distance_blocks(patches, upper=True):
            kernels.count_digits(block.view(np.uint32), patches.reach, high, counts)
        counts *= 2  # The lower triangle mirrors the upper.
        if high <= 0:
            counts[0] += patches.padded.shape[1] - 2 * patches.half  # The diagonal is 0.
        return np.cumsum(counts)

    upper = running_counts(-1)
    ranks = np.array([(upper[-1] - 1) // 2, upper[-1] // 2])
    highs = np.searchsorted(upper, ranks, side="right").tolist()
    lower = {high: running_counts(high) for high in set(highs)}
    bits = [
        high << 16 | np.searchsorted(lower[high], rank - upper[high] + lower[high][-1], "right")
        for rank, high in zip(ranks, highs, strict=True)
    ]
    return float(np.array(bits, np.uint32).view(np.float32).mean(dtype=float))


def _distance_blocks(
    patches: Patches, *, upper: bool
) -> Iterator[tuple[int, int, NDArray[np.float32]]]:
    """Yield the first row, first column and values of blocks that cover all pairs within reach.

    With `upper`, they start at the diagonal. Each block overwrites the one before.
    """
    count = patches.padded.shape[1] - 2 * patches.half
    widest = min(2 * patches.reach + _BLOCK_ROWS, count)
    ring = np.empty((2 * patches.half + 1, widest + 2 * patches.half), np.float32)
    space = np.empty(_BLOCK_ROWS * widest, np.float32)
    tops = range(0, count, _BLOCK_ROWS)
    for top in track(tops, "Comparing frames", len(tops), "blocks"):
        height = min(_BLOCK_ROWS, count - top)
        left = top if upper else max(top - patches.reach, 0)
        width = min(top + height + patches.reach, count) - left
        block = space[: height * width].reshape(height, width)
        kernels.patch_distances(patches, top, left, ring, block)
        yield top, left, block
