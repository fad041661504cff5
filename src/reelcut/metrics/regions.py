"""The Brox-Malik measures, the supervoxel measures and achievable IoU."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reelcut.arrays import Indices
from reelcut.errors import ReelcutError
from reelcut.metrics.tally import LabelFrame, Overlaps, Tally
from reelcut.progress import track

BACKGROUND = 0
VOID = 255
EXTRACTED_ERROR = 10  # Percent: Brox and Malik count an object as extracted below this.

Truth = Iterable[ArrayLike] | Mapping[int, ArrayLike]


@dataclass(frozen=True)
class RegionScores:
    """How well clusters match the true regions. A measure over objects is NaN without any."""

    overall_error: float
    """Percent of pixels whose cluster is assigned to another region, weighted by the penalty."""
    average_error: float
    """Mean over regions, background included, of the percent of pixels assigned elsewhere."""
    over_segmentation: int
    """Merges needed: clusters that are no region's best cover."""
    extracted_objects: int
    """Regions with under 10% error, less one for the background."""
    achievable_iou: float
    """Mean IoU of the objects when each cluster goes to the region that it overlaps most."""
    boundary_recall: float
    """Share of the objects' boundary voxels that are cluster boundary voxels too."""
    undersegmentation_error: float
    """Mean over objects of the excess volume of the clusters that touch it, as a share of it."""
    accuracy: float
    """Mean over objects of the share covered by clusters that lie at least half inside it."""
    n_labels: int
    """Distinct labels in all frames, annotated or not."""


def region_scores(
    labels: Iterable[ArrayLike],
    truth: Truth,
    *,
    penalty: ArrayLike | None = None,
    background: int | None = BACKGROUND,
    void: int | None = VOID,
) -> RegionScores:
    """Score a labelling as MoSegEval (Brox and Malik 2010) and LIBSVX (Xu and Corso 2012) do.

    Frames are read one at a time, so memory maps and streams of any length work.

    Args:
        labels: Integer ids, (T, H, W), or an iterable of (H, W) frames.
        truth: The same, or {frame number: (H, W)} where only some frames are annotated.
            Truth beyond the last frame of `labels` is ignored.
        penalty: The cost of a pixel by [true region id, assigned region id], for the overall
            error. By default every wrong pixel costs 1.
        background: The id of the true region that is not an object, if there is one.
        void: The id that marks unannotated pixels in the truth, if there is one.
    """
    tally = Tally([value for value in (background, void) if value is not None])
    for frame, annotation in _paired_frames(labels, truth):
        tally.add(frame, annotation)
    if not tally.tables:
        raise ReelcutError("the truth covers none of the labelled frames; frames count from 0")
    regions, clusters, pixels = tally.finish()

    visible = regions != void
    if not visible.any():
        raise ReelcutError(f"the truth is all void ({void}) in the labelled frames")
    clusters = np.unique(clusters, return_inverse=True)[1]
    cluster_volumes = np.bincount(clusters, pixels)
    region_ids, regions = np.unique(regions[visible], return_inverse=True)
    table = Overlaps(regions, clusters[visible], pixels[visible])
    is_object = region_ids != background

    assigned, n_unclaimed = _assign_clusters(table)
    costs = (
        assigned != regions
        if penalty is None
        else _checked_penalty(penalty, region_ids)[region_ids[regions], region_ids[assigned]]
    )
    errors = 100 * _region_share(table, table.pixels * (assigned != regions))
    volumes = cluster_volumes[table.clusters]
    mostly_inside = 2 * table.pixels >= volumes
    return RegionScores(
        overall_error=float(100 * (table.pixels * costs).sum() / table.pixels.sum()),
        average_error=_mean(errors),
        over_segmentation=n_unclaimed,
        extracted_objects=max(int((errors < EXTRACTED_ERROR).sum()) - 1, 0),
        achievable_iou=_mean(_achievable_iou(table)[is_object]),
        boundary_recall=tally.recalled_voxels / (tally.boundary_voxels or math.nan),
        undersegmentation_error=_mean(_region_share(table, volumes)[is_object] - 1),
        accuracy=_mean(_region_share(table, table.pixels * mostly_inside)[is_object]),
        n_labels=len(tally.label_ids),
    )


