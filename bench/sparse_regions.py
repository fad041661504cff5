"""The published regions method on stored SciPy sparse matrices, as the peer for its speed.

It is given every fair advantage: float32, only the sampled columns, and our own tolerance.
"""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

from reelcut.regions.options import PaperRegions
from reelcut.regions.paper.eigen import MAX_TOLERANCE, whitening
from reelcut.regions.paper.kmeans import cluster_pixels
from reelcut.regions.paper.method import SEED, flow_into
from reelcut.regions.paper.pixel_graph import MIN_DEGREE, MIN_SCALE, SCALE_NEIGHBOUR
from reelcut.regions.paper.plan import Plan
from reelcut_kernels.regions.paper.links import MAX_EXPONENT


def sparse_regions(frames: np.ndarray, n_regions: int) -> np.ndarray:
    """Labels (T, H, W), from the same columns, flow and k-means as `method="paper"`."""
    plan = Plan(len(frames), frames.shape[1:3], n_regions, PaperRegions())
    rng = np.random.default_rng(SEED)
    chosen = np.sort(rng.choice(plan.n_pixels, plan.n_columns, replace=False))
    columns = sampled_columns(frames, chosen, plan.options.radius)
    square = columns[chosen]
    scale = sparse.diags_array(np.maximum(square.sum(axis=1), MIN_DEGREE) ** -0.5)
    start = rng.standard_normal(len(chosen), np.float32)
    values, vectors = eigsh(
        scale @ square @ scale, plan.rank, which="LA", tol=MAX_TOLERANCE, v0=start
    )
    extended = columns @ (scale @ vectors / values)
    degrees = extended @ (values * extended.sum(axis=0))
    extended /= np.sqrt(np.maximum(degrees, MIN_DEGREE))[:, None]
    extended = extended @ whitening(extended.T @ extended).astype(np.float32)
    by_frame = extended.reshape(len(frames), -1, plan.rank)

    def embedding(wanted):
        return (rows[which] for rows, which in zip(by_frame, wanted, strict=True))

    return cluster_pixels(embedding, *by_frame.shape[:2], n_regions, rng).reshape(frames.shape[:3])


def sampled_columns(frames: np.ndarray, chosen: np.ndarray, radius: int) -> sparse.csr_array:
    """W[:, chosen]."""
    n_frames, height, width, _ = frames.shape
    lab = np.stack([cv2.cvtColor(f.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) for f in frames])
    span = range(-radius, radius + 1)
    disc = [(dy, dx) for dy in span for dx in span if 0 < dy * dy + dx * dx <= radius**2]
    sharpness = np.stack([1 / _local_scales(frame, disc, radius) for frame in lab]).ravel()
    number = np.arange(sharpness.size, dtype=np.int32).reshape(n_frames, height, width)
    padded = np.pad(number, ((0, 0), (radius + 2,) * 2, (radius + 2,) * 2), constant_values=-1)
    column = np.full(sharpness.size + 1, -1, np.int32)
    column[chosen] = np.arange(len(chosen))

    t, y, x = np.unravel_index(chosen, number.shape)
    pairs = [(padded[t, y + radius + 2 + dy, x + radius + 2 + dx], chosen) for dy, dx in disc]
    flow = np.stack([flow_into(frames, number) for number in range(1, n_frames)])
    t, y, x = np.indices(flow.shape[:3])
    y = np.rint(y - flow[..., 1]).astype(int).clip(-2, height + 1) + radius + 2
    x = np.rint(x - flow[..., 0]).astype(int).clip(-2, width + 1) + radius + 2
    for dy, dx in np.ndindex(3, 3):
        before, after = padded[t, y + dy - 1, x + dx - 1].ravel(), number[1:].ravel()
        pairs += [(before, after), (after, before)]

    entries, channels = [], lab.reshape(-1, 3).T.copy()
    for i, j in pairs:
        kept = (i >= 0) & (column[j] >= 0)
        i, j = i[kept], j[kept]
        distances = sum((channel[i] - channel[j]) ** 2 for channel in channels)
        exponents = np.minimum(distances * sharpness[i] * sharpness[j], MAX_EXPONENT)
        entries.append((np.exp(-exponents), i, column[j]))
    weights, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    return sparse.csr_array((weights, (rows, columns)), shape=(sharpness.size, len(chosen)))


def _local_scales(lab: np.ndarray, disc: list[tuple[int, int]], radius: int) -> np.ndarray:
    height, width, _ = lab.shape
    planes = lab.transpose(2, 0, 1).copy()
    padded = np.pad(planes, ((0, 0), (radius,) * 2, (radius,) * 2), constant_values=np.inf)
    shifted = (padded[:, radius + dy :, radius + dx :][:, :height, :width] for dy, dx in disc)
    distances = np.stack([((other - planes) ** 2).sum(axis=0) for other in shifted], axis=-1)
    nearest = np.partition(distances, SCALE_NEIGHBOUR - 1)[..., SCALE_NEIGHBOUR - 1]
    return np.maximum(np.sqrt(nearest), MIN_SCALE)
