"""Accuracy of `level="objects"` under moving and fixed cameras, and where nothing moves.

The data folder holds `objects/davis-*.mp4` and `objects/fixed-*.mp4`. Beside each, an `.npz` has
`truth` (frames, height, width): 0 is background, 1 an object, and 255 is not scored.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from bench.data import Clip, region_clips, run, summarize
from bench.measure import print_table
from reelcut import iter_regions
from reelcut.sources.opening import open_frames

VOID = 255
BMS_FRAMES, EMPTY_FRAMES, EMPTY_SIDE = 10, 30, 100
LATER_FRAMES = (25, 50), (90, 110), (140, 160)
COLUMNS = {
    "j": "DAVIS J",
    "f": "Fixed F",
    "extracted_objects": "BMS objects",
    "over_segmentation": "BMS over-segmentation",
    "average_error": "BMS average error %",
    "false_share": "Empty clips, % found",
}


class Case(NamedTuple):
    """A clip, and how to score its labels."""

    kind: str
    name: str
    source: Path | np.ndarray
    truth: Mapping[int, np.ndarray]
    """The labelled frames by number."""
    score: Callable[[Iterable[np.ndarray]], dict[str, float]]


def main(data: Path) -> None:
    scores = {
        case.name: case.score(iter_regions(case.source, level="objects")) for case in cases(data)
    }
    print_table("Moving objects", list(COLUMNS.values()), [headline(scores.values()).values()])
    print_table(
        "By clip",
        ["Clip", "J, F, objects or % found"],
        ([name, next(s[key] for key in COLUMNS if key in s)] for name, s in scores.items()),
    )


def cases(data: Path, *, later: bool = False) -> Iterator[Case]:
    """Every clip with masks, a part of each DAVIS clip with no object in it, and BMS-26.

    `later` adds stretches of the longer BMS clips, which are to fit on and have no score.
    """
    for path in sorted(data.glob("objects/*.mp4")):
        kind, truth = path.stem.split("-")[0], np.load(path.with_suffix(".npz"))["truth"]
        score = partial(mask_score, truth, kind == "davis")
        yield Case(kind, path.stem, path, dict(enumerate(truth)), score)
        if kind == "davis" and (strip := _empty_strip(path, truth)) is not None:
            nothing = dict(enumerate(np.zeros(strip.shape[:3], np.uint8)))
            yield Case("empty", f"{path.stem}, empty", strip, nothing, _false_share)
    for clip in region_clips(data, "bms"):
        masks = clip.truth()
        yield Case("bms", clip.name, clip.frames(BMS_FRAMES), masks, partial(Clip.score, clip))
        for start, stop in LATER_FRAMES * later:
            if own := {time - start: masks[time] for time in range(start, stop) if time in masks}:
                frames = clip.frames(stop)[start:]
                yield Case("later", f"{clip.name}, from {start}", frames, own, lambda _: {})


def headline(scores: Iterable[dict[str, float]]) -> dict[str, float]:
    """Each of `COLUMNS`, over the clips that have it."""
    scores = list(scores)
    return {key: summarize([s for s in scores if key in s])[key] for key in COLUMNS}


def mask_score(truth: np.ndarray, by_frame: bool, labels: Iterable[np.ndarray]) -> dict:
    """DAVIS's J, the mean IoU of the frames, or else the F-measure of all the pixels."""
    found = np.array([frame > 0 for frame in labels])
    truth = truth[: len(found)]
    found, wanted = found & (truth != VOID), truth == 1
    both, either = (found & wanted).sum(axis=(1, 2)), (found | wanted).sum(axis=(1, 2))
    if by_frame:
        return {"j": fmean(np.where(either, both / np.maximum(either, 1), 1))}
    return {"f": float(2 * both.sum() / (both.sum() + either.sum()))}


def _false_share(labels: Iterable[np.ndarray]) -> dict[str, float]:
    return {"false_share": 100 * fmean((frame > 0).mean() for frame in labels)}


def _empty_strip(path: Path, truth: np.ndarray) -> np.ndarray | None:
    """The widest strip beside all that the object covers in the first frames, if it is wide."""
    ys, xs = np.nonzero(truth[:EMPTY_FRAMES].any(axis=0))
    strips = np.s_[: ys.min()], np.s_[ys.max() + 1 :]
    strips += np.s_[:, : xs.min()], np.s_[:, xs.max() + 1 :]
    strip = max(strips, key=lambda strip: min(truth[0][strip].shape))
    if min(truth[0][strip].shape) < EMPTY_SIDE:
        return None
    return np.stack([frame[strip] for frame in pictures(path)[:EMPTY_FRAMES]])


def pictures(source: Path | np.ndarray) -> np.ndarray:
    """A case's frames, as RGB (T, H, W, 3)."""
    opened = open_frames(source)
    return np.stack([frame.image(opened.size).copy() for frame in opened.frames()])


if __name__ == "__main__":
    run(main)
