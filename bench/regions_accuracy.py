"""Accuracy of the default regions method: beside the paper, beside peers, and after a cut."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from skimage.segmentation import slic

from bench.data import Clip, region_clips, run, summarize
from bench.measure import print_table
from bench.older_peers import in_peer_python, watershed
from bench.regions_paper import MEASURES, PUBLISHED
from reelcut import segment_regions

SETS, COUNTS = ("bms", "davis", "chen"), (30, 400)
N_FRAMES = 10
LONG_FRAMES = 200

Method = Callable[[np.ndarray], list[np.ndarray]]


def main(data: Path) -> None:
    paper_table(data)
    peer_table(data)
    cut_table(data)


def paper_table(data: Path) -> None:
    def rows() -> Iterator[list[object]]:
        for n_frames, published in PUBLISHED.items():
            clips = region_clips(data, "bms", n_frames)
            title = f"{n_frames} ({len(clips)})"
            for name, figures in published.items():
                yield [title, f"{name}, as published", *map(str, figures)]
            yield [title, "**reelcut**", *_errors(_scores(clips, n_frames))]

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


def cut_table(data: Path) -> None:
    few, many = COUNTS

    def row(name: str, n_frames: int) -> list[object]:
        clips, asked, cut = region_clips(data, name, n_frames), [], []
        for clip in clips:
            frames = clip.frames(n_frames)
            asked.append(clip.score(segment_regions(frames, n_regions=few).labels))
            cut.append(clip.score(segment_regions(frames, n_regions=many).cut(few).labels))
        ious = (summarize(scores)["achievable_iou"] for scores in (asked, cut))
        return [name.upper(), f"{n_frames} ({len(clips)})", *ious]

    print_table(
        "Achievable IoU after `cut`",
        ["Set", "Frames (clips)", f"Asking for {few}", f"{many} cut to {few}"],
        [*(row(name, N_FRAMES) for name in SETS), row("bms", LONG_FRAMES)],
    )


def _scores(clips: Sequence[Clip], n_frames: int) -> dict[str, float]:
    return summarize([clip.score(segment_regions(clip.frames(n_frames)).labels) for clip in clips])


def _errors(scores: dict[str, float]) -> list[str]:
    names = "overall_error", "average_error", "over_segmentation"
    return [*(f"{scores[name]:.2f}" for name in names), f"{scores['extracted_objects']:.0f}"]


def _ours(frames: np.ndarray) -> list[np.ndarray]:
    return [segment_regions(frames, n_regions=count).labels for count in COUNTS]


def _slic(frames: np.ndarray) -> list[np.ndarray]:
    return [slic(frames, n_segments=count, compactness=10, channel_axis=-1) for count in COUNTS]


def _watershed(frames: np.ndarray) -> list[np.ndarray]:
    return in_peer_python(watershed, frames, COUNTS)


if __name__ == "__main__":
    run(main)
