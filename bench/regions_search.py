"""Search for the weights and floors of the regions method's merge cost, on BMS-26 and Chen's clips.

An evolution strategy starts from the defaults. Greedy merging is chaotic, so it follows the mean of
each generation's better half and not the best single result. Cells and their motion are found once,
pieces once a generation, and labels are scored cell by cell. DAVIS is left out, as a check.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from bench.data import Clip, region_clips, run, summarize
from reelcut.metrics import region_scores
from reelcut.regions.default.blocks import Block, blocks_of
from reelcut.regions.default.borders import enlarged
from reelcut.regions.default.frames import CellFrame, cell_frames
from reelcut.regions.default.graph import look_up
from reelcut.regions.default.settings import DEFAULTS, Settings, Weights
from reelcut.regions.default.windows import label_blocks
from reelcut.sources.opening import open_frames
from reelcut.threads import one_core

# The weight of size sets the cost's scale, and two others matter only in plain scenes.
SEARCHED = (
    *(name for name in asdict(Weights()) if name not in ("size", "crispness", "plainness")),
    *("relative_motion", "motion_floor", "shear_floor", "fading"),
)
GENERATIONS, POPULATION, STEP = 8, 12, 0.25
# The limit is set to give this many regions in 10 frames, just under the paper's over-segmentation.
MEAN_REGIONS = 8.55
SCORED_STEP = 16  # One pixel in this many is scored.


class Goal(NamedTuple):
    """Some clips at one count, and what a unit of each figure adds to the loss."""

    set_name: str
    n_frames: int
    count: int | None
    prices: Mapping[str, float]


def _automatic(overall: float, average: float, merges: float, iou: float) -> dict[str, float]:
    names = "overall_error", "average_error", "over_segmentation", "achievable_iou"
    return dict(zip(names, (overall, average, merges, -iou), strict=True))


# Each price is about the inverse of the figure's spread among close settings. The first goal also
# sets the limit.
GOALS = (
    Goal("bms", 10, None, _automatic(2, 1.5, 0, 50)),
    Goal("bms", 50, None, _automatic(0.5, 0.7, 2, 20)),
    Goal("bms", 200, None, _automatic(0.2, 0.35, 1, 10)),
    Goal("bms", 10, 9, {"achievable_iou": -80}),
    Goal("bms", 10, 30, {"achievable_iou": -80}),
    Goal("chen", 10, 30, {"achievable_iou": -60}),
)


class Cached(NamedTuple):
    """A clip's cells and their motion, without its pictures."""

    frames: list[CellFrame]
    truth: dict[int, np.ndarray]
    penalty: np.ndarray | None


class Pieces(NamedTuple):
    """A clip's blocks, and what scoring needs."""

    blocks: list[Block]
    pieces: np.ndarray
    """(1, scored pixels), numbered block after block."""
    truth: np.ndarray
    penalty: np.ndarray | None


Clips = Mapping[tuple[str, int], Sequence[Cached]]
"""By set and number of frames."""


def cached(clip: Clip, n_frames: int, *, mirrored: bool = False) -> Cached:
    """Run the front end on a clip's first frames."""
    columns, path = np.s_[:: -1 if mirrored else 1], clip.folder / "penalty.txt"
    source = open_frames(clip.frames(n_frames)[:, :, columns])
    return Cached(
        [frame._replace(picture=None) for frame in cell_frames(source, None)],
        {number: ids[:, columns] for number, ids in clip.truth().items() if number < n_frames},
        np.loadtxt(path, ndmin=2) if path.exists() else None,
    )


