"""Reproduce Ghafarianzadeh, Blaschko and Sibley (2014) on BMS-26: Table 1, and column sampling.

The clips are scaled down for the method, and its labels are scaled up and scored at full size.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from bench.data import Clip, region_clips, run, summarize
from bench.measure import cpu_seconds, print_table
from reelcut.regions.options import MERGE_THRESHOLD, PaperRegions
from reelcut.regions.paper.histogram_merge import merge_by_colour
from reelcut.regions.paper.method import published_regions
from reelcut.sources.opening import open_frames

MEASURES = ["Overall error %", "Average error %", "Over-segmentation", "Objects"]
# The paper's Table 1, by number of frames: its own rows, and the other dense methods'.
PUBLISHED = {
    10: {"Paper": (5.06, 22.31, 6.12, 22), "Sundaram and Keutzer": (6.97, 19.72, 7.15, 20)},
    50: {"Paper": (7.63, 32.24, 14.9, 5), "Sundaram and Keutzer": (8.42, 28.76, 13.0, 5)},
    200: {
        "Paper": (13.24, 47.83, 5.3, 6),
        "Sundaram and Keutzer": (15.46, 45.05, 5.86, 3),
        "Grundmann et al.": (20.77, 40.37, 10.42, 0),
    },
}
# Width and height by number of frames, at which the table takes a few minutes.
SIZES = {10: (160, 120), 50: (96, 72), 200: (64, 48)}
TIMED_CLIPS = 3  # All are scaled to one size, so a few give the cost.
COARSE_THRESHOLD = 0.45  # Gives the paper's over-segmentation on 10 frames.


def main(data: Path) -> None:
    warm_up()
    print_table(
        'The regions paper\'s Table 1, and method="paper" (r = 5, 100 clusters, 30% sampled)',
        ["Frames (clips)", "Method", *MEASURES],
        (row for n_frames in SIZES for row in _table_one(data, n_frames)),
    )
    clips = region_clips(data, "bms")
    shares = [PaperRegions(sampled=share) for share in (0.05, 0.1, 0.2, 0.3, 0.5)]
    _sampling_table(clips, 10, (64, 48), 30, [*shares, PaperRegions(solver="exact")])
    solvers = [PaperRegions(solver=solver) for solver in ("paper", "nystrom", "exact")]
    _sampling_table(clips, 2, (48, 36), 30, solvers)


def published_labels(
    frames: np.ndarray, n_regions: int | None, options: PaperRegions | None = None
) -> np.ndarray:
    stream = published_regions(open_frames(frames), n_regions, options or PaperRegions())
    return np.stack([frame.labels for frame in stream])


def warm_up() -> None:
    """Leave compiling and imports out of what is measured next."""
    published_labels(np.zeros((2, 8, 8, 3), np.uint8), 2)


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    """A call's result and its CPU seconds, from one run."""
    results = []
    seconds = cpu_seconds(lambda: results.append(call()), repeats=1)
    return results[0], seconds


def _table_one(data: Path, n_frames: int) -> Iterator[list[object]]:
    clips, size = region_clips(data, "bms", n_frames), SIZES[n_frames]
    heading = f"{n_frames} ({len(clips)})"
    for name, row in PUBLISHED[n_frames].items():
        yield [heading, f"{name}, as published", *(f"{value:g}" for value in row)]
    scores = {MERGE_THRESHOLD: [], COARSE_THRESHOLD: []}
    for clip in clips:
        frames = _small_frames(clip, n_frames, size)
        clusters = published_labels(frames, None, PaperRegions(merge_threshold=0))
        for threshold, results in scores.items():
            owners = merge_by_colour(clusters, frames, threshold=threshold)
            results.append(_score(clip, owners[clusters]))
    for threshold, results in scores.items():
        yield [
            heading,
            f"Ours at {size[0]}x{size[1]}, τ = {threshold}",
            *_cells(summarize(results)),
        ]


def _sampling_table(
    clips: list[Clip], n_frames: int, size: tuple[int, int], count: int, runs: list[PaperRegions]
) -> None:
    small = [_small_frames(clip, n_frames, size) for clip in clips]

    def row(options: PaperRegions) -> list[object]:
        calls = [partial(published_labels, frames, count, options) for frames in small]
        labels, seconds = zip(*map(timed, calls), strict=True)
        total = summarize([_score(*pair) for pair in zip(clips, labels, strict=True)])
        share = 1 if options.solver == "exact" else options.sampled
        return [
            options.solver,
            f"{share:.0%}",
            *_cells(total)[:2],
            f"{total['achievable_iou']:.2f}",
            f"{np.mean(seconds[:TIMED_CLIPS]):.2f}",
            round(_allocated_bytes(calls[0]) / 1e6),
        ]

    print_table(
        f"Share of columns sampled: {n_frames} frames of {size[0]}x{size[1]}, {count} regions",
        ["Method", "Columns", *MEASURES[:2], "Achievable IoU", "CPU s a clip", "MB allocated"],
        map(row, runs),
    )


def _allocated_bytes(call: Callable[[], object]) -> int:
    """The peak of NumPy's arrays, which at these sizes the process's own peak would hide."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _small_frames(clip: Clip, n_frames: int, size: tuple[int, int]) -> np.ndarray:
    frames = clip.frames(n_frames)
    return np.stack([cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames])


def _score(clip: Clip, labels: np.ndarray) -> dict[str, float]:
    size = clip.frames(1).shape[2:0:-1]
    nearest = cv2.INTER_NEAREST_EXACT
    return clip.score(cv2.resize(frame, size, interpolation=nearest) for frame in labels)


def _cells(total: dict[str, float]) -> list[object]:
    errors = ("overall_error", "average_error", "over_segmentation")
    return [*(f"{total[key]:.2f}" for key in errors), total["extracted_objects"]]


if __name__ == "__main__":
    run(main)
