"""Reproduce Ghafarianzadeh, Blaschko and Sibley (2014) on BMS-26: Table 1, and column sampling.

Table 1's first row runs at full size, which takes most of an hour. Each clip's clusters are kept in
.benchmarks/clusters, so that a second run only merges and scores them.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np

from bench.data import Clip, region_clips, run, summarize
from bench.measure import cpu_seconds, print_table
from reelcut import iter_regions, segment_regions
from reelcut.regions.options import MERGE_THRESHOLD, PaperRegions
from reelcut.regions.paper import pixel_graph
from reelcut.regions.paper.histogram_merge import LEVELS, colour_counts, merge_counts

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
N_FRAMES = 10
FULL = PaperRegions(radius=11, n_clusters=300)
KEPT = Path(".benchmarks/clusters")
THRESHOLDS = np.arange(2, 61, 2) / 100
FEW = ("bms-cars1", "bms-marple2", "bms-marple4", "bms-marple7")
TIMED_CLIPS = 3  # All are scaled to one size, so a few give the cost.
# Readings of "256 bins (16 bins for each channel)", from counts in 16 x 16 x 16 bins.
HISTOGRAMS = {
    "16 x 16 x 16": lambda cube: cube,
    "16 + 16 + 16": lambda cube: np.hstack([cube.sum(axis) for axis in ((2, 3), (1, 3), (1, 2))]),
    "8 x 8 x 4 = 256": lambda cube: cube.reshape(-1, 8, 2, 8, 2, 4, 4).sum((2, 4, 6)),
}


def main(data: Path) -> None:
    warm_up()
    clips = region_clips(data, "bms")
    print_table(
        "The paper's Table 1 on 10 frames at full size (r = 11, 300 clusters, 30% sampled)",
        ["Method", "Histogram", "τ", *MEASURES],
        _table_one(clips),
    )
    print_table(
        f"The 300 clusters before any merge, on {', '.join(FEW)}",
        ["Colours", "Columns", *MEASURES, "Achievable IoU"],
        _variants([clip for clip in clips if clip.name in FEW]),
    )
    shares = [PaperRegions(sampled=share) for share in (0.05, 0.1, 0.2, 0.3, 0.5)]
    _sampling_table(clips, 10, (64, 48), 30, [*shares, PaperRegions(solver="exact")])
    solvers = [PaperRegions(solver=solver) for solver in ("paper", "nystrom", "exact")]
    _sampling_table(clips, 2, (48, 36), 30, solvers)


def published_labels(
    frames: np.ndarray, n_regions: int | None, options: PaperRegions | None = None
) -> np.ndarray:
    return np.stack(list(iter_regions(frames, n_regions=n_regions, method=options or "paper")))


def warm_up() -> None:
    """Leave compiling and imports out of what is measured next."""
    published_labels(np.zeros((2, 8, 8, 3), np.uint8), 2)


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    """A call's result and its CPU seconds, from one run."""
    results = []
    seconds = cpu_seconds(lambda: results.append(call()), repeats=1)
    return results[0], seconds


def clusters_of(clip: Clip, colours: str = "Lab", sampled: float = FULL.sampled) -> np.ndarray:
    """RGB is scaled to 0-100, as Lab's lightness is, so that the floor on sigma means the same."""
    file = KEPT / f"{clip.name}-{colours}-{sampled}.npz"
    if not file.exists():
        convert = {"Lab": pixel_graph._lab, "RGB": lambda image: image * np.float32(100 / 255)}
        with patch.object(pixel_graph, "_lab", convert[colours]):
            found = segment_regions(clip.frames(N_FRAMES), method=replace(FULL, sampled=sampled))
        KEPT.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(file, found.clusters.labels)
    return np.load(file)["arr_0"]


def _table_one(clips: list[Clip]) -> Iterator[list[object]]:
    """For each histogram, the τ with the most objects and that with as many regions."""
    published = PUBLISHED[N_FRAMES]["Paper"]
    yield ["As published", "", "", *(f"{value:g}" for value in published)]
    clusters = [clusters_of(clip) for clip in clips]
    unmerged = summarize([clip.score(own) for clip, own in zip(clips, clusters, strict=True)])
    yield ["The clusters", "", "0", *_cells(unmerged)]
    for number, (name, histogram) in enumerate(HISTOGRAMS.items()):
        taus = [MERGE_THRESHOLD, *THRESHOLDS]
        scores = [
            _merged_scores(*pair, histogram, taus) for pair in zip(clips, clusters, strict=True)
        ]
        default, *totals = zip(taus, map(summarize, zip(*scores, strict=True)), strict=True)
        rows = {
            "Most objects": max(totals[::-1], key=lambda pair: pair[1]["extracted_objects"]),
            "The paper's over-segmentation": min(
                totals, key=lambda pair: abs(pair[1]["over_segmentation"] - published[2])
            ),
        }
        for aim, (tau, total) in (({} if number else {"The default": default}) | rows).items():
            yield [aim, name, f"{tau:.2f}", *_cells(total)]


def _merged_scores(
    clip: Clip,
    clusters: np.ndarray,
    histogram: Callable[[np.ndarray], np.ndarray],
    taus: list[float],
) -> list[dict[str, float]]:
    cube = colour_counts(clusters, clip.frames(N_FRAMES)).reshape(-1, *[LEVELS] * 3)
    order = merge_counts(clusters, histogram(cube).reshape(len(cube), -1))
    score = cache(lambda count: clip.score(map(order.owners(count).take, clusters)))
    return [score(order.count(tau)) for tau in taus]


def _variants(clips: list[Clip]) -> Iterator[list[object]]:
    for colours, sampled in (("Lab", 0.3), ("RGB", 0.3), ("Lab", 0.5)):
        total = summarize([clip.score(clusters_of(clip, colours, sampled)) for clip in clips])
        yield [colours, f"{sampled:.0%}", *_cells(total), f"{total['achievable_iou']:.2f}"]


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