def pieces_of(clip: Cached, count: int | None, settings: Settings) -> Pieces:
    blocks, frames, start = [], [], 0
    for block, waiting in blocks_of(clip.frames, count, settings):
        frames += [(frame.pieces + np.uint32(start), frame.cells.labels) for frame in waiting]
        blocks.append(block)
        start += block.graph.n_nodes
    pairs = [
        enlarged(look_up(*frames[number]), ids.shape) * np.uint32(256) + ids
        for number, ids in clip.truth.items()
    ]
    sample = np.sort(pairs, axis=None)[None, ::SCORED_STEP]
    return Pieces(blocks, sample // 256, sample % 256, clip.penalty)


def scores(clips: Sequence[Pieces], count: int | None, settings: Settings) -> dict[str, float]:
    """The clips' figures, combined as the published tables do. Boundary recall means nothing."""
    rows = []
    for blocks, pieces, truth, penalty in clips:
        settled = label_blocks(iter(blocks), count, 1.0, settings)
        labels = np.concatenate([ids[regions] for owners, ids in settled for regions in owners])
        rows.append(asdict(region_scores([labels[pieces]], [truth], penalty=penalty)))
    return summarize(rows)


def changed(settings: Settings, values: Mapping[str, float]) -> Settings:
    """With new values for any constants and weights, by name."""
    weights = {name: value for name, value in values.items() if hasattr(settings.weights, name)}
    others = {name: value for name, value in values.items() if name not in weights}
    return replace(settings, weights=replace(settings.weights, **weights), **others)


def constants(settings: Settings) -> dict[str, float]:
    """Every constant and weight, by name."""
    values = asdict(settings)
    return values.pop("weights") | values


def calibrated(settings: Settings, clips: Sequence[Pieces]) -> Settings:
    """With the limit that gives `MEAN_REGIONS`, so that no weight gains by making more."""
    for _ in range(4):
        excess = math.log(scores(clips, None, settings)["n_labels"] / MEAN_REGIONS)
        settings = replace(settings, limit=settings.limit + excess)
        if abs(excess) < 0.15:  # The count is near enough to exp(-limit) for the last step.
            break
    return settings


def loss(settings: Settings, runs: Sequence[Sequence[Pieces]]) -> float:
    """Lower is better. `runs` has the clips of each of `GOALS`."""
    total = 0.0
    for goal, clips in zip(GOALS, runs, strict=True):
        row = scores(clips, goal.count, settings)
        total += sum(price * row[name] for name, price in goal.prices.items())
    return total


def generation(settings: Settings, clips: Clips, number: int) -> Settings:
    """Try settings all around these, and move towards the better half. Prints the mean loss."""
    pieces = {key: [pieces_of(clip, None, settings) for clip in clips[key]] for key in clips}
    runs = [pieces[goal.set_name, goal.n_frames] for goal in GOALS]
    steps = np.random.default_rng(number).normal(size=(POPULATION // 2, len(SEARCHED)))
    steps = np.vstack([steps, -steps]) * STEP * (1 - number / GENERATIONS / 3)
    losses = [loss(calibrated(_moved(settings, step), runs[0]), runs) for step in steps]
    print(f"Generation {number}: {fmean(losses):.2f}", flush=True)
    shares = np.log((POPULATION + 1) / 2 / np.arange(1, POPULATION // 2 + 1))
    step = shares @ steps[np.argsort(losses)[: len(shares)]] / shares.sum()
    return calibrated(_moved(settings, step), runs[0])


def goal_clips(data: Path) -> Clips:
    """The clips of `GOALS`. The shortest come mirrored too, which halves the share of luck."""
    return {
        (name, n_frames): [
            cached(clip, n_frames, mirrored=mirrored)
            for clip in region_clips(data, name, n_frames)
            for mirrored in [False, True][: 1 + (n_frames == GOALS[0].n_frames)]
        ]
        for name, n_frames in dict.fromkeys(goal[:2] for goal in GOALS)
    }


def _moved(settings: Settings, logs: np.ndarray) -> Settings:
    now = constants(settings)
    pairs = zip(SEARCHED, logs.tolist(), strict=True)
    return changed(settings, {name: now[name] * math.exp(log) for name, log in pairs})


def main(data: Path) -> None:
    with one_core():
        settings, clips = DEFAULTS, goal_clips(data)
        for number in range(GENERATIONS):
            settings = generation(settings, clips, number)
    found = constants(settings)
    for name in *SEARCHED, "limit":
        print(f"{name} = {found[name]:.3g}")


if __name__ == "__main__":
    run(main)
