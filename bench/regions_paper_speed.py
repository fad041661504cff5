"""The published regions method against the same steps on stored SciPy sparse matrices."""

import sys
from functools import partial
from pathlib import Path

from bench.data import Clip, run
from bench.measure import print_table, process_cost
from bench.regions_paper import published_labels, timed, warm_up
from bench.sparse_regions import sparse_regions

CLIPS = ("chen-ice", "chen-container")
N_FRAMES, N_REGIONS = 10, 100
ONE_RUN = f"""
import sys, pathlib, bench.data, bench.regions_paper
frames = bench.data.Clip(pathlib.Path(sys.argv[1])).frames({N_FRAMES})
bench.regions_paper.published_labels(frames, {N_REGIONS})
"""


def main(data: Path) -> None:
    clips = [Clip(data / "regions" / name) for name in CLIPS]
    peaks = [process_cost(sys.executable, "-c", ONE_RUN, clip.folder).megabytes for clip in clips]
    warm_up()
    print_table(
        f'method="paper", {N_REGIONS} regions, {N_FRAMES} frames of 240x160, r = 5, 30% sampled',
        ["Clip", "CPU s", "SciPy CPU s", "Ratio", "IoU", "SciPy IoU", "Process peak MB"],
        ([*_compare(clip), round(peak)] for clip, peak in zip(clips, peaks, strict=True)),
    )


def _compare(clip: Clip) -> list[str]:
    frames = clip.frames(N_FRAMES)
    ours, our_time = timed(partial(published_labels, frames, N_REGIONS))
    theirs, their_time = timed(partial(sparse_regions, frames, N_REGIONS))
    ious = [f"{clip.score(labels)['achievable_iou']:.2f}" for labels in (ours, theirs)]
    return [
        clip.name,
        f"{our_time:.1f}",
        f"{their_time:.1f}",
        f"{their_time / our_time:.1f}x",
        *ious,
    ]


if __name__ == "__main__":
    run(main)