def _paired_frames(
    labels: Iterable[ArrayLike], truth: Truth
) -> Iterator[tuple[LabelFrame, LabelFrame | None]]:
    """Yield each frame of labels, checked, with its truth or None."""
    frames = _frames_of(labels, "labels")
    annotations = truth if isinstance(truth, Mapping) else _frames_of(truth, "truth")
    shape = None
    for number, raw in enumerate(track(frames, "scoring")):
        frame = _checked_frame(raw, f"frame {number} of the labels", shape)
        shape = frame.shape
        if isinstance(annotations, Mapping):
            annotation = annotations.get(number)
        elif (annotation := next(annotations, None)) is None:
            raise ReelcutError(
                f"the labels go on after the truth's {number} frames; score only those, "
                "or give the truth by frame number"
            )
        if annotation is None:
            yield frame, None
        else:
            yield frame, _checked_frame(annotation, f"frame {number} of the truth", shape)
    if shape is None:
        raise ReelcutError("the labels have no frames")


def _frames_of(volume: Iterable[ArrayLike], which: str) -> Iterator[ArrayLike]:
    if isinstance(volume, np.ndarray) and volume.ndim != 3:
        raise ReelcutError(f"the {which} must have shape (T, H, W), not {volume.shape}")
    if not isinstance(volume, Iterable):
        raise ReelcutError(
            f"the {which} must be an array (T, H, W) such as `regions.labels`, "
            f"not {type(volume).__name__}"
        )
    return iter(volume)


def _checked_frame(raw: ArrayLike, where: str, shape: tuple[int, ...] | None) -> LabelFrame:
    try:
        frame = np.asarray(raw)
    except ValueError as error:
        raise ReelcutError(f"{where} has rows of different lengths") from error
    if frame.ndim != 2 or frame.size == 0 or frame.dtype.kind not in "iub":
        raise ReelcutError(
            f"{where} must be integers of shape (H, W), not {frame.dtype} of shape {frame.shape}"
        )
    if shape is not None and frame.shape != shape:
        raise ReelcutError(f"{where} has shape {frame.shape}, but the labels start at {shape}")
    return np.ascontiguousarray(frame)


def _checked_penalty(penalty: ArrayLike, region_ids: Indices) -> NDArray[np.float64]:
    try:
        matrix = np.asarray(penalty, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ReelcutError("the penalty must be a square matrix of numbers") from error
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not np.isfinite(matrix).all():
        raise ReelcutError("the penalty must be a square matrix of finite numbers")
    if region_ids[0] < 0 or region_ids[-1] >= len(matrix):
        raise ReelcutError(
            f"the penalty covers region ids 0 to {len(matrix) - 1}, "
            f"but the truth has ids from {region_ids[0]} to {region_ids[-1]}"
        )
    return matrix


def _best_rows(groups: Indices, pixels: Indices, tie_order: Indices) -> Indices:
    """For each group, its row with the most pixels; the lowest `tie_order` breaks a tie."""
    order = np.lexsort((tie_order, -pixels, groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def _majority_regions(table: Overlaps) -> Indices:
    """For each cluster, the region that it overlaps most."""
    rows = _best_rows(table.clusters, table.pixels, table.regions)
    owners = np.zeros(table.clusters.max() + 1, dtype=np.int64)
    owners[table.clusters[rows]] = table.regions[rows]
    return owners


def _assign_clusters(table: Overlaps) -> tuple[Indices, int]:
    """MoSegEval's region for the cluster of each row, and how many clusters nobody claimed.

    Each region claims the cluster that covers most of it. A claimed cluster goes to the claimant
    that it overlaps most (the last, in a tie), and any other to its majority region.
    """
    regions, clusters, pixels = table
    claims = _best_rows(regions, pixels, clusters)
    granted = claims[_best_rows(clusters[claims], pixels[claims], -regions[claims])]
    owners = _majority_regions(table)
    owners[clusters[granted]] = regions[granted]
    return owners[clusters], len(np.unique(clusters)) - len(granted)


def _achievable_iou(table: Overlaps) -> NDArray[np.float64]:
    owners = _majority_regions(table)[table.clusters]
    true = np.bincount(table.regions, table.pixels)
    given = np.bincount(owners, table.pixels, minlength=len(true))
    both = np.bincount(table.regions, table.pixels * (owners == table.regions))
    return np.asarray(both / (true + given - both))


def _region_share(table: Overlaps, amounts: NDArray[Any]) -> NDArray[np.float64]:
    """Each region's sum of `amounts` over its rows, as a share of its volume."""
    return np.asarray(
        np.bincount(table.regions, amounts) / np.bincount(table.regions, table.pixels)
    )


def _mean(values: NDArray[np.float64]) -> float:
    return float(values.mean()) if values.size else math.nan
