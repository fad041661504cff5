"""The published regions method: at the paper's size, and against stored SciPy sparse matrices."""

import sys
from functools import partial
from pathlib import Path

from skimage.segmentation import slic

from bench.data import Clip, run
from bench.measure import cpu_seconds, print_table, process_cost
from bench.regions_paper import published_labels, timed, warm_up
from bench.sparse_regions import sparse_regions

CLIPS = ("chen-ice", "chen-container")
N_FRAMES, N_REGIONS = 10, 100
ONE_RUN = f"""
import sys, pathlib, bench.data, bench.regions_paper
frames = bench.data.Clip(pathlib.Path(sys.argv[1])).frames({N_FRAMES})
bench.regions_paper.published_labels(frames, {N_REGIONS})
"""


FULL_RUN = """
import sys, pathlib, numpy, reelcut, bench.data
frames = bench.data.Clip(pathlib.Path(sys.argv[1])).frames(10)
to_and_fro = abs((numpy.arange(int(sys.argv[2])) + 9) % 18 - 9)
reelcut.segment_regions(frames[to_and_fro], method=reelcut.PaperRegions(radius=11, n_clusters=300))
"""


def main(data: Path) -> None:
    cars = Clip(data / "regions/bms-cars1")
    costs = {n: process_cost(sys.executable, "-c", FULL_RUN, cars.folder, n) for n in (10, 100)}
    clips = [Clip(data / "regions" / name) for name in CLIPS]
    peaks = [process_cost(sys.executable, "-c", ONE_RUN, clip.folder).megabytes for clip in clips]
    warm_up()
    slic_seconds = cpu_seconds(partial(slic, cars.frames(10), n_segments=400, compactness=10), 2)
    print_table(
        f"The paper's settings on {cars.name}, whose 10 frames take SLIC {slic_seconds:.2f} s",
        ["Frames", "CPU s", "Times SLIC's, a frame", "Process peak MB"],
        (
            [
                n,
                f"{cost.seconds:.0f}",
                f"{cost.seconds / slic_seconds * 10 / n:.0f}x",
                round(cost.megabytes),
            ]
            for n, cost in costs.items()
        ),
    )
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
