"""Accuracy of the default regions method: beside the paper, beside peers, and part by part."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import higra
import numpy as np
from scipy.ndimage import gaussian_filter
from skimage.color import rgb2lab
from skimage.segmentation import slic

from bench.data import Clip, region_clips, run, summarize
from bench.measure import print_table
from bench.regions_ablations import ABLATIONS
from bench.regions_paper import MEASURES, PUBLISHED
from reelcut import segment_regions

SETS, COUNTS = ("bms", "davis", "chen"), (30, 400)
N_FRAMES = 10
ABLATION_COUNT = 9  # About what the automatic count comes to on BMS.

Method = Callable[[np.ndarray], list[np.ndarray]]


def main(data: Path) -> None:
    paper_table(data)
    peer_table(data)
    ablation_table(data)


def paper_table(data: Path) -> None:
    def rows() -> Iterator[list[object]]:
        for n_frames, published in PUBLISHED.items():
            clips = region_clips(data, "bms", n_frames)
            title = f"{n_frames} ({len(clips)})"
            for name, figures in published.items():
                yield [title, f"{name}, as published", *map(str, figures)]
            yield [title, "**reelcut**", *_errors(_scores(clips, n_frames, None))]

    print_table("BMS-26, with no count given", ["Frames (clips)", "Method", *MEASURES], rows())


def peer_table(data: Path) -> None:
    def ious(method: Method, name: str) -> list[float]:
        clips = region_clips(data, name)
        scores = [list(map(clip.score, method(clip.frames(N_FRAMES)))) for clip in clips]
        return [summarize(column)["achievable_iou"] for column in zip(*scores, strict=True)]

    methods = {"scikit-image SLIC": _slic, "higra watershed": _watershed, "**reelcut**": _ours}
    print_table(
        f"Achievable IoU, first {N_FRAMES} frames",
        ["Method", *(f"{name.upper()}, {count}" for name in SETS for count in COUNTS)],
        (
            [title, *(iou for name in SETS for iou in ious(method, name))]
            for title, method in methods.items()
        ),
    )


def ablation_table(data: Path) -> None:
    bms, davis = region_clips(data, "bms"), region_clips(data, "davis")
    _scores(davis[:1], N_FRAMES, None)

    def rows() -> Iterator[list[object]]:
        for title, change in ABLATIONS.items():
            with change():
                tuned, unseen = (_scores(clips, N_FRAMES, ABLATION_COUNT) for clips in (bms, davis))
            overall, average, _, objects = _errors(tuned)
            ious = tuned["achievable_iou"], unseen["achievable_iou"]
            yield [title, overall, average, objects, *ious, f"{unseen['seconds']:.2f}"]

    print_table(
        f"One change at a time: {ABLATION_COUNT} regions, first {N_FRAMES} frames",
        ["Change", *MEASURES[:2], "Objects", "BMS IoU", "DAVIS IoU", "CPU s a DAVIS clip"],
        rows(),
    )


def _scores(clips: Sequence[Clip], n_frames: int, n_regions: int | None) -> dict[str, float]:
    scores = []
    for clip in clips:
        frames, start = clip.frames(n_frames), time.process_time()
        labels = segment_regions(frames, n_regions=n_regions).labels
        scores.append({"seconds": time.process_time() - start, **clip.score(labels)})
    return summarize(scores)


def _errors(scores: dict[str, float]) -> list[str]:
    names = "overall_error", "average_error", "over_segmentation"
    return [*(f"{scores[name]:.2f}" for name in names), f"{scores['extracted_objects']:.0f}"]


def _ours(frames: np.ndarray) -> list[np.ndarray]:
    return [segment_regions(frames, n_regions=count).labels for count in COUNTS]


def _slic(frames: np.ndarray) -> list[np.ndarray]:
    return [slic(frames, n_segments=count, compactness=10, channel_axis=-1) for count in COUNTS]


def _watershed(frames: np.ndarray) -> list[np.ndarray]:
    """The watershed hierarchy by volume, on blurred Lab with 6-adjacency."""
    shape, colours = frames.shape[:3], gaussian_filter(rgb2lab(frames), (0, 1, 1, 0))
    steps = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
    graph = higra.get_nd_regular_graph(shape, steps)
    weights = higra.weight_graph(graph, colours, higra.WeightFunction.L2)
    tree, altitudes = higra.watershed_hierarchy_by_volume(graph, weights)
    cuts = higra.HorizontalCutExplorer(tree, altitudes)
    return [
        cuts.horizontal_cut_from_num_regions(count).labelisation_leaves(tree).reshape(shape)
        for count in COUNTS
    ]


if __name__ == "__main__":
    run(main)
