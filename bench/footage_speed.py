"""The cost of grouping a film's shots, and of two hours of small frames at 60 a second."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import reelcut
from bench.data import run
from bench.footage_inputs import decoded
from bench.measure import cpu_seconds, print_table, process_cost
from reelcut.events.describe import SAMPLE_RATE, Description, Samples, describe
from reelcut.events.footage.scenes import group_shots
from reelcut.events.footage.settings import SETTINGS
from reelcut.events.spacing import Spacing
from reelcut.sources.opening import open_source

SHOT_SECONDS, LONG_FRAMES = 3, 2 * 3600 * 60
LOOPED = {"10,000 shots": "cuts/bikes.mp4", "a fixed camera": "activity/visitors.mp4"}


def segment_looped(path: str) -> None:
    frames = islice(cycle(decoded(Path(path), 0, 1400, (64, 48))), LONG_FRAMES)
    reelcut.segment_events(frames, fps=60)


def long_rows(data: Path) -> Iterator[list[object]]:
    code = "import sys, bench.footage_speed as b; b.segment_looped(sys.argv[1])"
    for label, name in LOOPED.items():
        cost = process_cost(sys.executable, "-c", code, data / name)
        yield [label, round(cost.seconds), round(cost.megabytes)]


def film(clip: Description, n_shots: int) -> Description:
    """The clip's samples, looped, with one frame for each."""
    frames = np.arange(n_shots * SHOT_SECONDS * SAMPLE_RATE)
    samples = Samples(frames, clip.samples.planes[frames % len(clip.samples.frames)])
    return clip._replace(samples=samples, times=np.arange(len(frames) + 1) / SAMPLE_RATE)


def grouping_rows(data: Path) -> Iterator[list[object]]:
    clip = describe(open_source(data / "shots/omni3_action.mp4"))
    for n_shots in 3_000, 30_000:
        footage = film(clip, n_shots)
        cuts = np.arange(1, n_shots) * SHOT_SECONDS * SAMPLE_RATE
        spacing = Spacing(np.arange(len(footage.times)) + 1)
        call = partial(group_shots, footage, cuts, spacing, SETTINGS)
        yield [f"{n_shots:,}", cpu_seconds(call, repeats=2)]


def main(data: Path) -> None:
    print_table("Two hours at 60 frames a second", ["Footage", "CPU s", "Peak MB"], long_rows(data))
    print_table("Grouping shots for every count", ["Shots", "CPU s"], grouping_rows(data))


if __name__ == "__main__":
    run(main)
