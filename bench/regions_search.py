"""Search BMS-26 for the weights and floors of the regions method's merge cost.

An evolution strategy starts from the defaults. Greedy merging is chaotic, so it follows the mean of
each generation's better half and not the best single result. Cells and their motion are found once,
pieces once a generation, and labels are scored cell by cell.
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
from reelcut.regions.default.settings import DEFAULTS, Settings, Weights
from reelcut.regions.default.windows import label_blocks
from reelcut.sources.opening import open_frames
from reelcut.threads import one_core

# The weight of size sets the cost's scale, and two others matter only in plain scenes.
SEARCHED = (
    *(name for name in asdict(Weights()) if name not in ("size", "crispness", "plainness")),
    *("relative_motion", "motion_floor", "shear_floor", "crisp_ratio"),
)
GENERATIONS, POPULATION, STEP = 12, 12, 0.2
# The limit is set to give this many regions in 10 frames, which is the paper's over-segmentation.
MEAN_REGIONS = 8.65
# By number of frames: the overall error, average error and over-segmentation to compare with.
SCALES = {10: (3.4, 7.5, 6.0), 50: (4.5, 8.0, 4.0), 200: (4.5, 16.5, 5.1)}
IOU_WEIGHTS = {30: 10, 400: 25}  # By count.
SCORED_STEP = 2  # Every second row and column is enough.


class Cached(NamedTuple):
    """A clip's cells and their motion, without its pictures."""

    frames: list[CellFrame]
    truth: dict[int, np.ndarray]
    penalty: np.ndarray | None


class Pieces(NamedTuple):
    """A clip's blocks, and what scoring needs."""

    blocks: list[Block]
    places: list[tuple[int, np.ndarray]]
    """For each annotated frame, its block and each pixel's piece."""
    truth: list[np.ndarray]
    penalty: np.ndarray | None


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
    blocks, frames, places, some = [], [], [], np.s_[::SCORED_STEP, ::SCORED_STEP]
    for block, waiting in blocks_of(clip.frames, count, settings):
        frames += [(len(blocks), frame) for frame in waiting]
        blocks.append(block)
    for number, ids in clip.truth.items():
        block, frame = frames[number]
        places.append((block, enlarged(frame.pieces[frame.cells.labels], ids.shape)[some].copy()))
    return Pieces(blocks, places, [ids[some] for ids in clip.truth.values()], clip.penalty)


def scores(clips: Sequence[Pieces], count: int | None, settings: Settings) -> dict[str, float]:
    """The clips' figures, combined as the published tables do."""
    rows = []
    for blocks, places, truth, penalty in clips:
        settled = label_blocks(iter(blocks), count, 1.0, settings)
        by_block = [ids[regions] for owners, ids in settled for regions in owners]
        labels = [by_block[block][pieces] for block, pieces in places]
        rows.append(asdict(region_scores(labels, truth, penalty=penalty)))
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
    for _ in range(6):
        excess = math.log(scores(clips, None, settings)["n_labels"] / MEAN_REGIONS)
        if abs(excess) < 0.012:
            break
        settings = replace(settings, limit=settings.limit + excess)
    return settings


def loss(settings: Settings, runs: Mapping[tuple[int, int | None], Sequence[Pieces]]) -> float:
    """Lower is better. `runs` has the clips by number of frames and count."""
    total = 0.0
    for (n_frames, count), clips in runs.items():
        row = scores(clips, count, settings)
        if count:
            total -= IOU_WEIGHTS[count] * row["achievable_iou"]
            continue
        overall, average, merges = SCALES[n_frames]
        errors = fmean([row["overall_error"] / overall, row["average_error"] / average])
        excess = 1.5 * max(row["over_segmentation"] / merges - 1, -0.05)
        found = 0.7 * row["extracted_objects"] / len(clips) + 2 * row["achievable_iou"]
        total += {10: 2, 50: 1, 200: 0.6}[n_frames] * (errors + excess - found)
    return total


def search(clips: Mapping[int, Sequence[Cached]], generations: int = GENERATIONS) -> Settings:
    """`clips` are by number of frames. Prints each generation's mean loss."""
    settings, rng = DEFAULTS, np.random.default_rng(0)
    shares = np.log((POPULATION + 1) / 2 / np.arange(1, POPULATION // 2 + 1))
    kinds = [*((n_frames, None) for n_frames in clips), *((10, count) for count in IOU_WEIGHTS)]
    for generation in range(generations):
        runs = {(n, count): [pieces_of(c, count, settings) for c in clips[n]] for n, count in kinds}
        settings = calibrated(settings, runs[10, None])
        steps = rng.normal(size=(POPULATION // 2, len(SEARCHED)))
        steps = np.vstack([steps, -steps]) * STEP * (1 - 0.6 * generation / generations)
        losses = [loss(calibrated(_moved(settings, step), runs[10, None]), runs) for step in steps]
        print(f"Generation {generation}: {fmean(losses):.3f}", flush=True)
        step = shares @ steps[np.argsort(losses)[: len(shares)]] / shares.sum()
        settings = calibrated(_moved(settings, step), runs[10, None])
    return settings


def _moved(settings: Settings, logs: np.ndarray) -> Settings:
    now = constants(settings)
    pairs = zip(SEARCHED, logs.tolist(), strict=True)
    return changed(settings, {name: now[name] * math.exp(log) for name, log in pairs})


def main(data: Path) -> None:
    with one_core():
        clips = {n: [cached(clip, n) for clip in region_clips(data, "bms", n)] for n in SCALES}
        clips[10] += [cached(clip, 10, mirrored=True) for clip in region_clips(data, "bms")]
        found = constants(search(clips))
    for name in *SEARCHED, "limit":
        print(f"{name} = {found[name]:.3g}")


if __name__ == "__main__":
    run(main)
